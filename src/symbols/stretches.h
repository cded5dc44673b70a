/*
 * A table of symbols cut wherever one begins or ends, with a number of the owner's for each
 * stretch. It is small enough to stay in the cache, which the symbols of a large program are not.
 */
#ifndef SYMBOLS_STRETCHES_H
#define SYMBOLS_STRETCHES_H

#include "symbols/table.h"

/* Zeroed, it has none. */
struct stretches {
	struct code_stretch {
		uint32_t start; /* from the base */
		uint32_t number; /* 0 until the owner sets it */
	} * at;
	uint32_t *marks; /* for every 2^shift bytes, the stretch that the first is in */
	uint64_t base, size;
	unsigned shift;
};

/* They cover up to 4 GB from the first symbol. */
void stretches_cut(struct stretches *stretches, const struct symbol_table *table);
void stretches_free(struct stretches *stretches);

/* NULL if they do not cover the address. */
static inline struct code_stretch *stretch_at(const struct stretches *stretches, uint64_t address)
{
	address -= stretches->base;
	if (address >= stretches->size)
		return NULL;

	struct code_stretch *stretch =
		&stretches->at[stretches->marks[address >> stretches->shift]];

	/* Mostly these two steps are enough, and they take no branch. */
	stretch += stretch[1].start <= address;
	stretch += stretch[1].start <= address;
	while (stretch[1].start <= address)
		stretch++;
	return stretch;
}

#endif
