/* Counting a command, a process or the whole machine until it ends or the user stops it. */
#ifndef COLLECT_RUN_TARGET_H
#define COLLECT_RUN_TARGET_H

#include "base/output.h"
#include "collect/child.h"
#include "collect/counters.h"
#include "collect/scope.h"

struct run_target {
	struct launch launch; /* it may have no command if there is a scope */
	struct relay *relay; /* the caller's, and open */
	struct run_scope scope;
	double interval_ms;
	bool with_states; /* where its elapsed time goes */
	bool with_stacks; /* and in which functions */
	bool no_samples; /* then only waits have stacks */
	bool no_runtime_flags;
	const struct output *saved; /* gets the trace as it grows; or NULL */
	bool keeps_history; /* of trace/history.h */

	int exit_status; /* the command's, as a shell gives it; also where it could not be run */
	bool could_not_run;
	bool ends_loop; /* Ctrl-C ended it, so a shell that got it too expects us to die of it */
};

int run_target_count(struct run_target *target, struct specs *specs, struct recording *recording,
		     const struct sink *sink, struct error *error);

/* stat only counts a whole machine. */
static inline bool run_target_polls(const struct run_target *target)
{
	return target->with_states && (target->with_stacks || !target->scope.all_cpus);
}

#endif
