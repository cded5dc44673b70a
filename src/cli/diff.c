#include "base/output.h"
#include "cli/cli.h"
#include "render/comparison.h"

static int deliver(const struct options *options, const struct comparison *comparison,
		   struct error *error)
{
	struct output output;

	if (cli_open_output(options, &output, error) ||
	    output_finish(&output,
			  render_comparison(output.file, comparison, options->format,
					    &options->view, error),
			  error))
		return -1;
	cli_report_warnings(options, comparison->sides[BEFORE]);
	cli_report_warnings(options, comparison->sides[AFTER]);
	cli_warnings(options, "diff", &comparison->warnings);
	return 0;
}

static int compare(const struct options *options, const struct report *sides)
{
	struct gate gate = { .event = options->gate,
			     .limit = options->gated ? options->slower_percent / 100 : NAN };
	struct comparison comparison;
	struct error error;
	int status = EXIT_SUCCESS;

	if (compare_reports(&comparison, &sides[BEFORE], &sides[AFTER], gate, &error) ||
	    deliver(options, &comparison, &error)) {
		status = cli_failure(&error);
	} else if (comparison.gate.tripped) {
		fprintf(stderr, "spire-perf: %s rose by %.2f%%, more than the %g%% allowed\n",
			comparison.gate.event, 100 * comparison.gate.ratio,
			options->slower_percent);
		status = EXIT_GATE;
	}
	comparison_free(&comparison);
	return status;
}

static int run(struct options *options)
{
	size_t count = options->arguments.count, before = options->has_vs ? options->before_vs : 1;
	struct report sides[] = { { .options = &options->analysis },
				  { .options = &options->analysis } };
	struct error error;

	if (options->has_vs ? !before || before == count : count != 2)
		return cli_usage(options->command,
				 "give two files, or those before, --vs, and those after");
	if (options->gate && !options->gated)
		return cli_usage(options->command, "--gate needs --fail-if-slower");
	if (options->format->family != FAMILY_OWN)
		return cli_usage(options->command, "diff writes text, json, csv, html or xlsx");
	options->analysis.read.prefer_functions = true;

	int status = cli_check_output(options, options->output, &error) ||
		     cli_load_model(options, &error);

	for (size_t i = 0; i < count && !status; i++)
		status = report_add_file(&sides[i >= before], options->arguments.at[i], &error);
	status = status ? cli_failure(&error) : compare(options, sides);
	report_free(&sides[BEFORE]);
	report_free(&sides[AFTER]);
	return status;
}

const struct command diff_command = {
	DIFF,
	"diff",
	"[OPTION]... BEFORE... [--vs] AFTER...",
	"say what changed between recordings",
	"Compare Time, Work, throughput, each event, top-down shares, ceilings and functions. With "
	"several runs a side, "
	"or perf stat -r, each change is marked as real or within noise.",
	2,
	run,
};
