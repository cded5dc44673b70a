/*
 * Follows the metrics below and beside the counts. A top-down share does not say which kind of core
 * it is of, nor for how long its events were counted: the rows around it do.
 */
#ifndef READ_STAT_SHARES_H
#define READ_STAT_SHARES_H

#include "read/stat/interval.h"

/* Zeroed at the start of a run. */
struct shares {
	char pmu[MAX_PMU_BYTES];
	bool headed; /* the run has groups with headings, whose events are hidden */
	size_t stanza; /* the first row of the event whose metrics are being printed */
	float running; /* of that event, in CSV and JSON */
	double run_ns;
	size_t derived; /* the number of rows, if the last is of misses derived from a rate */
	uint64_t place; /* a hash of that of toplev's last row */
};

/* Where perf prints the misses after all, they take the place of those that follow from a rate. */
void shares_before_count(struct shares *shares, struct interval *interval, const struct row *row);
/* For a count that has just been added to the interval. */
int shares_after_count(struct shares *shares, struct interval *interval, const struct row *row,
		       struct error *error);
int shares_take(struct shares *shares, struct interval *interval, const struct row *row,
		struct error *error);
/* The same for a count whose row has no share. */
void shares_follow(struct shares *shares, const struct interval *interval, float running,
		   double run_ns);

#endif
