/* Gives the idle threads of a runtime that schedules by itself the waits of what it has parked. */
#ifndef COLLECT_PARKED_WAITS_H
#define COLLECT_PARKED_WAITS_H

#include "collect/live_stacks.h"

/* Whether that wait is the runtime's own, while it has nothing to run. */
bool parked_waits_replace(struct live_stacks *stacks, const struct task *task,
			  const struct polled_wait *found);
/* After each poll, once the threads' own waits are known. Returns whether there were too many to
 * see. */
bool parked_waits_find(struct live_stacks *stacks, struct tasks *tasks);

#endif
