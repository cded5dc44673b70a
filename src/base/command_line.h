/* What of a command line may stand in a file that is passed on. Arguments can hold secrets. */
#ifndef BASE_COMMAND_LINE_H
#define BASE_COMMAND_LINE_H

#include <stdbool.h>

bool command_line_is_source(const char *word);
/*
 * The program and any source files, with "..." for the rest: "python3 app.py ...". The line is a
 * shell's, or a title of perf stat. The caller frees the result.
 */
char *command_line_public(const char *line);

#endif
