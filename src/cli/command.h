/* What a command is, and how it fails. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/options.h"

enum { EXIT_USAGE = 2, EXIT_GATE = 3, EXIT_STAT_FAILED = 125 };

/* One bit each, for the table of options. */
enum command_id {
	REPORT = 1 << 0,
	TRAIN = 1 << 1,
	ANALYZE = 1 << 2,
	CONVERT = 1 << 3,
	MERGE = 1 << 4,
	STAT = 1 << 5,
	EVENTS = 1 << 6,
	CALIBRATE = 1 << 7,
	MODELS = 1 << 8,
	DIFF = 1 << 9,
	VALIDATE = 1 << 10,
};

struct command {
	enum command_id id;
	const char *name, *arguments, *summary;
	const char *help; /* more, for --help */
	size_t least_arguments;
	int (*run)(struct options *options);
	/* Options with blanks between, or NULL: those that only --help-all lists, and those that do
	 * nothing here. */
	const char *rare, *idle;
	const char *page; /* of the manual, if it has its own */
};

/* Both print the message, and return the exit status. */
int cli_failure(const struct error *error);
int cli_usage(const struct command *command, const char *format, ...) PRINTF_LIKE(2, 3);

#endif
