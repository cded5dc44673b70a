#include "base/output.h"
#include "cli/cli.h"
#include "spire/sample_file.h"

static int run(struct options *options)
{
	struct sample_file samples = { 0 };
	struct output output;
	struct error error;
	size_t count;
	char *const *inputs = cli_inputs(options, 0, &count);

	if (!inputs)
		return EXIT_USAGE;

	int status = cli_check_output(options, &error);

	for (size_t i = 0; i < count && !status; i++) {
		struct warnings warnings = { 0 };

		status = sample_file_add(&samples, inputs[i], &options->analysis.read, &warnings,
					 &error);
		cli_warnings(options, inputs[i], &warnings);
		warnings_free(&warnings);
	}
	if (status || cli_open_output(options, &output, &error) ||
	    output_finish(&output, sample_file_write(&samples, output.file, &error), &error))
		status = cli_failure(&error);
	sample_file_free(&samples);
	return status;
}

const struct command convert_command = {
	CONVERT,
	"convert",
	"[OPTION]... [FILE]...",
	"turn any input into the SPIRE sample file",
	"Write the samples of the recordings as one SPIRE sample file: three columns a metric, for "
	"Time, Work and its count.",
	0,
	.run = run,
};
