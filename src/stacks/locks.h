/* Tells a lock from a wait for work by the names in its stack, where both make the same call. */
#ifndef STACKS_LOCKS_H
#define STACKS_LOCKS_H

#include "stacks/wait.h"
#include "symbols/code.h"

/* Zeroed, it has seen no module. */
struct locks {
	size_t modules_seen;
	bool has_java;
};

/* Only then is it worth the reading of a program's symbols while that runs. */
bool locks_in_doubt(struct locks *locks, const struct code *code, const struct wait *wait);
void locks_settle(struct code *code, const struct stack *stack, struct wait *wait);

#endif
