/* What the addresses tell that samples have caught an instruction at. */
#ifndef METHOD_STALLS_ADDRESSES_H
#define METHOD_STALLS_ADDRESSES_H

#include "trace/spots.h"

struct access {
	uint64_t address;
	const struct spot *spot;
	bool is_written; /* that line, by the same loop */
};

/* Its owner frees .at. */
struct accesses {
	struct access *at;
	size_t count, room;
};

struct footprint {
	double least, bytes; /* the size that is fairly sure, and the likeliest */
	double share; /* of the accesses, which roam that much; the others keep to a few lines */
	bool is_in_order; /* they mostly rise, or mostly fall, as a prefetcher likes it */
};

/* They are in order of time, and are left in another. */
struct footprint footprint_of(struct accesses accesses);
/* Keeps those whose cache line is written, and passes between CPUs. They are then in the order of
 * their spots. */
void accesses_keep_shared(struct accesses *accesses);
/* Of those that were kept. */
bool accesses_have(const struct accesses *shared, const struct spot *spot);

#endif
