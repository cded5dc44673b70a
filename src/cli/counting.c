#include "cli/counting.h"

#include "pmu/plan.h"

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
	return !options->with_stacks || options->all_cpus;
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

/* Where nothing may be counted, record still watches. */
static int add_for_record(const struct options *options, struct specs *specs, struct error *error)
{
	bool has_events = host_has_hardware_counters() || options->analysis.read.time ||
			  options->analysis.read.work || needs_software(options);

	return has_events && events_can_open("task-clock")
		       ? add_planned(options, specs, error)
		       : counting_add_missing(specs, OWN_TIMERS, error);
}

int counting_specs(const struct options *options, struct specs *specs, struct error *error)
{
	EACH (events, options->events)
		if (specs_parse(specs, *events, error))
			return -1;
	if (!options->with_stacks)
		return options->events.count ? 0 : add_planned(options, specs, error);
	return options->events.count ? counting_add_missing(specs, OWN_TIMERS, error)
				     : add_for_record(options, specs, error);
}

struct run_target counting_target(const struct options *options)
{
	return (struct run_target){
		.launch = { options->arguments.count ? options->arguments.at : NULL,
			    !options->output ||
				    (options->save && output_is_standard(options->save)),
			    NULL },
		.process = options->process,
		.all_cpus = options->all_cpus,
		.no_samples = options->no_samples,
		.interval_ms = options->interval_ms > 0 ? options->interval_ms : USUAL_INTERVAL_MS,
	};
}
