#include "pmu/plan.h"

#include <stdio.h>

#include "base/text.h"
#include "counts/event_codes.h"
#include "counts/event_table.h"
#include "counts/hints.h"
#include "pmu/pmu.h"
#include "pmu/spelling.h"
#include "pmu/trial.h"
#include "pmu/vendor.h"
#include "topdown/builtin.h"
#include "topdown/check.h"
#include "topdown/installed.h"
#include "topdown/load.h"

enum { USUAL_LEVEL = 2 };

/* No tracepoint: one on every system call doubles the time of a program that makes many. */
static const char software_events[] = "task-clock page-faults context-switches cpu-migrations";

/* The plan for one kind of core. */
struct planner {
	const struct plan_request *request;
	const struct cpu *cpu;
	const char *pmu; /* on a hybrid CPU; else NULL */
	const char *host_pmu; /* its name in sysfs, if this machine is meant */
	enum vendor vendor;
	bool is_host;
	bool uses_installed; /* the definitions are the installed perf's */
	struct names seen; /* canonical names */
	VECTOR(const char *) from_register, general; /* as perf takes them */
	struct text_list *left_out;
	struct arena arena;
};

bool host_has_hardware_counters(void)
{
	return events_can_open("cycles") && events_can_open("instructions");
}

static const char *spelt(struct planner *planner, const char *name)
{
	char *listed = planner->uses_installed && strchr(name, '.')
			       ? installed_event(name, planner->pmu)
			       : NULL;

	if (listed)
		return arena_adopt(&planner->arena, listed);
	return planner->request->is_own
		       ? spelt_by_name(name, planner->pmu, &planner->arena)
		       : spelt_for_perf(name, planner->pmu, cpu_core(planner->cpu, planner->pmu),
					&planner->arena);
}

/* Small cores list the same names in sysfs, and count them as any other event. */
static bool is_from_register(const struct planner *planner, const char *canonical)
{
	return span_is_any(span_of(canonical), METRICS_REGISTER) &&
	       (!planner->is_host || pmu_has_event(planner->host_pmu, span_of("slots")));
}

/* Before Sapphire Rapids there is no level 2 of these, and its lack is no news. */
static bool is_unlisted(const struct planner *planner, const char *canonical)
{
	return planner->is_host && planner->cpu->core >= CORE_PERF_SLOTS &&
	       span_is_any(span_of(canonical), METRICS_REGISTER) &&
	       !pmu_has_event(planner->host_pmu, span_of(canonical));
}

static void want(struct planner *planner, const char *name)
{
	const char *canonical = arena_adopt(&planner->arena, event_canonical(span_of(name))),
		   *event = spelt(planner, name);
	size_t before = planner->seen.count;

	if (names_add(&planner->seen, span_of(canonical)) < before ||
	    is_unlisted(planner, canonical))
		return;
	if (planner->is_host && !events_can_open(event))
		text_list_add(planner->left_out,
			      spelt_by_name(name, planner->pmu, &planner->arena));
	else if (is_from_register(planner, canonical))
		*APPEND(planner->from_register) = event;
	else
		*APPEND(planner->general) = event;
}

static bool smt_is_on(const struct planner *planner)
{
	enum smt smt = planner->request->formulas.smt;

	return smt == SMT_UNKNOWN ? !planner->is_host || host_smt_is_on() : smt == SMT_ON;
}

/* Only root may count both threads of a core. The built-in formulas then make do with one's. */
static const char *countable(const struct planner *planner, const char *event)
{
	return planner->is_host && !strcmp(event, "int_misc.recovery_cycles_any") &&
			       !events_can_open(event)
		       ? "int_misc.recovery_cycles"
		       : event;
}

/* Level by level, so that the events of level 1 share a group where they can. */
static void want_tree(struct planner *planner, struct definitions *definitions, bool everything)
{
	struct recording nothing = { 0 };
	struct binding *binding =
		binding_new(definitions, &nothing, NULL, smt_is_on(planner) ? SMT_ON : SMT_OFF);
	bool *nodes = xcalloc(definitions->nodes.count, sizeof(*nodes));
	int deepest = planner->request->level ? planner->request->level : USUAL_LEVEL;

	/* A command is counted without its core's other thread. */
	binding->core_wide = false;
	if (planner->uses_installed)
		installed_bind_constants(binding, &planner->request->formulas.constants);
	else
		constants_bind(binding, &planner->request->formulas.constants,
			       planner->request->formulas.cpu);
	tree_evaluate(binding, &(struct tree_counts){ NULL, 0, 1 }, &planner->arena);
	for (int level = 1; level <= deepest; level++) {
		EACH (number, definitions->order)
			nodes[*number] = definitions->nodes.at[*number].level == level ||
					 (everything && level == deepest);

		bool *needed = binding_needs(binding, nodes);

		EACH (input, definitions->inputs)
			if (needed[input - definitions->inputs.at] && input->kind == INPUT_EVENT &&
			    !text_matches_any("unc_* tsc *:k */k *:u", input->spelling))
				want(planner, countable(planner, input->spelling));
		free(needed);
	}
	free(nodes);
	binding_free(binding);
}

