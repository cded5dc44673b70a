#include "profile/profile.h"

enum { STATISTICS_BLOCKS = 128, TIMELINE_BLOCKS = 2048 };
/* A block has sums for each event, and beyond this they would take much of a report's time. */
enum { MANY_EVENTS = 256 };

void profile_init(struct profile *profile, const struct recording *recording,
		  const struct profile_options *options)
{
	*profile = (struct profile){ .recording = recording,
				     .options = *options,
				     .runs.keep = options->keep_runs };
	pairing_init(&profile->pairing, recording, options->time_work, false);
}

void profile_shed(struct profile *profile)
{
	EACH (pmu, profile->pmus) {
		grid_free(&pmu->blocks);
		grid_free(&pmu->timeline);
		EACH (part, pmu->parts)
			sums_free(part);
		free(pmu->parts.at);
		sums_free(&pmu->latest);
		*pmu = (struct pmu_profile){ .intervals = pmu->intervals };
	}
	pairing_shed(&profile->pairing);
}

void profile_free(struct profile *profile)
{
	profile_shed(profile);
	EACH (pmu, profile->pmus)
		interval_log_free(&pmu->intervals);
	free(profile->pmus.at);
	runs_free(&profile->runs);
	pairing_free(&profile->pairing);
}

static int pair(struct profile *profile, const struct batch *batch, bool of_parts,
		struct error *error)
{
	size_t blocks = profile->recording->events.count > MANY_EVENTS ? STATISTICS_BLOCKS / 2
								       : STATISTICS_BLOCKS;

	if (pairing_pair(&profile->pairing, batch, of_parts, error))
		return -1;
	while (profile->pmus.count < profile->pairing.time_work.pmus.count)
		*APPEND(profile->pmus) =
			(struct pmu_profile){ .blocks.most_blocks = blocks,
					      .timeline.most_blocks = TIMELINE_BLOCKS };
	return 0;
}

/* With no event_count, only the times are added. */
static void add_to_grid(struct grid *grid, const struct paired *paired, size_t event_count)
{
	const struct batch *batch = paired->batch;

	grid_reach(grid, batch->row[batch->rows - 1].interval);
	for (uint32_t from = 0, to = 0; from < batch->rows; from = to) {
		struct sums *block = grid_block(grid, batch->row[from].interval);

		while (to < batch->rows && grid_block(grid, batch->row[to].interval) == block)
			to++;
		if (event_count)
			sums_add(block, paired, (struct row_range){ from, to }, event_count);
		else
			sums_add_times(block, paired, rows_between(from, to));
	}
}

static void add_to_parts(struct pmu_profile *pmu, const struct paired *paired, size_t event_count)
{
	EACH_ROW (row, paired->rows) {
		uint32_t part = paired->batch->row[row].part;

		if (part == NO_PART)
			continue;
		EXTEND(pmu->parts, part + 1);
		sums_add(&pmu->parts.at[part], paired, (struct row_range){ row, row + 1 },
			 event_count);
	}
}

static int add_to_intervals(struct pmu_profile *pmu, const struct paired *paired,
			    size_t event_count, struct error *error)
{
	const struct batch_row *rows = paired->batch->row;

	if (interval_log_close(&pmu->intervals, rows->interval, error))
		return -1;
	EACH_ROW (row, paired->rows)
		sums_add(interval_log_sums(&pmu->intervals, rows[row].interval), paired,
			 (struct row_range){ row, row + 1 }, event_count);
	return 0;
}

int profile_add(struct profile *profile, const struct batch *batch, struct error *error)
{
	size_t events = profile->recording->events.count;

	if (pair(profile, batch, false, error))
		return -1;
	profile->run_count = MAX(profile->run_count, batch->run + 1);
	profile->timed |= batch->timed;
	runs_add(&profile->runs, &profile->pairing);
	EACH (pmu, profile->pmus) {
		const struct paired *paired = &profile->pairing.paired[pmu - profile->pmus.at];

		if (!paired->rows)
			continue;
		add_to_grid(&pmu->blocks, paired, events);
		add_to_grid(&pmu->timeline, paired, 0);
		add_to_parts(pmu, paired, events);
		if (profile->options.keep_intervals && add_to_intervals(pmu, paired, events, error))
			return -1;
		if (profile->options.keep_latest)
			sums_add(&pmu->latest, paired,
				 (struct row_range){ 0, (uint32_t)batch->rows }, events);
	}
	return 0;
}

int profile_add_parts(struct profile *profile, const struct batch *batch, struct error *error)
{
	if (pair(profile, batch, true, error))
		return -1;
	for (size_t pmu = 0; pmu < profile->pmus.count; pmu++)
		add_to_parts(&profile->pmus.at[pmu], &profile->pairing.paired[pmu],
			     profile->recording->events.count);
	return 0;
}

int profile_close(struct profile *profile, struct error *error)
{
	EACH (pmu, profile->pmus)
		if (interval_log_close(&pmu->intervals, UINT64_MAX, error))
			return -1;
	return 0;
}

size_t profile_places(struct profile *profile, struct slice_place place,
		      struct sums *sums[MAX_PLACES])
{
	struct pmu_profile *pmu = &profile->pmus.at[place.pmu];
	size_t count = 0;

	sums[count++] = grid_block(&pmu->blocks, place.interval);
	if (place.part != NO_PART)
		sums[count++] = &pmu->parts.at[place.part];
	if (pmu->intervals.open.count)
		sums[count++] = interval_log_sums(&pmu->intervals, place.interval);
	if (profile->options.keep_latest)
		sums[count++] = &pmu->latest;
	return count;
}

void profile_forget_latest(struct profile *profile)
{
	EACH (pmu, profile->pmus)
		sums_free(&pmu->latest);
}
