/*
 * Each block is described by its slowness and by what each
 * event costs in it, as a share of its Time. The stretch whose split explains
 * most is split, for as long as that is both beyond the noise and large enough to matter.
 */
#include "report/phases.h"

#include "base/statistics.h"
#include "profile/wall_times.h"
#include "report/parts.h"

#define LEAST_CHANGE 0.12
#define LEAST_LENGTH 0.03
#define MOSTLY_RUNNING 0.9

enum {
	MAX_PHASES = 12,
	CEILING_FEATURES = 9,
	MAX_FEATURES = CEILING_FEATURES + WALL_COUNT,
	MIN_BLOCKS = 3
};

struct series {
	size_t count, features;
	size_t *blocks; /* those that have a throughput */
	double (*sums)[MAX_FEATURES]; /* of the features of all blocks before this one */
	double noise; /* the variance of one block, summed over the features */
};

struct split {
	size_t at;
	double gain;
};

static size_t pick_ceilings(const struct workload *workload, const struct ceiling **ceilings)
{
	size_t count = 0;

	EACH (ceiling, workload_ceilings(workload)->by_value)
		if (count + 1 < CEILING_FEATURES && (*ceiling)->role == ROLE_CAUSE &&
		    !(*ceiling)->duplicate_of && !(*ceiling)->is_dead &&
		    (*ceiling)->metric->robust.many.cost > 0)
			ceilings[count++] = *ceiling;
	return count;
}

/* From the differences between neighbours, whose median a few real changes do not move. */
static double variance_of(const struct series *series)
{
	double *steps = xcalloc(series->count, sizeof(*steps)), variance = 0;

	for (size_t f = 0; f < series->features && series->count > 1; f++) {
		for (size_t i = 0; i + 1 < series->count; i++)
			steps[i] = fabs(series->sums[i + 2][f] - 2 * series->sums[i + 1][f] +
					series->sums[i][f]);
		/* The median size of the difference of two standard normal values is 0.954. */
		variance += pow(quantile(steps, series->count - 1, 0.5) / 0.954, 2);
	}
	free(steps);
	return variance;
}

/* The share of each state, or with only a task clock that of running. */
static struct series series_of_states(const struct selection *selection)
{
	struct series series = { 0, WALL_STATE_END,
				 xcalloc(selection->blocks.count + 1, sizeof(size_t)),
				 xcalloc(selection->blocks.count + 1, sizeof(*series.sums)), 0 };

	for (size_t b = 0; b < selection->blocks.count; b++) {
		const struct sums *block = &selection->blocks.at[b];
		struct wall_times times = wall_times_of(selection_recording(selection), block);
		double shares[WALL_STATE_END] = {
			times.system / (times.user + times.system) * times.columns[WALL_RUNNING] /
				block->seconds,
			isnan(times.columns[WALL_TIME]) ? times.task_clock / block->seconds : 0
		};

		if (!(block->seconds > 0))
			continue;
		for (int state = WALL_RUNNING; state < WALL_STATE_END; state++)
			shares[state] = times.columns[state] / block->seconds;
		for (size_t f = 0; f < series.features; f++)
			series.sums[series.count + 1][f] =
				series.sums[series.count][f] + fmin(fmax(shares[f], 0), 1);
		series.blocks[series.count++] = b;
	}
	series.noise = variance_of(&series);
	return series;
}

/* IPC tells the phases of a program that runs nearly all the time. */
static bool goes_by_states(const struct workload *whole)
{
	double running = workload_walltime(whole)->shares[NODE_RUNNING];

	return isnan(whole->totals.throughput) ? !isnan(running)
					       : running < MOSTLY_RUNNING && !whole->totals.pmu;
}

static struct series make_series(const struct selection *selection, const struct workload *workload)
{
	const struct ceiling *ceilings[MAX_FEATURES];
	struct series series = { 0, 1 + pick_ceilings(workload, ceilings),
				 xcalloc(selection->blocks.count + 1, sizeof(size_t)),
				 xcalloc(selection->blocks.count + 1, sizeof(*series.sums)), 0 };

	for (size_t b = 0; b < selection->blocks.count; b++) {
		const struct sums *block = &selection->blocks.at[b];

		if (!(block->work > 0))
			continue;

		const double *before = series.sums[series.count];
		double *after = series.sums[series.count + 1],
		       throughput = block->work / block->time;

		/* Logarithms and shares, so that one idle block cannot outweigh the rest. */
		after[0] = before[0] +
			   fmax(fmin(log(workload->totals.throughput / throughput), 2), -2);
		for (size_t f = 1; f < series.features; f++) {
			const struct ceiling *ceiling = ceilings[f - 1];
			const struct event_sums *event = sums_event(
				block, selection_event_number(selection, ceiling->event));
			double rate = event->work > 0 ? event->metric / event->work : ceiling->rate;

			after[f] =
				before[f] + fmax(robust_weight(ceiling->metric->robust, rate), 0);
		}
		series.blocks[series.count++] = b;
	}
	series.noise = variance_of(&series);
	return series;
}

