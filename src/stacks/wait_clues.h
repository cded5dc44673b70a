/* What a thread waits for, from its stack as it leaves the CPU. */
#ifndef STACKS_WAIT_CLUES_H
#define STACKS_WAIT_CLUES_H

#include "stacks/locks.h"

/* Zeroed, it knows no function yet. */
struct wait_clues {
	VECTOR(uint32_t) matches; /* by function, a bit for each clue; 0 until it is looked up */
	struct locks locks;
};

/* From one function of the kernel, as wchan names it. Here and below, WALL_NONE if nothing
 * tells. */
struct wait wait_clues_of_function(const char *function);
struct wait wait_clues_explain(struct wait_clues *waits, struct code *code,
			       const struct stack *stack);
void wait_clues_free(struct wait_clues *waits);

#endif
