/* Counting a command, a process or the whole machine until it ends or the user stops it. */
#ifndef COLLECT_WATCH_H
#define COLLECT_WATCH_H

#include <stdio.h>

#include "collect/counters.h"

struct watch {
	char *const *command; /* ends in NULL; may be NULL if there is a process or all CPUs are
				 counted */
	pid_t process; /* or 0 */
	bool all_cpus;
	double interval_ms;
	bool with_states; /* of a command or a process: where its elapsed time goes */
	bool with_stacks; /* and in which functions */
	bool no_samples; /* then only waits have stacks */
	bool output_to_stderr; /* the command's, so that standard output is the report's alone */
	FILE *error_file; /* if not NULL, it gets the command's standard error, and /dev/null the
			     rest */

	int exit_status; /* the command's, as a shell would give it; also where it could not be run
			  */
	bool could_not_run;
};

int watch_run(struct watch *watch, struct specs *specs, struct recording *recording,
	      const struct sink *sink, struct error *error);

#endif
