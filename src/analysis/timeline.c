#include "analysis/timeline.h"

enum { MAX_BLOCKS = 2048, MIN_BLOCKS = 32, MAX_BYTES = 8 << 20 };

static void join_neighbours(struct timeline *timeline)
{
	struct tally *blocks = timeline->blocks.at;

	for (size_t i = 1; i < timeline->blocks.count; i++) {
		if (i % 2) {
			tally_merge(&blocks[i / 2], &blocks[i]);
			tally_free(&blocks[i]);
		} else {
			blocks[i / 2] = blocks[i];
			blocks[i] = (struct tally){ 0 };
		}
	}
	timeline->blocks.count = (timeline->blocks.count + 1) / 2;
	timeline->shift++;
}

struct tally *timeline_block(struct timeline *timeline, uint64_t interval, size_t event_count)
{
	if (interval >> timeline->shift >= timeline->blocks.count) {
		size_t affordable =
			timeline->coarse
				? 0
				: MAX_BYTES / (sizeof(struct event_tally) * (event_count + 1));

		while (!timeline->unbounded &&
		       interval >> timeline->shift >= MAX(MIN(affordable, MAX_BLOCKS), MIN_BLOCKS))
			join_neighbours(timeline);
		EXTEND(timeline->blocks, (interval >> timeline->shift) + 1);
	}
	return &timeline->blocks.at[interval >> timeline->shift];
}

void timeline_free(struct timeline *timeline)
{
	EACH (block, timeline->blocks)
		tally_free(block);
	free(timeline->blocks.at);
}

struct tally blocks_sum(struct blocks blocks)
{
	struct tally sum = { 0 };

	for (size_t i = 0; i < blocks.count; i++)
		tally_merge(&sum, &blocks.at[i]);
	return sum;
}
