/* The slice: what was counted over one stretch of execution, as a reader finds it. */
#ifndef COUNTS_SLICE_H
#define COUNTS_SLICE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_PART UINT32_MAX
#define NO_EVENT UINT32_MAX

struct count {
	double value; /* scaled up to the whole slice; NaN if it was not counted */
	double seconds; /* how long it had a counter; NaN if unknown */
	float running; /* the same as a share of the slice, 0 to 1 */
	float spread; /* relative standard error over repeated runs; NaN if unknown */
	uint32_t samples; /* how many of perf record's it is the sum of */
	uint32_t event; /* its number in the recording */
	uint32_t group; /* counts of one group are adjacent, and cover the very same cycles */
	bool unsupported; /* why it was not counted */
	bool is_share; /* of an event that stands for a top-down node */
};

/* What perf stat says of a whole run, beside its counts. What it does not say is NaN. */
struct footer {
	double elapsed, user, system; /* in seconds */
	double spread; /* of elapsed, as in struct count */
	double slack; /* the share by which a rounded divisor may have put elapsed off */
	double repeats; /* how many runs the figures are the mean of */
};

#define EMPTY_FOOTER ((struct footer){ NAN, NAN, NAN, NAN, 0, NAN })

struct slice {
	double start, end; /* seconds since the run began; NaN if unknown */
	uint64_t interval; /* from 0, through all runs; slices of one interval differ in scope */
	uint32_t run;
	uint32_t command; /* 1 more than its number in the recording; 0 if there is none */
	const struct footer *footer; /* NULL but in the last interval of some runs */
	uint32_t part; /* the scope that the reader was asked for, as a number in the recording */
	bool timed; /* an interval, not a whole run */
	bool edge; /* the first or last interval of its run */
	bool more_follow; /* the next slice is of the same interval */
	bool torn; /* other output broke one of its rows, so the rest may be wrong too */

	const struct count *counts;
	size_t count;
};

#endif
