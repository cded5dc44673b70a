#include "pmu/trial.h"

#include <errno.h>

#include "base/text.h"
#include "counts/event_codes.h"
#include "counts/hints.h"
#include "pmu/slots.h"

struct trial {
	struct specs *specs;
	const struct target *target;
	VECTOR(const struct spec *) members;
};

static bool is_refusal(int code)
{
	return code == EACCES || code == EPERM;
}

/* Intel's events that end in _any see what another user runs on the core. */
static bool counts_both_threads(const struct spec *spec)
{
	return spec->attr.type == PERF_TYPE_RAW && spec->attr.config >> X86_ANY_THREAD & 1;
}

int trial_explain(const struct spec *spec, int code, const struct target *target,
		  struct error *error)
{
	char *setting = text_first_line("/proc/sys/kernel/perf_event_paranoid");
	long paranoid = setting ? strtol(setting, NULL, 10) : 0;
	long needed = !target->thread_count || spec->is_uncore || counts_both_threads(spec) ? 0
		      : spec->attr.exclude_kernel					    ? 2
											    : 1;

	free(setting);
	error_format(error, "cannot count %s: %s\n", spec->name, strerror(code));
	if (is_refusal(code) && paranoid > needed)
		return FAIL(error,
			    "%skernel.perf_event_paranoid is %ld. Run as root, or allow it with  "
			    "sudo sysctl kernel.perf_event_paranoid=%ld\n"
			    "In a container, it also takes  --cap-add PERFMON",
			    error->message, paranoid, needed);
	if (is_refusal(code))
		return FAIL(error,
			    "%skernel.perf_event_paranoid allows it, so the process is another "
			    "user's, or a container or a security "
			    "policy forbids perf_event_open.\nRun as root, or start the container "
			    "with  --cap-add PERFMON",
			    error->message);
	if (code == ENOSYS)
#ifdef HAVE_PERF
		return FAIL(error,
			    "%sThis kernel, emulator or container has no perf_event_open. Record "
			    "on the machine itself.",
			    error->message);
#else
		return FAIL(error,
			    "this build has no libperf, so it cannot count %s\nBuild libperf with "
			    "scripts/libperf, leave -e out, or pipe perf stat into spire-perf.",
			    spec->name);
#endif
	if (code == EMFILE || code == ESRCH)
		return FAIL(
			error, "%s%s", error->message,
			code == EMFILE
				? "Each event takes a file for each CPU or thread: raise  ulimit -n"
				: "The process has ended.");
	return FAIL(error,
		    "none of the events can be counted here; the first is %s\n"
		    "A virtual machine often has no PMU, and so no hardware counters. Have the "
		    "hypervisor pass it through, or use\n" RECORD_COMMAND "  which needs none.",
		    spec->name);
}

static int try_with(struct trial *trial, const struct spec *spec)
{
	*APPEND(trial->members) = spec;
	return group_try(trial->members.at, trial->members.count--, trial->target);
}

/*
 * As perf does, counts user mode alone where the kernel allows no more, and says so in the name.
 * Apple's cores count only with guests left out.
 */
static int try_leniently(struct trial *trial, struct spec *spec)
{
	int code = try_with(trial, spec);
	struct spec other = *spec;

	if (is_refusal(code) && !spec->attr.exclude_kernel && !spec->attr.exclude_user &&
	    spec->attr.type != PERF_TYPE_TRACEPOINT) {
		spec->attr.exclude_kernel = spec->attr.exclude_hv = true;
		code = try_with(trial, spec);
		if (!is_refusal(code))
			spec->name = arena_printf(&trial->specs->arena,
						  strpbrk(spec->name, "/:") ? "%su" : "%s:u",
						  spec->name);
		other = *spec;
	}
	other.attr.exclude_guest = true;
	if (code != EOPNOTSUPP || spec->attr.exclude_host || try_with(trial, &other))
		return code;
	*spec = other;
	return 0;
}

