/*
 * The commonest samples have a time, and a chain at most. Those that follow one another in the
 * file, in order of time, wait and travel as one item: a bundle.
 */
#ifndef READ_PERFDATA_BUNDLES_H
#define READ_PERFDATA_BUNDLES_H

#include "base/memory.h"
#include "read/perfdata/courier.h"

/* In the place of an item's column. Its time is its first sample's; its address, the last's time.
 */
#define BUNDLE_COLUMN (UINT32_MAX - 1)

struct bundled {
	uint64_t time, address;
	uint64_t hash; /* of the address, the chain and the column */
	double value;
	uint32_t pid, tid, cpu;
	uint16_t column;
	uint16_t words : 15, in_kernel : 1;
	uint64_t chain[];
};

/* Zeroed, there is none. */
struct bundles {
	VECTOR(struct item) heap; /* the earliest first */
};

void bundles_add(struct bundles *bundles, const struct item *bundle);
/* The time of the second earliest, or UINT64_MAX. */
uint64_t bundles_second_time(const struct bundles *bundles);
/* Takes the samples up to that time off the earliest, which must have some. */
struct item bundles_take(struct bundles *bundles, uint64_t time);
void bundles_free(struct bundles *bundles, struct courier *courier);

static inline const struct bundled *bundled_next(const struct bundled *sample)
{
	return (const void *)(sample->chain + sample->words);
}

#endif
