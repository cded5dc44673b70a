/*
 * The profile of one command: its counts, summed by PMU, by block of time and by part. It knows
 * no model, and its memory does not grow with the length of a run.
 */
#ifndef PROFILE_PROFILE_H
#define PROFILE_PROFILE_H

#include "profile/grid.h"
#include "profile/interval_log.h"
#include "profile/runs.h"

/* The sums that one slice is in. */
enum { MAX_PLACES = 4 };

struct profile_options {
	struct base_names time_work;
	bool keep_intervals; /* the sums of each */
	bool keep_runs; /* the totals of each, for a comparison */
	bool keep_latest;
};

struct pmu_profile {
	struct grid blocks; /* all statistics over time rest on these */
	struct grid timeline; /* finer, to be drawn, and without the events */
	struct interval_log intervals;
	VECTOR(struct sums) parts; /* by the recording's numbers */
	struct sums latest; /* since profile_forget_latest() */
};

struct profile {
	const struct recording *recording;
	struct profile_options options;
	struct pairing pairing;
	VECTOR(struct pmu_profile) pmus;
	struct runs runs;
	uint32_t run_count;
	bool timed;
};

/* Where a slice of the whole belongs. */
struct slice_place {
	uint64_t interval;
	uint32_t part, pmu;
};

void profile_init(struct profile *profile, const struct recording *recording,
		  const struct profile_options *options);
/* Once its workloads are made: frees all but the choice of Time and Work, the runs and the
 * intervals. */
void profile_shed(struct profile *profile);
void profile_free(struct profile *profile);
/* Leaves the batch's samples in .pairing, for whatever else wants them. */
int profile_add(struct profile *profile, const struct batch *batch, struct error *error);
/* For what a sink's take_parts() gets. */
int profile_add_parts(struct profile *profile, const struct batch *batch, struct error *error);
/* Once no batch is to follow. */
int profile_close(struct profile *profile, struct error *error);
/* Finds the sums that a slice was added to, but for a closed interval's. Returns how many. */
size_t profile_places(struct profile *profile, struct slice_place place,
		      struct sums *sums[MAX_PLACES]);
void profile_forget_latest(struct profile *profile);

#endif
