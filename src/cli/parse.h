/* From the command line to struct options. One table serves the parser and --help. */
#ifndef CLI_PARSE_H
#define CLI_PARSE_H

#include "cli/options.h"

/* Returns 0, or an exit status after a message. */
int options_parse(struct options *options, const struct command *command, int argc, char **argv);
void options_print_help(FILE *out, const struct command *command, bool all);
/* The file arguments from that one on; with none, standard input or else ./perf.data; or NULL. */
char *const *options_inputs(const struct options *options, size_t first, size_t *count);
void options_free(struct options *options);

#endif
