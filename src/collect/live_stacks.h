/* The stacks of live threads, by what /proc shows of their processes. No thread is stopped for it.
 */
#ifndef COLLECT_LIVE_STACKS_H
#define COLLECT_LIVE_STACKS_H

#include <sys/types.h>

#include "stacks/unwind.h"

/* As much of a stack as is looked at. */
enum { LIVE_STACK_BYTES = 32768 };

/* Zero it and set the unwinder's code. */
struct live_stacks {
	struct unwinder unwinder;
	VECTOR(struct live_process) processes; /* the one used last is the last */
};

/* This machine's, or NULL if its stacks cannot be unwound. */
extern const struct architecture *const live_architecture;

/* Adds the user's frames. The snapshot needs no maps, and if it has no stack, that is read now. */
void live_stacks_add(struct live_stacks *live, pid_t process, struct snapshot snapshot,
		     struct stack *stack);
void live_stacks_free(struct live_stacks *live);

#endif
