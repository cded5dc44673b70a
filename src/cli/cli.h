/* The commands. Each is one file that turns options into calls, and returns an exit status. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "cli/outputs.h"

extern const struct command report_command, train_command, analyze_command, convert_command,
	merge_command, stat_command, record_command, events_command, calibrate_command,
	models_command, diff_command, validate_command;

/* The file arguments from that one on; with none, standard input or else ./perf.data. NULL on a
 * usage error. */
char *const *cli_inputs(const struct options *options, size_t first, size_t *count);
/* Loads the model that -m names, if any. */
int cli_load_model(struct options *options, struct error *error);
/* These print nothing under --quiet. The second is a warning_sink's show(). */
void cli_warnings(const struct options *options, const char *name, const struct warnings *warnings);
void cli_warning_sink(void *options, const char *name, const struct warnings *warnings);
void cli_report_warnings(const struct options *options, const struct report *report);
/* Writes the report where and how the options say, then its warnings. */
int cli_deliver(const struct options *options, const struct report *report, render_fn *render,
		struct error *error);

#endif
