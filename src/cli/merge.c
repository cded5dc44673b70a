#include <unistd.h>

#include "cli/cli.h"
#include "spire/model_file.h"

static int add_model(struct model *sum, const char *path, struct error *error)
{
	struct model *model = model_load(path, error);
	int status = model ? model_merge(sum, model, error) : -1;

	if (model && status)
		error_format(error, "%s: %s", path, error->message);
	model_free(model);
	return status;
}

static int run(struct options *options)
{
	const char *path = options->arguments.at[0];
	struct model *sum = model_new();
	struct error error;
	int status = 0;

	if (!options->force && !access(path, F_OK))
		status = FAIL(&error,
			      "%s: it exists already\nThe first argument is the model to write. To "
			      "replace it, add --force.",
			      path);
	status = status || output_check(path, &error);
	for (size_t i = 1; i < options->arguments.count && !status; i++)
		status = add_model(sum, options->arguments.at[i], &error);
	if (status || model_save(sum, path, options->analysis.read.jobs, &error))
		status = cli_failure(&error);
	else
		render_model_line(stderr, path, sum);
	model_free(sum);
	return status;
}

const struct command merge_command = {
	MERGE,
	"merge",
	"[--force] OUT MODEL...",
	"join several models into one",
	"Write to OUT the very model that training on all the models' inputs at once would give.",
	2,
	.run = run,
};
