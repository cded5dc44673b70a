#include "spire/kept_samples.h"

#include "base/statistics.h"

enum { MAX_KEPT = 1 << 18, MAX_HALVINGS = 63 };

/* By hash, since every other interval may well be of one kind. */
static bool is_kept(uint64_t interval, unsigned halvings)
{
	uint64_t state = interval + 1;

	return !(random_next(&state) & ((1ULL << halvings) - 1));
}

static void halve(struct kept_samples *kept)
{
	size_t count = 0;

	kept->halvings++;
	EACH (sample, *kept) {
		kept->at[count] = *sample;
		count += is_kept(sample->interval, kept->halvings);
	}
	kept->count = count;
}

static row_mask choose_rows(struct kept_samples *kept, const struct paired *paired)
{
	for (;; halve(kept)) {
		row_mask rows = 0;

		EACH_ROW (row, paired->rated)
			rows |= (row_mask)is_kept(paired->batch->row[row].interval, kept->halvings)
				<< row;
		if (kept->count + (size_t)__builtin_popcount(rows) * paired->samples.count <=
			    MAX_KEPT ||
		    kept->halvings == MAX_HALVINGS)
			return rows;
	}
}

void kept_samples_add(struct kept_samples *kept, const struct paired *paired)
{
	const struct batch_row *slices = paired->batch->row;
	row_mask chosen = choose_rows(kept, paired);

	EACH (samples, paired->samples) {
		RESERVE(*kept, kept->count + BATCH_ROWS);
		EACH_ROW (row, samples->rows & chosen)
			kept->at[kept->count++] = (struct kept_sample){
				samples->time[row],
				intensity_of(samples->work[row], samples->metric[row]),
				slices[row].interval,
				slices[row].part,
				(uint16_t)samples->event,
				(uint16_t)paired->pmu
			};
	}
}

static int compare_intervals(const void *a, const void *b)
{
	return COMPARE(((const struct kept_sample *)a)->interval,
		       ((const struct kept_sample *)b)->interval);
}

void kept_samples_sort(struct kept_samples *kept)
{
	SORT(*kept, compare_intervals);
}
