#include "profile/selection.h"

static bool has_counts(const struct sums *sums)
{
	EACH (event, sums->events)
		if (event->rows)
			return true;
	return false;
}

static bool is_all_idle(const struct profile *profile, const struct sums *sums)
{
	bool supported = false;

	EACH (event, sums->events)
		supported |= event->not_counted > 0;
	return supported && profile->timed && sums->valid.count && !sums->busy.count;
}

/* On a hybrid CPU, the first sums are of the events that belong to no kind of core. */
static bool has_no_pmu(const struct sums *sums, size_t count)
{
	for (size_t other = 1; other < count; other++)
		if (!sums[0].rated.count && sums[other].all.count)
			return true;
	return false;
}

/*
 * How much a kind of core ran: by its Time, or else by its samples, or else by the share of the
 * run for which perf had its events on a counter.
 */
static double use_of(const struct sums *sums, bool has_time)
{
	double use = 0;

	if (has_time)
		return sums->own_time;
	EACH (event, sums->events)
		if (event->valid_rows)
			use = fmax(use, event->perf_samples ? (double)event->perf_samples
							    : event->running / event->valid_rows);
	return use;
}

static uint32_t busiest_pmu(const struct sums *sums, uint32_t first, size_t count, bool has_time)
{
	uint32_t busiest = first;

	for (uint32_t pmu = first; pmu < count; pmu++)
		if (use_of(&sums[pmu], has_time) > use_of(&sums[busiest], has_time) ||
		    (!has_counts(&sums[busiest]) && has_counts(&sums[pmu])))
			busiest = pmu;
	return busiest;
}

static void adopt_events(struct sums *into, const struct sums *from)
{
	EXTEND(into->events, from->events.count);
	for (size_t i = 0; i < from->events.count; i++)
		if (!into->events.at[i].rows && !into->events.at[i].not_counted &&
		    !into->events.at[i].not_supported)
			into->events.at[i] = from->events.at[i];
}

size_t profile_sum_pmus(const struct profile *profile, struct pmu_sums pmus[MAX_PMUS])
{
	struct sums sums[MAX_PMUS] = { 0 };

	for (size_t pmu = 0; pmu < profile->pmus.count; pmu++)
		sums[pmu] = blocks_sum(grid_blocks(&profile->pmus.at[pmu].blocks));
	return profile_rank_pmus(profile, sums, pmus);
}

size_t profile_rank_pmus(const struct profile *profile, struct sums sums[MAX_PMUS],
			 struct pmu_sums pmus[MAX_PMUS])
{
	size_t all = profile->pmus.count, count = 0;
	uint32_t first = has_no_pmu(sums, all);
	double uses[MAX_PMUS] = { 0 }, all_use = 0;
	bool counted = false, has_time = false;

	for (size_t pmu = 0; pmu < all; pmu++) {
		counted |= has_counts(&sums[pmu]) || is_all_idle(profile, &sums[pmu]);
		has_time |= pmu >= first && sums[pmu].own_time > 0;
	}
	for (size_t pmu = first; pmu < all; pmu++)
		all_use += uses[pmu] = use_of(&sums[pmu], has_time);

	/* Under -a, each kind's counters run all the time, which says nothing of its use. */
	bool has_shares = all_use > 0 &&
			  (has_time || recording_is_sampled(profile->recording) || all_use < 1.05);
	uint32_t busiest = busiest_pmu(sums, first, all, has_time);

	/* Those events are listed with the kind of core that ran most. */
	if (first)
		adopt_events(&sums[busiest], &sums[0]);
	for (uint32_t turn = 0; turn <= all && counted; turn++) {
		uint32_t pmu = turn ? turn - 1 : busiest;
		bool has_share = profile->pairing.time_work.pmus.at[pmu].name && has_shares;

		if (pmu < first || !sums[pmu].all.count)
			continue;
		pmus[count++] =
			(struct pmu_sums){ pmu, sums[pmu], has_share ? uses[pmu] / all_use : NAN };
		sums[pmu] = (struct sums){ 0 };
	}
	for (size_t pmu = 0; pmu < all; pmu++)
		sums_free(&sums[pmu]);
	return count;
}

double selection_share_read(const struct selection *selection, const struct sums *sums,
			    uint32_t event)
{
	double counted = sums_event(sums, event)->counted_time;

	return selection_recording(selection)->counting == COUNTED_AT_SAMPLES && counted > 0
		       ? fmin(counted / sums->time, 1)
		       : 1;
}
