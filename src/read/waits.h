/* What a thread waits for, from its stack as it leaves the CPU. */
#ifndef READ_WAITS_H
#define READ_WAITS_H

#include "counts/wall.h"
#include "symbols/calls.h"

struct wait {
	enum wall_column reason; /* WALL_NONE if the stack does not tell */
	bool is_for_peer; /* a join, a condition or a child: the work goes on elsewhere */
	bool is_poll; /* taken for the network, though it may be for a pipe or a timeout */
	uint32_t frame; /* NO_FRAME if it is unknown */
};

/* Zeroed, it knows no function yet. */
struct waits {
	VECTOR(uint8_t) clues; /* by function; + 1, or 0 */
};

struct wait waits_explain(struct waits *waits, struct calls *calls, const struct stack *stack);
void waits_free(struct waits *waits);

#endif