static bool want_all(struct planner *planner)
{
	struct vendor_events events =
		planner->pmu ? (struct vendor_events){ 0 }
			     : vendor_list(planner->is_host ? NULL : planner->cpu, &planner->arena);

	/* By code, since libpfm4's names are not always perf's. The name of Arm's PMU varies. */
	EACH (event, events.list)
		if (!event_same(event->name, "cycles") &&
		    !event_same(event->name, "instructions") && event->config & 0xff)
			want(planner, arena_printf(&planner->arena,
						   planner->vendor == VENDOR_ARM
							   ? "r%llx/name=%s/"
							   : "cpu/config=%#llx,name=%s/",
						   event->config, event->name));
	free(events.list.at);
	return events.list.count;
}

/* How many events fit beside a group's own cycles and instructions, and the watchdog. */
static size_t room_in_group(const struct planner *planner)
{
	const struct core_counters *counters = core_counters(cpu_core(planner->cpu, planner->pmu));
	size_t general = smt_is_on(planner) ? counters->general : counters->general_without_smt;

	return MIN(general - 1 - !counters->fixed_cycles - !counters->fixed_instructions,
		   counters->unrestricted);
}

/* AMD's event 3, of floating-point operations, takes a second counter for its high bits. */
static size_t counters_taken(const struct planner *planner, const char *event)
{
	const char *code = strstr(event, "config=");

	bool is_pair = planner->vendor == VENDOR_AMD && code &&
		       (strtoull(code + strlen("config="), NULL, 0) & 0xf000000ffULL) == 3;

	return is_pair ? 2 : 1;
}

/* This machine is asked, whatever its CPU. For another there is only the table. */
static bool fits(const struct planner *planner, const char *members, size_t taken,
		 const char *event)
{
	if (!planner->is_host)
		return taken + counters_taken(planner, event) <= room_in_group(planner);

	char *group = xasprintf("{%s,%s}", members, event);
	bool can = events_can_open(group);

	free(group);
	return can;
}

/* The kernel wants slots to lead the events of the metrics register. */
static char *start_group(struct planner *planner, bool is_first)
{
	char *members = NULL;

	if (is_first && planner->from_register.count)
		text_append(&members, "%s,", spelt(planner, "slots"));
	EACH (event, planner->from_register)
		if (is_first && !event_same(*event, "slots"))
			text_append(&members, "%s,", *event);
	text_append(&members, "%s,%s", spelt(planner, "cycles"), spelt(planner, "instructions"));
	return members;
}

static void write_groups(struct planner *planner, char **text)
{
	size_t next = 0;

	do {
		char *members = start_group(planner, !next);

		for (size_t taken = 0;
		     next < planner->general.count &&
		     (!taken || fits(planner, members, taken, planner->general.at[next]));
		     taken += counters_taken(planner, planner->general.at[next++]))
			text_append(&members, ",%s", planner->general.at[next]);
		text_append(text, "%s{%s}%s", *text ? "," : "", members,
			    planner->request->for_record ? ":S" : "");
		free(members);
	} while (next < planner->general.count);
}

/* perf samples on the event after slots, which some versions see to it is one that cannot be. */
static void drop_top_down(struct planner *planner, struct warnings *warnings)
{
	planner->from_register.count = planner->general.count = 0;
	names_free(&planner->seen);
	warnings_add(
		warnings, "no-sampled-topdown",
		"perf cannot sample the top-down events of Intel's large cores since Ice Lake, so "
		"they are left out. Count them, without --record");
}

static struct definitions *definitions_for(struct planner *planner, struct warnings *warnings,
					   struct error *error)
{
	const struct plan_request *request = planner->request;
	struct definitions *definitions = NULL;

	if (request->formulas.metrics_path)
		return definitions_load(request->formulas.metrics_path, planner->pmu, error);
	if (planner->is_host && request->level > BUILTIN_LEVELS)
		definitions = installed_definitions(planner->pmu);
	planner->uses_installed = definitions;
	definitions = definitions ? definitions : builtin_definitions(planner->cpu, planner->pmu);
	/* Of our own counts, the report says so. */
	if (!request->is_own && !(planner->pmu && pmu_same(planner->pmu, "cpu_atom")))
		definitions_check_depth(definitions, request->level, warnings);
	return definitions;
}

