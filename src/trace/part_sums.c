#include "trace/part_sums.h"

struct part_sum *part_sums_at(struct part_sums *sums, uint32_t part, uint32_t column)
{
	uint32_t number = keys_add(&sums->index, key_of_pair(part, column));

	if (number == sums->count)
		*APPEND(*sums) = (struct part_sum){ part, column, 0, 0 };
	return &sums->at[number];
}

static int compare_sums(const void *a, const void *b)
{
	const struct part_sum *first = a, *second = b;

	return first->part != second->part ? COMPARE(first->part, second->part)
					   : COMPARE(first->column, second->column);
}

static struct count count_of(struct count column, const struct part_sum *sum, bool is_sampled)
{
	column.value = sum->value;
	column.samples = is_sampled ? (uint32_t)MIN(sum->samples, UINT32_MAX) : 0;
	column.spread = is_sampled ? (float)(1 / sqrt((double)MAX(sum->samples, 1))) : NAN;
	return column;
}

int part_sums_emit(struct part_sums *sums, const struct count *columns, size_t column_count,
		   bool are_sampled, struct batcher *batcher, struct error *error)
{
	struct count *counts = xcalloc(column_count, sizeof(*counts));
	struct slice slice = { .start = NAN, .end = NAN, .counts = counts };
	int status = 0;

	SORT(*sums, compare_sums);
	for (size_t next = 0; next < sums->count && !status;) {
		slice.part = sums->at[next].part;
		slice.count = 0;
		for (uint32_t column = 0; column < column_count; column++) {
			struct part_sum none = { 0 }, *sum = &none;

			if (next < sums->count && sums->at[next].part == slice.part &&
			    sums->at[next].column == column)
				sum = &sums->at[next++];
			if (are_sampled || sum != &none)
				counts[slice.count++] = count_of(columns[column], sum, are_sampled);
		}
		status = batcher_add_part(batcher, &slice, error);
	}
	free(counts);
	return status;
}

void part_sums_free(struct part_sums *sums)
{
	free(sums->at);
	keys_free(&sums->index);
	*sums = (struct part_sums){ 0 };
}
