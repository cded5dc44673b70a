#include "cli/outputs.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/parse.h"
#include "cli/progress.h"
#include "read/identify.h"
#include "render/workbook.h"

static bool same_file(const struct stat *known, const char *path)
{
	struct stat other;

	return path && !(strcmp(path, "-") ? stat(path, &other) : fstat(STDIN_FILENO, &other)) &&
	       is_same_file(known, &other);
}

static bool stat_directory_of(const char *path, struct stat *status)
{
	char *directory = xasprintf("%.*s.", (int)(path_base(path) - path), path);
	bool exists = !stat(directory, status);

	free(directory);
	return exists;
}

/* The recordings that the command reads. */
static char *const *inputs_of(const struct options *options, size_t *count)
{
	*count = 0;
	return options->run || options->command->id == STAT
		       ? NULL
		       : options_inputs(options, options->command->id == ANALYZE, count);
}

static bool is_input(const struct options *options, const struct stat *file)
{
	size_t count;
	char *const *inputs = inputs_of(options, &count);
	bool found = same_file(file, options->model_path);

	for (size_t i = 0; i < count; i++)
		found |= same_file(file, inputs[i]);
	return found;
}

/* Neither need exist yet. */
static bool is_same_output(const char *a, const char *b)
{
	struct stat first, second;

	if (!stat(a, &first))
		return output_replaces(a) && same_file(&first, b);
	return !strcmp(path_base(a), path_base(b)) && stat_directory_of(a, &first) &&
	       stat_directory_of(b, &second) && is_same_file(&first, &second);
}

/* A command may replace the kind of file that it writes itself. */
static int check_contents(const struct options *options, const char *path, struct error *error)
{
	enum content own = path == options->save	     ? CONTENT_COUNTS
			   : options->command->id == CONVERT ? CONTENT_SAMPLE_FILE
							     : CONTENT_OTHER,
		     found = options->force || !output_replaces(path) ? CONTENT_OTHER
								      : identify(path);

	if (found == CONTENT_OTHER || found == own)
		return 0;
	return FAIL(error,
		    "%s: it is a %s, and is left as it is\nName another file, or add --force.",
		    path, found == CONTENT_MODEL ? "model" : "recording");
}

static int check_path(const struct options *options, const char *path, struct error *error)
{
	struct stat status;

	if (!path || !strcmp(path, "-"))
		return 0;
	if (!stat(path, &status) && S_ISREG(status.st_mode) && is_input(options, &status))
		return FAIL(error, "%s: the output would replace an input\nName another file.",
			    path);
	if (stat_directory_of(path, &status) && is_input(options, &status))
		return FAIL(error, "%s: the output would be inside an input\nName another file.",
			    path);
	return output_check(path, error) ? -1 : check_contents(options, path, error);
}

int cli_check_output(const struct options *options, struct error *error)
{
	if (options->format->render == render_xlsx && workbook_check(error))
		return -1;
	if ((options->format->render == render_xlsx || options->format->render == render_pprof) &&
	    !options->output && isatty(STDOUT_FILENO))
		return FAIL(error, "%s is not for a terminal\nName a file with -o.",
			    options->format->render == render_xlsx ? "a workbook"
								   : "a profile for pprof");
	if (options->output && options->save && is_same_output(options->output, options->save))
		return FAIL(error, "%s: both -o and --save name it\nGive each a file of its own.",
			    options->output);
	return check_path(options, options->output, error)
		       ? -1
		       : check_path(options, options->save, error);
}

int cli_open_output(const struct options *options, struct output *output, struct error *error)
{
	size_t count;
	char *const *inputs = inputs_of(options, &count);

	progress_clear();
	if (output_open(output, options->output, error))
		return -1;
	for (size_t i = 0; i < count; i++)
		output_keep_private(output, inputs[i]);
	if (options->save)
		output_keep_private(output, options->save);
	return 0;
}
