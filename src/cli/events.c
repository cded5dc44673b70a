#include "cli/cli.h"
#include "pmu/plan.h"

static int run(struct options *options)
{
	struct plan_request request = { options->analysis.formulas, options->analysis.methods.level,
					options->all, options->for_record, .is_own = false };
	struct warnings warnings = { 0 };
	struct error error;

	if (options->arguments.count)
		return cli_usage(options->command, "events takes no files");
	if (options->list_cpus) {
		render_cpu_list(stdout);
		return EXIT_SUCCESS;
	}

	char *events = plan_events(&request, &warnings, &error);

	cli_warnings(options, "events", &warnings);
	warnings_free(&warnings);
	if (!events)
		return cli_failure(&error);
	puts(events);
	free(events);
	return EXIT_SUCCESS;
}

const struct command events_command = {
	EVENTS,
	"events",
	"[OPTION]...",
	"print the events to count on this CPU, or another",
	"Print the argument for perf's -e: the top-down events and the most telling others, in "
	"groups that fit the counters, as in  perf stat -I 100 -x, -e \"$(spire-perf events)\". "
	"For this machine, only events that really open are listed.",
	0,
	.run = run,
};
