#include "cli/cli.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "base/text.h"
#include "counts/hints.h"
#include "spire/model_file.h"

/* Messages quote paths and arguments as they were given. */
static void print_message(const char *message)
{
	const char *before = "spire-perf: ";

	for (struct span rest = span_of(message); rest.length; before = "  ") {
		char *line = text_printable(span_cut(&rest, '\n'));

		fprintf(stderr, "%s%s\n", before, line);
		free(line);
	}
}

int cli_failure(const struct error *error)
{
	print_message(error->message);
	return EXIT_FAILURE;
}

int cli_usage(const struct command *command, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *message = xvasprintf(format, args);
	va_end(args);
	text_append(&message, "\nSee  spire-perf %s%s--help",
		    command->id == REPORT ? "" : command->name, command->id == REPORT ? "" : " ");
	print_message(message);
	free(message);
	return EXIT_USAGE;
}

char *const *cli_inputs(const struct options *options, size_t first, size_t *count)
{
	static char *const standard_input[] = { "-" }, *const perf_data[] = { "perf.data" };

	*count = MAX(options->arguments.count - first, 1);
	if (options->arguments.count > first)
		return options->arguments.at + first;
	if (!isatty(STDIN_FILENO))
		return standard_input;
	if (!access(perf_data[0], F_OK))
		return perf_data;
	cli_usage(options->command, "no input: name a file, or pipe a recording in:\n  " SAFE_PIPE);
	return NULL;
}

int cli_load_model(struct options *options, struct error *error)
{
	if (!options->model_path)
		return 0;
	options->analysis.model_name =
		arena_adopt(&options->arena, text_printable(span_of(options->model_path)));
	options->analysis.model = model_load(options->model_path, error);
	return options->analysis.model ? 0 : -1;
}

static bool same_file(const struct stat *known, const char *path)
{
	struct stat other;

	return path && !(strcmp(path, "-") ? stat(path, &other) : fstat(STDIN_FILENO, &other)) &&
	       other.st_dev == known->st_dev && other.st_ino == known->st_ino;
}

int cli_check_output(const struct options *options, const char *output, struct error *error)
{
	struct stat status;

	if (!output || stat(output, &status) || !S_ISREG(status.st_mode))
		return 0;

	bool is_input = same_file(&status, options->model_path) ||
			(!options->arguments.count && same_file(&status, "-"));

	EACH (argument, options->arguments)
		is_input |= same_file(&status, *argument);
	return is_input ? FAIL(error,
			       "%s: the output would replace an input\nName another file after -o.",
			       output)
			: 0;
}

int cli_deliver(const struct options *options, const struct report *report, render_fn *render,
		struct error *error)
{
	struct output output;

	if (output_open(&output, options->output, error))
		return -1;
	if (render(output.file, report, &options->view, error)) {
		output_abandon(&output);
		return -1;
	}
	if (output_commit(&output, error))
		return -1;
	EACH (workload, report->workloads) {
		struct warnings fresh = { 0 };

		/* The kinds of core of one file share some. */
		if (workload > report->workloads.at && workload->name == workload[-1].name)
			warnings_copy(&fresh, &workload[-1].warnings);

		size_t old = fresh.count;

		warnings_copy(&fresh, &workload->warnings);
		if (!options->quiet && fresh.count > old)
			render_warnings(stderr, workload->name,
					&(struct warnings){ fresh.at + old, fresh.count - old, 0 });
		warnings_free(&fresh);
	}
	return 0;
}
