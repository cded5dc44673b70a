/* Counting a command, a process or the whole machine until it ends or the user stops it. */
#ifndef COLLECT_RUN_TARGET_H
#define COLLECT_RUN_TARGET_H

#include "base/output.h"
#include "collect/child.h"
#include "collect/counters.h"

struct run_target {
	struct launch launch; /* with no command if there is a process, or all CPUs count */
	struct relay *relay; /* the caller's, and open */
	pid_t process; /* or 0 */
	bool all_cpus;
	double interval_ms;
	bool with_states; /* of a command or a process: where its elapsed time goes */
	bool with_stacks; /* and in which functions */
	bool no_samples; /* then only waits have stacks */
	const struct output *saved; /* gets the trace as it grows; or NULL */

	int exit_status; /* the command's, as a shell gives it; also where it could not be run */
	bool could_not_run;
	bool ends_loop; /* Ctrl-C ended it, so a shell that got it too expects us to die of it */
};

int run_target_count(struct run_target *target, struct specs *specs, struct recording *recording,
		     const struct sink *sink, struct error *error);

#endif
