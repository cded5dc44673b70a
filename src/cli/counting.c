#include "cli/counting.h"

#include "collect/remedies.h"
#include "pmu/plan.h"
#include "pmu/pmu.h"

#define SYSTEM_CALLS "raw_syscalls:sys_enter"

#define USUAL_INTERVAL_MS 100

int counting_add_missing(struct specs *specs, const char *events, struct error *error)
{
	for (struct span rest = span_of(events); rest.length;) {
		struct span word = span_word(&rest);
		const char *name = arena_strndup(&specs->arena, word.at, word.length);

		if (!specs_have(specs, name) && specs_parse(specs, name, error))
			return -1;
	}
	return 0;
}

/* Counters slow each context switch, so record takes the software events from /proc. */
static bool needs_software(const struct options *options)
{
	return !options->with_stacks;
}

static int add_planned(const struct options *options, struct specs *specs, struct error *error)
{
	struct plan_request request = { options->analysis.formulas,
					options->analysis.methods.level,
					options->all,
					false,
					true,
					needs_software(options) };
	const char *also[] = { options->analysis.read.time, options->analysis.read.work };
	struct warnings warnings = { 0 };
	char *events = plan_events(&request, &warnings, error);
	int status = events ? specs_parse(specs, events, error) : -1;

	cli_warnings(options, "events", &warnings);
	/* Asked for although they cannot be counted, so that the report says why it has no IPC. */
	if (!also[0] && !also[1] && options->command->id == STAT && !options->with_stacks) {
		also[0] = "cycles";
		also[1] = "instructions";
	}
	for (size_t i = 0; i < ARRAY_SIZE(also) && !status; i++)
		if (also[i])
			status = counting_add_missing(specs, also[i], error);
	if (!status && options->command->id == STAT)
		status = counting_add_missing(specs, OWN_TIMERS, error);
	/* One of its workloads is of system calls. */
	if (!status && options->command->id == CALIBRATE && !options->arguments.count &&
	    events_can_open(SYSTEM_CALLS))
		status = counting_add_missing(specs, SYSTEM_CALLS, error);
	warnings_free(&warnings);
	free(events);
	return status;
}

/* A machine that has no PMU loses nothing by it. */
static void warn_of_refusal(const struct options *options, int refusal)
{
	struct warnings warnings = { 0 };
	char *pmu = pmu_of_cores();

	if (pmu)
		warnings_add(&warnings, "no-counters",
			     "the hardware counters cannot be read, so there is no top-down. %s",
			     remedy_for_events(refusal, options->scope.all_cpus));
	cli_warnings(options, "events", &warnings);
	warnings_free(&warnings);
	free(pmu);
}

/* Where nothing may be counted, stat and record still watch. */
int counting_specs(const struct options *options, struct specs *specs, struct error *error)
{
	int refusal =
		options->command->id == CALIBRATE ? 0 : counting_refusal(options->scope.all_cpus);

	EACH (events, options->events)
		if (specs_parse(specs, *events, error))
			return -1;
	if (options->events.count)
		return options->with_stacks || refusal
			       ? counting_add_missing(specs, OWN_TIMERS, error)
			       : 0;
	if (refusal)
		warn_of_refusal(options, refusal);
	if (!refusal && (needs_software(options) || host_has_hardware_counters() ||
			 options->analysis.read.time || options->analysis.read.work))
		return add_planned(options, specs, error);
	return counting_add_missing(specs, OWN_TIMERS, error);
}

struct run_target counting_target(const struct options *options)
{
	return (struct run_target){
		.launch = { options->arguments.count ? options->arguments.at : NULL,
			    !options->output ||
				    (options->save && output_is_standard(options->save)),
			    .error_file = NULL },
		.scope = options->scope,
		.no_samples = options->no_samples,
		.no_runtime_flags = options->no_runtime_flags,
		.interval_ms = options->interval_ms > 0 ? options->interval_ms : USUAL_INTERVAL_MS,
	};
}
