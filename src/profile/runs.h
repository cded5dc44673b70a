/*
 * The totals of each run of a recording, for telling how much runs vary. A count that misses some
 * intervals is filled in at its mean rate. Zeroed, it has seen none.
 */
#ifndef PROFILE_RUNS_H
#define PROFILE_RUNS_H

#include "profile/pairing.h"

struct run_total {
	double value; /* NaN if it was never counted. Of a kind of core: only what ran there */
	double low, high; /* the same, with what is missing at its lowest and highest rate */
	double running; /* the mean share of the time in which it had a counter */
	double variance; /* of value, as perf stat -r tells it */
	double metric, work; /* over its SPIRE samples */
	bool is_repeated; /* perf printed a variance, if only one of 0 */
};

struct run {
	struct footer times; /* from the footer, the events that measure time, or the time stamps */
	VECTOR(struct run_total) totals; /* by the recording's numbers */
};

struct runs {
	VECTOR(struct run) ended; /* kept only if .keep is set */
	bool keep;
	struct footer times; /* summed over all runs */

	/* The run in hand. */
	bool open;
	uint32_t number, count;
	uint64_t next_interval, batches;
	bool in_scopes; /* its intervals have a slice for each CPU, thread or the like */
	double seconds;
	struct footer footer;
	VECTOR(struct run_sum) sums;
};

/* Takes the batch that was paired last. */
void runs_add(struct runs *runs, const struct pairing *pairing);
/* Ends the run in hand. */
void runs_end(struct runs *runs, const struct recording *recording);
void runs_free(struct runs *runs);
/* Makes one run of two that followed each other. */
void run_add(struct run *into, const struct run *from);

#endif
