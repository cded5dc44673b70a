/* The command line, parsed. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "collect/scope.h"
#include "render/render.h"

struct command;

/* Strings point into argv. */
struct options {
	const struct command *command;
	VECTOR(char *) arguments; /* a NULL follows the last */
	struct analysis_options analysis;
	struct view view;
	const struct format *format;
	bool format_was_given;
	const char *model_path, *output;
	bool help, help_all, force, quiet, show_arguments;
	bool list_groups, list_metrics, list_cpus;

	/* Counting. */
	VECTOR(const char *) events;
	double interval_ms, seconds; /* 0 unless given */
	struct run_scope scope;
	bool with_stacks; /* the command is record */
	bool no_samples, no_runtime_flags;
	bool all, for_record;
	const char *save;

	/* diff */
	bool has_vs, gated, fail_if_inconclusive, run;
	size_t before_vs, max_runs;
	double slower_percent;
	const char *gate;

	struct arena arena;
};

#endif
