#include "spire/sketch.h"

#define ENTRY_MASK ((1ULL << 48) - 1)

static uint64_t code_of(double value)
{
	float single = (float)value;
	uint32_t bits;

	memcpy(&bits, &single, sizeof(bits));
	return bits >> 7 & 0xffffff;
}

static uint64_t entry_of(struct point point)
{
	uint64_t entry = code_of(point.intensity) << 24 | code_of(point.throughput);

	entry = (entry ^ entry >> 24) * 0x9e3779b97f4bULL & ENTRY_MASK;
	return (entry ^ entry >> 24) * 0xbf58476d1ce5ULL & ENTRY_MASK;
}

/* Hashes spread evenly, so dealing them into bins leaves little for an insertion sort to do. */
static void sort_entries(uint64_t *entries, size_t count, uint64_t largest)
{
	int bits = 64 - __builtin_clzll(count | 1) + 1,
	    shift = MAX(64 - __builtin_clzll(largest | 1) - bits, 0);
	uint32_t *starts = xcalloc(((size_t)1 << bits) + 1, sizeof(*starts));
	uint64_t *dealt = xreallocarray(NULL, count, sizeof(*dealt));

	for (size_t i = 0; i < count; i++)
		starts[(entries[i] >> shift) + 1]++;
	for (size_t bin = 0, sum = 0; bin < (size_t)1 << bits; bin++)
		starts[bin] = (uint32_t)(sum += starts[bin]);
	for (size_t i = 0; i < count; i++)
		dealt[starts[entries[i] >> shift]++] = entries[i];
	for (size_t i = 0; i < count; i++) {
		size_t to = i;

		/* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): all were
		 * dealt */
		for (; to && entries[to - 1] > dealt[i]; to--)
			entries[to] = entries[to - 1];
		entries[to] = dealt[i]; /* NOLINT(clang-analyzer-core.uninitialized.Assign) */
	}
	free(starts);
	free(dealt);
}

/*
 * Drops most of what a sort would, for far less. Entries in different bins are different, so none
 * is wanted beyond the bin by which as many are filled as it has capacity.
 */
static void thin_out(struct sketch *sketch)
{
	enum { BIN_BITS = 12, WORDS = (1 << BIN_BITS) / 64 };
	uint64_t limit = sketch->limit ? sketch->limit : ENTRY_MASK + 1;
	int shift = MAX(64 - __builtin_clzll((limit - 1) | 1) - BIN_BITS, 0);
	uint64_t filled[WORDS] = { 0 };
	size_t words = 0, kept = 0;

	EACH (entry, *sketch)
		filled[(*entry >> shift) / 64] |= 1ULL << (*entry >> shift) % 64;
	for (size_t found = 0; found < sketch->capacity; words++) {
		if (words == WORDS)
			return;
		found += (unsigned)__builtin_popcountll(filled[words]);
	}
	limit = sketch->limit = MIN(limit, (uint64_t)words * 64 << shift);
	for (size_t i = 0, count = sketch->count; i < count; i++)
		kept += (sketch->at[kept] = sketch->at[i]) < limit;
	sketch->count = kept;
}

void sketch_settle(struct sketch *sketch)
{
	size_t kept = 0;

	if (!sketch->capacity)
		return;
	if (sketch->count > sketch->capacity)
		thin_out(sketch);
	sort_entries(sketch->at, sketch->count, sketch->limit ? sketch->limit : ENTRY_MASK);
	for (size_t i = 0; i < sketch->count && kept < sketch->capacity; i++)
		if (!kept || sketch->at[i] != sketch->at[kept - 1])
			sketch->at[kept++] = sketch->at[i];
	sketch->count = kept;
	if (kept == sketch->capacity)
		sketch->limit = LAST(*sketch) + 1;
	sketch->capacity = 0;
}

void sketch_add(struct sketch *sketch, const struct point *points, size_t count, size_t capacity)
{
	uint64_t limit = sketch->limit ? sketch->limit : UINT64_MAX;
	size_t end = sketch->count;

	RESERVE(*sketch, end + count);
	for (size_t i = 0; i < count; i++) {
		uint64_t entry = sketch->at[end] = entry_of(points[i]);

		end += entry < limit;
	}
	sketch->count = end;
	sketch->capacity = capacity;
	if (end < 2 * capacity)
		return;
	thin_out(sketch);
	if (sketch->count > capacity + capacity / 2)
		sketch_settle(sketch);
}

void sketch_merge(struct sketch *into, const struct sketch *from, size_t capacity)
{
	EACH (entry, *from)
		*APPEND(*into) = *entry;
	into->limit = 0;
	into->capacity = capacity;
	sketch_settle(into);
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
	/* The inverses, modulo 2^48, of the factors in entry_of(). */
	entry = entry * 0x30b52c8740edULL & ENTRY_MASK;
	entry = (entry ^ entry >> 24) * 0x393dee219263ULL & ENTRY_MASK;
	entry ^= entry >> 24;
	return (struct point){ number_of(entry >> 24), number_of(entry) };
}
