#include "cli/cli.h"

#include "base/output.h"
#include "base/text.h"
#include "base/utf8.h"
#include "cli/parse.h"
#include "cli/progress.h"
#include "counts/hints.h"
#include "render/phrases.h"
#include "spire/model_file.h"

char *const *cli_inputs(const struct options *options, size_t first, size_t *count)
{
	char *const *inputs = options_inputs(options, first, count);

	if (!inputs)
		cli_usage(options->command,
			  "no input: name a file, or pipe a recording in:\n  " SAFE_PIPE);
	return inputs;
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
		/* The layouts of other tools need not have a place for it. */
		char *ending = options->format->family != FAMILY_OWN || options->analysis.live ||
					       options->command->id == ANALYZE
				       ? phrase_ending(workload)
				       : NULL;

		if (ending)
			warnings_add(&of_file, "bad-ending", "%s", ending);
		free(ending);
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
