#include "spire/sketch.h"

void sketch_insert(struct sketch *sketch, uint64_t entry, size_t capacity)
{
	size_t place = 0;

	for (size_t count = sketch->count; count > 1; count -= count / 2)
		place += sketch->at[place + count / 2 - 1] < entry ? count / 2 : 0;
	place += sketch->count && sketch->at[place] < entry;
	if (place < sketch->count && sketch->at[place] == entry)
		return;
	if (sketch->count < capacity)
		*APPEND(*sketch) = 0;
	memmove(sketch->at + place + 1, sketch->at + place,
		(sketch->count - 1 - place) * sizeof(entry));
	sketch->at[place] = entry;
}

static double number_of(uint64_t code)
{
	uint32_t bits = (uint32_t)(code & 0xffffff) << 7;
	float single;

	memcpy(&single, &bits, sizeof(bits));
	return single;
}

struct point sketch_point(uint64_t entry)
{
	/* The inverses, modulo 2^48, of the factors in sketch_entry(). */
	entry = entry * 0x30b52c8740edULL & SKETCH_ENTRY_MASK;
	entry = (entry ^ entry >> 24) * 0x393dee219263ULL & SKETCH_ENTRY_MASK;
	entry ^= entry >> 24;
	return (struct point){ number_of(entry >> 24), number_of(entry) };
}
