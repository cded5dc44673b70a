#include "cli/cli.h"

enum { USUAL_ROWS = 10 };

static int add_file(struct report *report, const char *path, struct error *error)
{
	size_t first = report->workloads.count;

	if (report_add_file(report, path, error))
		return -1;
	for (size_t i = first; i < report->workloads.count; i++)
		if (workload_ceilings(&report->workloads.at[i])->count)
			return 0;
	if (!workload_roofline(&report->workloads.at[first])->has_unranked_events)
		return time_work_refuse(
			&report->workloads.at[first].analysis->profile.pairing.time_work, error);
	return FAIL(error,
		    "%s: the model has none of its events\nRecord those that  spire-perf models "
		    "show %s  lists, or train on these.",
		    report->workloads.at[first].name, report->options->model_name);
}

static int run(struct options *options)
{
	struct report report = { .options = &options->analysis };
	struct error error;
	size_t count;
	char *const *inputs = cli_inputs(options, 1, &count);

	if (!inputs)
		return EXIT_USAGE;
	options->model_path = options->arguments.at[0];
	if (!options->view.rows_given)
		options->view.rows = USUAL_ROWS;

	int status = cli_check_output(options, &error) || cli_load_model(options, &error);

	for (size_t i = 0; i < count && !status; i++)
		status = add_file(&report, inputs[i], &error);
	if (status ||
	    cli_deliver(options, &report,
			options->format->render == render_json ? render_json : render_listing,
			&error))
		status = cli_failure(&error);
	report_free(&report);
	return status;
}

const struct command analyze_command = {
	ANALYZE,
	"analyze",
	"[OPTION]... MODEL FILE...",
	"rank events as the published SPIRE method does",
	"List the metrics with the lowest throughput estimates, exactly as the published SPIRE "
	"method does. The second column is the share of the time left of the roofline's peak, "
	"where fewer events would help.",
	1,
	.run = run,
};
