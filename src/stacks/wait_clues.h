/* What a thread waits for, from its stack as it leaves the CPU. */
#ifndef STACKS_WAIT_CLUES_H
#define STACKS_WAIT_CLUES_H

#include "stacks/wait.h"
#include "symbols/code.h"

/* Zeroed, it knows no function yet. */
struct wait_clues {
	VECTOR(uint8_t) clues; /* by function; + 1, or 0 */
};

struct wait wait_clues_explain(struct wait_clues *waits, struct code *code,
			       const struct stack *stack);
void wait_clues_free(struct wait_clues *waits);

#endif
