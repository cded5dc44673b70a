#include "symbols/address_index.h"

void address_index_cut(struct address_index *index, const struct symbol_table *table)
{
	size_t count = 0;

	if (!table->symbols.count)
		return;
	index->base = table->symbols.at->start;
	index->at = xreallocarray(NULL, 2 * table->symbols.count, sizeof(*index->at));
	EACH (symbol, table->symbols) {
		uint64_t start = symbol->start - index->base;

		if (start > UINT32_MAX)
			break;
		index->at[count++] = (struct address_range){ (uint32_t)start, 0 };
		if (symbol->size <= UINT32_MAX - start &&
		    (symbol == &LAST(table->symbols) ||
		     symbol->size < symbol[1].start - symbol->start))
			index->at[count++] =
				(struct address_range){ (uint32_t)(start + symbol->size), 0 };
	}
	/* The last range only marks the end of the one before it. */
	index->size = count ? index->at[count - 1].start : 0;
	while (index->size >> index->shift > count)
		index->shift++;
	index->marks = xreallocarray(NULL, (size_t)(index->size >> index->shift) + 1,
				     sizeof(*index->marks));
	for (uint64_t mark = 0, number = 0; mark << index->shift < index->size; mark++) {
		while (index->at[number + 1].start <= mark << index->shift)
			number++;
		index->marks[mark] = (uint32_t)number;
	}
}

void address_index_free(struct address_index *index)
{
	free(index->at);
	free(index->marks);
}
