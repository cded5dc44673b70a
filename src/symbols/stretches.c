#include "symbols/stretches.h"

void stretches_cut(struct stretches *stretches, const struct symbol_table *table)
{
	size_t count = 0;

	if (!table->symbols.count)
		return;
	stretches->base = table->symbols.at->start;
	stretches->at = xreallocarray(NULL, 2 * table->symbols.count, sizeof(*stretches->at));
	EACH (symbol, table->symbols) {
		uint64_t start = symbol->start - stretches->base;

		if (start > UINT32_MAX)
			break;
		stretches->at[count++] = (struct code_stretch){ (uint32_t)start, 0 };
		if (symbol->size <= UINT32_MAX - start &&
		    (symbol == &LAST(table->symbols) ||
		     symbol->size < symbol[1].start - symbol->start))
			stretches->at[count++] =
				(struct code_stretch){ (uint32_t)(start + symbol->size), 0 };
	}
	/* The last only ends the one before it. */
	stretches->size = count ? stretches->at[count - 1].start : 0;
	while (stretches->size >> stretches->shift > count)
		stretches->shift++;
	stretches->marks = xreallocarray(NULL, (stretches->size >> stretches->shift) + 1,
					 sizeof(*stretches->marks));
	for (uint64_t mark = 0, number = 0; mark << stretches->shift < stretches->size; mark++) {
		while (stretches->at[number + 1].start <= mark << stretches->shift)
			number++;
		stretches->marks[mark] = (uint32_t)number;
	}
}

void stretches_free(struct stretches *stretches)
{
	free(stretches->at);
	free(stretches->marks);
}
