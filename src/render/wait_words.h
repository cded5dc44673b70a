/* The sentences of an answer that follow its first: on whom the cause waits, and which commands
 * have the time. */
#ifndef RENDER_WAIT_WORDS_H
#define RENDER_WAIT_WORDS_H

#include "report/workload.h"

/* These append as text_append() does, and may append nothing. Each sentence has a blank before it.
 */
void words_add_details(char **text, const struct workload *workload);
/* This one has its blank after it. */
void words_add_deadlock(char **text, const struct workload *workload);

/* The caller frees the next three. "cc1 (parser.c)" */
char *words_of_program(const struct actor *program);
/* "postgres, pid 812" */
char *words_of_peer(const struct actor *peer);
/* "sleeping" */
const char *words_of_doing(const struct actor *actor);
/* Whether it is of a build, a script or a machine, whose commands say more than their functions. */
bool workload_is_of_commands(const struct workload *workload);

#endif
