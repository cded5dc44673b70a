/*
 * A run as a row of blocks of equally many intervals. When there are too many, neighbours are
 * joined, so its memory is bounded however long the run.
 */
#ifndef ANALYSIS_TIMELINE_H
#define ANALYSIS_TIMELINE_H

#include "analysis/tally.h"

/* Somebody else's blocks, in order of time. Some may be empty. */
struct blocks {
	const struct tally *at;
	size_t count;
};

/* A zeroed timeline is empty. */
struct timeline {
	VECTOR(struct tally) blocks;
	unsigned shift; /* a block has 2^shift intervals */
	bool unbounded; /* keeps every interval apart */
	bool coarse; /* nothing will show it, so a few blocks do */
};

struct tally *timeline_block(struct timeline *timeline, uint64_t interval, size_t event_count);
void timeline_free(struct timeline *timeline);
/* The caller frees the result. */
struct tally blocks_sum(struct blocks blocks);

#endif
