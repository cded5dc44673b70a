/* What each part has of each column. A part has too few samples for windows, and is one slice. */
#ifndef TRACE_PART_SUMS_H
#define TRACE_PART_SUMS_H

#include "base/keys.h"
#include "counts/batcher.h"

struct part_sum {
	uint32_t part, column;
	double value;
	uint64_t samples;
};

/* Zeroed, it has none. */
struct part_sums {
	struct part_sum *at;
	size_t count, room;
	struct keys index;
};

/* The pointer holds until the next call. */
struct part_sum *part_sums_at(struct part_sums *sums, uint32_t part, uint32_t column);
/*
 * Once the parts are numbered as in the recording. Where the columns are sampled, each slice has
 * them all; else only those of which the part has some.
 */
int part_sums_emit(struct part_sums *sums, const struct count *columns, size_t column_count,
		   bool are_sampled, struct batcher *batcher, struct error *error);
void part_sums_free(struct part_sums *sums);

#endif
