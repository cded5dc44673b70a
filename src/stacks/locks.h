/* Tells a lock from a wait for work by the names in its stack, where both make the same call. */
#ifndef STACKS_LOCKS_H
#define STACKS_LOCKS_H

#include "stacks/runtimes/runtime.h"

/* Zeroed, it has seen no module. */
struct locks {
	size_t modules_seen;
	unsigned runtimes; /* the set that those modules show */
};

/* Whether the wait needs its stack. Only then are a running program's symbols worth reading. */
bool locks_in_doubt(struct locks *locks, const struct code *code, const struct wait *wait);
/* Corrects a wait on a futex by what a runtime's own frames have shown. */
void locks_settle_as(enum function_waits waits, struct wait *wait);
/* Corrects a wait that is in doubt. It is unsure afterwards if no function in the stack tells. */
void locks_settle(struct code *code, const struct stack *stack, struct wait *wait);

#endif
