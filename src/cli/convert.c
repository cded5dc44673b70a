#include "base/output.h"
#include "cli/cli.h"
#include "spire/sample_file.h"

static int write_samples(struct sample_file *samples, const char *path, struct error *error)
{
	struct output output;

	if (output_open(&output, path, error))
		return -1;
	if (!sample_file_write(samples, output.file, error))
		return output_commit(&output, error);
	output_abandon(&output);
	return -1;
}

static int run(struct options *options)
{
	struct sample_file samples = { 0 };
	struct error error;
	size_t count;
	char *const *inputs = cli_inputs(options, 0, &count);

	if (!inputs)
		return EXIT_USAGE;

	int status = cli_check_output(options, options->output, &error);

	for (size_t i = 0; i < count && !status; i++) {
		struct warnings warnings = { 0 };

		status = sample_file_add(&samples, inputs[i], &options->analysis.read, &warnings,
					 &error);
		if (!options->quiet)
			render_warnings(stderr, inputs[i], &warnings);
		warnings_free(&warnings);
	}
	if (status || write_samples(&samples, options->output, &error))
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
	run,
};
