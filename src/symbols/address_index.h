/*
 * A module's addresses, cut into ranges wherever a symbol begins or ends, with a number of the
 * owner's for each range. It is small enough to stay in the cache, which the symbols of a large
 * program are not.
 */
#ifndef SYMBOLS_ADDRESS_INDEX_H
#define SYMBOLS_ADDRESS_INDEX_H

#include "symbols/table.h"

/* Zeroed, it has no ranges. */
struct address_index {
	struct address_range {
		uint32_t start; /* from the base */
		uint32_t number; /* 0 until the owner sets it */
	} * at;
	uint32_t *marks; /* for every 2^shift bytes, the range of the first byte */
	uint64_t base, size;
	unsigned shift;
};

/* The ranges cover up to 4 GB from the first symbol. */
void address_index_cut(struct address_index *index, const struct symbol_table *table);
void address_index_free(struct address_index *index);

/* NULL if no range has the address. */
static inline struct address_range *address_index_find(const struct address_index *index,
						       uint64_t address)
{
	address -= index->base;
	if (address >= index->size)
		return NULL;

	struct address_range *range = &index->at[index->marks[address >> index->shift]];

	/* Mostly these two steps are enough, and they take no branch. */
	range += range[1].start <= address;
	range += range[1].start <= address;
	while (range[1].start <= address)
		range++;
	return range;
}

#endif
