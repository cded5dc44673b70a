#include "spire/train.h"
#include "cli/cli.h"
#include "spire/model_file.h"

static int run(struct options *options)
{
	const char *path = options->arguments.at[0];
	struct error error;
	size_t count;
	char *const *inputs = cli_inputs(options, 1, &count);

	if (!inputs)
		return EXIT_USAGE;
	if (model_path_is_taken(path)) {
		error_format(&error,
			     "%s: it exists and is not a model, so it is left alone\n"
			     "The model's name comes first:  spire-perf train MODEL FILE...",
			     path);
		return cli_failure(&error);
	}
	if (output_check(path, &error))
		return cli_failure(&error);

	struct model *model =
		train_files(inputs, count, &options->analysis.read,
			    &(struct warning_sink){ cli_warning_sink, options }, &error);
	int status = !model || model_save(model, path, options->analysis.read.jobs, &error)
			     ? cli_failure(&error)
			     : EXIT_SUCCESS;

	if (!status && !options->quiet)
		render_model_line(stderr, path, model);
	model_free(model);
	return status;
}

const struct command train_command = {
	TRAIN,
	"train",
	"[OPTION]... MODEL FILE...",
	"fit a model to recordings of your own",
	"Fit a roofline to each metric of the files, and write them to MODEL. Each file is one "
	"workload; the more they differ, the better the model. A MODEL that exists is replaced "
	"only if it is a model.",
	1,
	.run = run,
};