static int plan_core(struct planner planner, char **text, struct warnings *warnings,
		     struct error *error)
{
	struct definitions *definitions = definitions_for(&planner, warnings, error);

	if (!definitions)
		return -1;
	if (definitions->is_arm)
		planner.vendor = VENDOR_ARM;
	names_add(&planner.seen, span_of("cycles"));
	names_add(&planner.seen, span_of("instructions"));

	bool has_all = planner.request->all && want_all(&planner);

	if (planner.request->all && !has_all)
		warnings_add(
			warnings, "no-event-list",
			"libpfm4 is not in this build, or does not know this CPU, so --all is all "
			"that its formulas use");
	if (has_all) {
		definitions_free(definitions);
	} else {
		want_tree(&planner, definitions, planner.request->all);
		if (planner.request->for_record && planner.from_register.count)
			drop_top_down(&planner, warnings);
		for (const struct topic *const *topic = usual_topics; *topic; topic++)
			if (topic_event(*topic, planner.vendor))
				want(&planner, topic_event(*topic, planner.vendor));
	}
	write_groups(&planner, text);
	names_free(&planner.seen);
	free(planner.from_register.at);
	free(planner.general.at);
	arena_free(&planner.arena);
	return 0;
}

static void add_software(char **text)
{
	struct span rest = span_of(software_events);

	for (struct span word = span_word(&rest); word.length; word = span_word(&rest)) {
		char *event = xstrndup(word.at, word.length);

		if (events_can_open(event))
			text_append(text, "%s%s", *text ? "," : "", event);
		free(event);
	}
}

static char *plan_without_hardware(bool is_own, struct warnings *warnings, struct error *error)
{
	char *text = NULL;

	add_software(&text);
	if (!text)
		counting_explain_refusal(error);
	else if (!is_own)
		warnings_add(
			warnings, "no-pmu",
			"this machine has no hardware counters, as is usual in a virtual machine, "
			"so these are software events. To see where the time goes, use "
			" " RECORD_COMMAND);
	return text;
}

/* For a CPU that is newer than our table. */
static const struct cpu *cpu_by_sysfs(const char *pmu)
{
	return cpu_named(pmu_has_event(pmu, span_of("topdown-retiring"))      ? "perf-topdown"
			 : pmu_has_event(pmu, span_of("topdown-total-slots")) ? "perf-slots"
									      : "generic");
}

static struct pmu_names kinds_of(const struct cpu *cpu)
{
	struct pmu_names kinds = { 0 };

	if (cpu->small_core) {
		*APPEND(kinds.list) = xstrdup("cpu_core");
		*APPEND(kinds.list) = xstrdup("cpu_atom");
	}
	return kinds;
}

char *plan_events(const struct plan_request *request, struct warnings *warnings,
		  struct error *error)
{
	struct text_list left_out = { 0 };
	struct planner planner = { .request = request,
				   .cpu = request->formulas.cpu,
				   .left_out = &left_out };
	char *text = NULL;

	planner.is_host = !planner.cpu && !request->formulas.metrics_path;
	if (planner.is_host && !host_has_hardware_counters())
		return plan_without_hardware(request->is_own, warnings, error);

	char *id = planner.is_host ? host_cpu_id() : NULL,
	     *cores = planner.is_host ? pmu_of_cores() : NULL;

	planner.cpu = planner.cpu	? planner.cpu
		      : cpu_with_id(id) ? cpu_with_id(id)
					: cpu_by_sysfs(cores);
	planner.vendor = id ? cpu_id_vendor(id) : core_vendor(planner.cpu->core);

	struct pmu_names kinds = planner.is_host ? pmu_kinds() : kinds_of(planner.cpu);
	int status = 0;

	for (size_t i = 0; i < MAX(kinds.list.count, 1) && !status; i++) {
		planner.pmu = kinds.list.count ? kinds.list.at[i] : NULL;
		planner.host_pmu = planner.pmu ? planner.pmu : cores;
		status = plan_core(planner, &text, warnings, error);
	}
	pmu_names_free(&kinds);
	if (left_out.count)
		warnings_add(warnings, "events-left-out",
			     "left out, since they cannot be opened here: %s",
			     text_list_end(&left_out));
	if (request->with_software)
		add_software(&text);
	free(left_out.text);
	free(cores);
	free(id);
	if (status)
		free(text);
	return status ? NULL : text;
}
