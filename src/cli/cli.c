#include "cli/cli.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/output.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/progress.h"
#include "counts/hints.h"
#include "render/workbook.h"
#include "spire/model_file.h"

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
	options->analysis.model =
		model_load_fitted(options->model_path, options->analysis.read.jobs, error);
	return options->analysis.model ? 0 : -1;
}

static bool same_file(const struct stat *known, const char *path)
{
	struct stat other;

	return path && !(strcmp(path, "-") ? stat(path, &other) : fstat(STDIN_FILENO, &other)) &&
	       other.st_dev == known->st_dev && other.st_ino == known->st_ino;
}

static bool is_input(const struct options *options, const char *output)
{
	struct stat status;

	if (!output || stat(output, &status) || !S_ISREG(status.st_mode))
		return false;

	bool found = same_file(&status, options->model_path) ||
		     (!options->arguments.count && same_file(&status, "-"));

	EACH (argument, options->arguments)
		found |= !options->run && same_file(&status, *argument);
	return found;
}

int cli_check_output(const struct options *options, struct error *error)
{
	const char *outputs[] = { options->output, options->save };

	if (options->format->render == render_xlsx && workbook_check(error))
		return -1;
	if (options->format->render == render_xlsx && !options->output && isatty(STDOUT_FILENO))
		return FAIL(error, "a workbook is not for a terminal\nName a file with -o.");
	if (options->output && options->save && !strcmp(options->output, options->save) &&
	    strncmp(options->output, "/dev/", strlen("/dev/")) != 0)
		return FAIL(error, "%s: both -o and --save name it\nGive each a file of its own.",
			    options->output);
	for (size_t i = 0; i < ARRAY_SIZE(outputs); i++) {
		if (is_input(options, outputs[i]))
			return FAIL(error,
				    "%s: the output would replace an input\nName another file.",
				    outputs[i]);
		if (output_check(outputs[i], error))
			return -1;
	}
	return 0;
}

int cli_open_output(const struct options *options, struct output *output, struct error *error)
{
	progress_clear();
	return output_open(output, options->output, error);
}

void cli_warnings(const struct options *options, const char *name, const struct warnings *warnings)
{
	progress_clear();
	if (!options->quiet)
		render_warnings(stderr, name, warnings);
}

void cli_warning_sink(void *options, const char *name, const struct warnings *warnings)
{
	cli_warnings(options, name, warnings);
}

void cli_report_warnings(const struct options *options, const struct report *report)
{
	struct warnings of_file = { 0 }; /* its commands and kinds of core share some */

	EACH (workload, report->workloads) {
		warnings_copy(&of_file, &workload->warnings);
		if (workload != &LAST(report->workloads) &&
		    workload[1].analysis->recording == workload->analysis->recording)
			continue;
		cli_warnings(options, workload->analysis->recording->name, &of_file);
		warnings_free(&of_file);
	}
}

int cli_deliver(const struct options *options, const struct report *report, render_fn *render,
		struct error *error)
{
	struct output output;

	if (cli_open_output(options, &output, error) ||
	    output_finish(&output,
			  render(output.file, report, &options->view, error)
				  ? -1
				  : report_check(report, error),
			  error))
		return -1;
	cli_report_warnings(options, report);
	return 0;
}
