#include "method/callers.h"

#define LEAST_SHARE 0.05

void neighbour_sums_add(struct neighbour_sums *sums, struct code *code, uint32_t row,
			uint32_t location, double value)
{
	if (location == NO_NAME || code_function(code, location)->owner == OWNER_UNKNOWN)
		return;

	uint32_t number =
		keys_add(&sums->index, key_of_pair(row, code_function_number(code, location)));

	EXTEND(sums->values, (size_t)number + 1);
	sums->values.at[number] += value;
}

static void insert(struct neighbours *list, struct neighbour added)
{
	size_t place = list->count;

	list->count = MIN(list->count + 1, MAX_NEIGHBOURS);
	for (; place && list->at[place - 1].share < added.share; place--)
		if (place < MAX_NEIGHBOURS)
			list->at[place] = list->at[place - 1];
	if (place < MAX_NEIGHBOURS)
		list->at[place] = added;
}

struct neighbours *neighbour_sums_end(struct neighbour_sums *sums, const struct code *code,
				      const double *totals, size_t rows)
{
	struct neighbours *lists = xcalloc(rows, sizeof(*lists));

	for (size_t i = 0; i < sums->values.count; i++) {
		uint64_t key = sums->index.at[i];
		struct neighbour found = { code->functions.at[(uint32_t)key].name,
					   code->functions.at[(uint32_t)key].is_named,
					   sums->values.at[i] / totals[key >> 32] };

		if (found.share >= LEAST_SHARE)
			insert(&lists[key >> 32], found);
	}
	keys_free(&sums->index);
	free(sums->values.at);
	return lists;
}

uint32_t caller_of_weight(struct calls *calls, const struct weight *weight, bool is_of_caller)
{
	uint32_t frame = is_of_caller ? calls->frames.at[weight->frame].own : weight->frame,
		 location = calls_location(calls, frame);

	/* The function itself may be one that the frame pointers left out. */
	return is_of_caller && calls_own_location(calls, weight->frame) != location
		       ? location
		       : calls_caller(calls, frame);
}
