/* What a method explains: one PMU's share of a profile, or a part of that. It owns nothing. */
#ifndef PROFILE_SELECTION_H
#define PROFILE_SELECTION_H

#include "profile/profile.h"

/* A sum of fewer periods than this is uncertain by more than a fifth. */
enum { FEW_PERF_SAMPLES = 20 };

struct selection {
	const struct profile *profile;
	uint32_t pmu;
	const struct sums *sums;
	struct blocks blocks; /* the same counts over time; none for a part such as a function */
	const struct sums *whole; /* NULL unless this is a part */
	const struct sums *core; /* of a CPU, where top-down needs its whole core; or NULL */
};

/* A PMU that has something to report. */
struct pmu_sums {
	uint32_t pmu;
	struct sums sums;
	double share; /* of the Time of all kinds of core; NaN if there is only one kind */
};

/*
 * Sums each PMU's blocks, and returns how many there are: the busiest first, and none if nothing
 * was counted. The caller frees each one's sums.
 */
size_t profile_sum_pmus(const struct profile *profile, struct pmu_sums pmus[MAX_PMUS]);
/* The same for sums of the caller's, one for each PMU, which it leaves empty. */
size_t profile_rank_pmus(const struct profile *profile, struct sums sums[MAX_PMUS],
			 struct pmu_sums pmus[MAX_PMUS]);

static inline const struct recording *selection_recording(const struct selection *selection)
{
	return selection->profile->recording;
}

static inline const struct pmu *selection_pmu(const struct selection *selection)
{
	return &selection->profile->pairing.time_work.pmus.at[selection->pmu];
}

static inline uint32_t selection_event_number(const struct selection *selection,
					      const struct event *event)
{
	return (uint32_t)(event - selection_recording(selection)->events.at);
}

/* Whether it is a part of a sampled run, with too few samples of the event to go by. */
static inline bool selection_is_thin(const struct selection *selection, uint32_t event)
{
	return recording_is_sampled(selection_recording(selection)) && selection->whole &&
	       sums_event(selection->sums, event)->perf_samples < FEW_PERF_SAMPLES;
}

/* A group read holds one group, and perf does not scale it. The share of the Time that has the
 * event. */
double selection_share_read(const struct selection *selection, const struct sums *sums,
			    uint32_t event);

#endif
