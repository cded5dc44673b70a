#include "cli/live_output.h"
#include "topdown/builtin.h"
#include "topdown/load.h"

static int list_definitions(const struct options *options, const struct definitions *definitions)
{
	struct error error;

	if (options->list_groups)
		render_group_list(stdout, definitions);
	if (options->list_metrics &&
	    render_metric_list(stdout, definitions, &options->view, &error))
		return cli_failure(&error);
	return EXIT_SUCCESS;
}

/* Of the file or CPU that was named, or else of this machine's. */
static int list_without_recording(const struct options *options)
{
	const struct formula_choice *choice = &options->analysis.formulas;
	const struct cpu *cpu = choice->cpu ? choice->cpu : host_cpu();
	struct error error;
	struct definitions *definitions =
		choice->metrics_path ? definitions_load(choice->metrics_path, NULL, &error)
				     : builtin_definitions(cpu ? cpu : cpu_named("generic"), NULL);
	int status = definitions ? list_definitions(options, definitions) : cli_failure(&error);

	definitions_free(definitions);
	return status;
}

static int run(struct options *options)
{
	struct report report = { .options = &options->analysis };
	bool lists = options->list_groups || options->list_metrics;
	struct error error;
	size_t count;

	if (options->list_cpus) {
		render_cpu_list(stdout);
		return EXIT_SUCCESS;
	}
	if (lists && !options->arguments.count)
		return list_without_recording(options);

	char *const *inputs = cli_inputs(options, 0, &count);

	if (!inputs)
		return EXIT_USAGE;

	int status = cli_check_output(options, &error) || cli_load_model(options, &error);
	struct early_load early;

	early_load_start(&early, options->analysis.read.jobs > 1
					 ? options->analysis.formulas.metrics_path
					 : NULL);
	options->analysis.formulas.early = &early;

	for (size_t i = 0; i < count && !status; i++)
		status = live_output_add(
			options, &report, inputs[i],
			&(struct producer){
				read_produce,
				&(struct file_to_read){ inputs[i], &options->analysis.read } },
			&error);
	if (!status && lists && report.workloads.count)
		status = list_definitions(options, workload_tree(report.workloads.at)->definitions);
	else if (status || live_output_deliver(options, &report, &error))
		status = cli_failure(&error);
	report_free(&report);
	definitions_free(early_load_take(&early));
	options->analysis.formulas.early = NULL;
	return status;
}

const struct command report_command = {
	REPORT,
	"report",
	"[OPTION]... [FILE]...",
	"say what holds a program back",
	"Find a program's bottleneck in what perf stat or perf record wrote. With no FILE, read "
	"standard input, or ./perf.data if that is a terminal.",
	0,
	.run = run,
	.page = "spire-perf-report",
};
