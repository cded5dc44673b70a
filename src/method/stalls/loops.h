/* What follows from the code of a loop alone. Its instructions are taken in the order of their
 * addresses. */
#ifndef METHOD_STALLS_LOOPS_H
#define METHOD_STALLS_LOOPS_H

#include "method/stalls/routine.h"

/* Zeroed, it is none. */
struct loop {
	const struct instruction *at;
	size_t count;
};

/* The innermost one that holds the instruction of that number. */
struct loop loop_around(const struct routine *routine, size_t number);
/*
 * By how many bytes the operand of one of its instructions moves in a round; a great many if it
 * jumps about. The registers, which may be NULL, tell a stride that is no constant.
 */
uint64_t loop_step(struct loop loop, const struct instruction *access, const uint64_t *registers);
/* Whether nothing else in the loop writes the registers that it loads, and takes its address from.
 */
bool loop_chases(struct loop loop, const struct instruction *load);
/* Whether it stores to the cache line of that operand, or near it. */
bool loop_stores_at(struct loop loop, struct linear operand);
/* The cycles that a round must take, for the results that it needs of the round before. */
double loop_latency(struct loop loop);

#endif