static struct split best_split(const struct series *series, size_t from, size_t to)
{
	size_t shortest = MAX(MIN_BLOCKS, (size_t)(LEAST_LENGTH * (double)series->count));
	/* Schwarz's criterion, doubled since neighbouring blocks are not independent. */
	double least_gain = 4 * log((double)series->count) * series->noise;
	struct split best = { 0, 0 };

	for (size_t at = from + shortest; at + shortest <= to; at++) {
		double left = (double)(at - from), right = (double)(to - at), distance = 0;

		for (size_t f = 0; f < series->features; f++)
			distance += pow((series->sums[at][f] - series->sums[from][f]) / left -
						(series->sums[to][f] - series->sums[at][f]) / right,
					2);

		double gain = distance * left * right / (left + right);

		if (gain > fmax(best.gain, least_gain) && distance > LEAST_CHANGE * LEAST_CHANGE)
			best = (struct split){ at, gain };
	}
	return best;
}

/* Fills in the start of each phase, and the end of the last; returns how many there are. */
static size_t find_edges(const struct series *series, size_t *edges)
{
	size_t count = 1;

	edges[0] = 0;
	edges[1] = series->count;
	for (; count < MAX_PHASES; count++) {
		struct split best = { 0, 0 };
		size_t phase = 0;

		for (size_t i = 0; i < count; i++) {
			struct split split = best_split(series, edges[i], edges[i + 1]);

			if (split.gain > best.gain) {
				best = split;
				phase = i;
			}
		}
		if (!best.at)
			break;
		memmove(&edges[phase + 2], &edges[phase + 1], (count - phase) * sizeof(*edges));
		edges[phase + 1] = best.at;
	}
	return count;
}

static void add_phase(struct parts *phases, const struct selection *selection,
		      const struct workload *whole, struct blocks blocks, struct arena *arena)
{
	struct sums sums = blocks_sum(blocks);
	double start = phases->count ? LAST(*phases).totals.end : 0;
	struct workload *phase =
		parts_add(phases, whole,
			  &(struct selection){ selection->profile, selection->pmu, &sums, blocks,
					       selection->sums, NULL },
			  arena);

	phase->name = arena_printf(arena, "phase %zu", phases->count);
	phase->totals.start = start;
	phase->totals.end =
		start + (isnan(whole->totals.seconds) ? (double)sums.all.count : sums.seconds);
	sums_free(&sums);
}

struct parts phases_of(const struct selection *selection, const struct workload *whole,
		       struct arena *arena)
{
	struct parts phases = parts_start(selection, whole, BY_PHASE);
	size_t edges[MAX_PHASES + 1];

	if (!phases.were_asked_for && !whole->totals.timed)
		return phases;

	struct series series =
		goes_by_states(whole) ? series_of_states(selection) : make_series(selection, whole);
	size_t count = find_edges(&series, edges);

	series.blocks[series.count] = selection->blocks.count;
	for (size_t i = 0; i < count && (count > 1 || phases.were_asked_for); i++) {
		size_t from = i ? series.blocks[edges[i]] : 0, to = series.blocks[edges[i + 1]];

		add_phase(&phases, selection, whole,
			  (struct blocks){ selection->blocks.at + from, to - from }, arena);
	}
	if (phases.were_asked_for)
		parts_finish(&phases);
	free(series.blocks);
	free(series.sums);
	return phases;
}

static bool are_alike(const struct verdict *first, const struct verdict *second)
{
	const struct cause *a = first->cause, *b = second->cause;

	if (first->breakdown->standing == STANDING_OUTER ||
	    second->breakdown->standing == STANDING_OUTER)
		return !strcmp(a->node, b->node);
	if (!first->breakdown->method->tells_events_apart ||
	    !second->breakdown->method->tells_events_apart)
		return categories_agree(a->category, b->category);
	return a->event == b->event ||
	       (a->event->meaning->topic == b->event->meaning->topic && a->title);
}

bool phases_differ(const struct parts *phases)
{
	const struct verdict *last = NULL;

	EACH (phase, *phases) {
		if (phase->verdict.confidence == CONFIDENCE_LOW)
			continue;
		if (last && !are_alike(last, &phase->verdict))
			return true;
		last = &phase->verdict;
	}
	return false;
}