static bool is_basis(const struct spec *spec)
{
	return event_same(spec->name, "cycles") || event_same(spec->name, "instructions");
}

/* The next piece of a group begins with the cycles and instructions of the one before. */
static void start_piece(struct trial *trial, struct specs *fitted)
{
	size_t kept = 0;

	fitted->groups++;
	EACH (member, trial->members)
		if (is_basis(*member))
			trial->members.at[kept++] = *member;
	trial->members.count = kept;
}

static void add_piece(const struct trial *trial, struct specs *fitted)
{
	EACH (member, trial->members) {
		*APPEND(fitted->list) = **member;
		LAST(fitted->list).group = fitted->groups;
	}
}

static int fit_member(struct trial *trial, struct spec *spec, struct specs *fitted)
{
	struct trial alone = { trial->specs, trial->target, .members = { 0 } };
	int code = try_leniently(trial, spec);

	if (code && trial->members.count && !(code = try_leniently(&alone, spec))) {
		add_piece(trial, fitted);
		start_piece(trial, fitted);
		if (try_with(trial, spec))
			trial->members.count = 0;
	}
	free(alone.members.at);
	if (!code)
		*APPEND(trial->members) = spec;
	return code;
}

/* Those that are not opened follow the group, each on its own. */
static int fit_group(struct trial *trial, struct spec *first, const struct spec *end,
		     struct specs *fitted, struct error *error)
{
	trial->members.count = 0;
	for (struct spec *spec = first; spec < end; spec++) {
		int code = spec->timer ? 0 : fit_member(trial, spec, fitted);

		if (is_refusal(code) || code == ENOSYS || code == EMFILE)
			return trial_explain(spec, code, trial->target, error);
		spec->is_unsupported = code;
	}
	add_piece(trial, fitted);
	fitted->groups++;
	for (const struct spec *spec = first; spec < end; spec++) {
		if (!spec->timer && !spec->is_unsupported)
			continue;
		*APPEND(fitted->list) = *spec;
		LAST(fitted->list).group = fitted->groups++;
	}
	return 0;
}

int specs_fit(struct specs *specs, const struct target *target, struct error *error)
{
	struct trial trial = { specs, target, .members = { 0 } };
	struct specs fitted = { 0 };
	int status = 0;

	specs_group_under_slots(specs);
	for (size_t first = 0, end; first < specs->list.count && !status; first = end) {
		end = specs_group_end(specs, first);
		status = fit_group(&trial, specs->list.at + first, specs->list.at + end, &fitted,
				   error);
	}
	free(trial.members.at);
	free(specs->list.at);
	specs->list = fitted.list;
	specs->groups = fitted.groups;
	return status;
}

bool events_can_open(const char *text)
{
	struct specs specs = { 0 };
	struct trial trial = { &specs, &target_self, .members = { 0 } };
	struct error error;
	bool can = !specs_parse(&specs, text, &error);

	specs_group_under_slots(&specs);
	EACH (spec, specs.list) {
		if (trial.members.count && trial.members.at[0]->group != spec->group)
			trial.members.count = 0;
		can = can && (spec->timer || !try_leniently(&trial, spec));
		if (!spec->timer)
			*APPEND(trial.members) = spec;
	}
	free(trial.members.at);
	specs_free(&specs);
	return can;
}

static const struct spec user_clock = { .name = "task-clock",
					.attr = { .type = PERF_TYPE_SOFTWARE,
						  .size = sizeof(struct perf_event_attr),
						  .config = PERF_COUNT_SW_TASK_CLOCK,
						  .exclude_kernel = true } };

int counting_refusal(bool all_cpus)
{
	return group_try((const struct spec *[]){ &user_clock }, 1,
			 all_cpus ? &(struct target){ 0 } : &target_self);
}

int counting_explain_refusal(struct error *error)
{
	return trial_explain(&user_clock, counting_refusal(false), &target_self, error);
}
