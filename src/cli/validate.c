#include "base/output.h"
#include "cli/cli.h"
#include "render/validation.h"

static int deliver(const struct options *options, const struct validation *validation,
		   struct error *error)
{
	struct output output;

	if (cli_open_output(options, &output, error))
		return -1;
	render_validation(output.file, validation, options->format, &options->view);
	return output_commit(&output, error);
}

static int run(struct options *options)
{
	render_fn *render = options->format->render;
	struct validation validation = { 0 };
	struct error error;

	if (render != render_text && render != render_json && render != render_csv)
		return cli_usage(options->command, "validate writes text, json or csv");

	int status = cli_check_output(options, &error) ||
		     validate(&validation, options->arguments.at, options->arguments.count,
			      &options->analysis,
			      &(struct warning_sink){ cli_warning_sink, options }, &error) ||
		     deliver(options, &validation, &error);

	validation_free(&validation);
	return status ? cli_failure(&error) : EXIT_SUCCESS;
}

const struct command validate_command = {
	VALIDATE,
	"validate",
	"[OPTION]... FILE FILE...",
	"measure how well a model predicts workloads that it has not seen",
	"Leave out each file in turn, train on the others, and compare the lowest ceiling with the "
	"measured throughput, beside the published method and two baselines.",
	2,
	.run = run,
};
