/*
 * Where a run's behaviour changes. Each block is described by its slowness and by what each
 * event costs in it, as a share of its Time. The stretch whose split explains
 * most is split, for as long as that is both beyond the noise and large enough to matter.
 */
#include "analysis/subject.h"
#include "base/statistics.h"

#define LEAST_CHANGE 0.12
#define LEAST_LENGTH 0.03

enum { MAX_PHASES = 12, MAX_FEATURES = 9, MIN_BLOCKS = 3 };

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

static size_t pick_limits(const struct workload *workload, const struct limit **limits)
{
	size_t count = 0;

	EACH (limit, workload->by_ceiling)
		if (count + 1 < MAX_FEATURES && (*limit)->role == ROLE_CAUSE &&
		    !(*limit)->same_as && (*limit)->metric->robust.many.cost > 0)
			limits[count++] = *limit;
	return count;
}

/* From the differences between neighbours, whose median a few real changes do not move. */
static double noise_of(const struct series *series)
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

static struct series make_series(const struct subject *subject, const struct workload *workload)
{
	const struct limit *limits[MAX_FEATURES];
	struct series series = { 0, 1 + pick_limits(workload, limits),
				 xcalloc(subject->blocks.count + 1, sizeof(size_t)),
				 xcalloc(subject->blocks.count + 1, sizeof(*series.sums)), 0 };

	for (size_t b = 0; b < subject->blocks.count; b++) {
		const struct tally *block = &subject->blocks.at[b];

		if (!(block->work > 0))
			continue;

		const double *before = series.sums[series.count];
		double *after = series.sums[series.count + 1],
		       throughput = block->work / block->time;

		/* Logarithms and shares, so that one idle block cannot outweigh the rest. */
		after[0] = before[0] + fmax(fmin(log(workload->throughput / throughput), 2), -2);
		for (size_t f = 1; f < series.features; f++) {
			const struct limit *limit = limits[f - 1];
			const struct event_tally *event =
				tally_event(block, event_number(subject, limit->event));
			double rate = event->work > 0 ? event->metric / event->work : limit->rate;

			after[f] = before[f] + fmax(robust_weight(limit->metric->robust, rate), 0);
		}
		series.blocks[series.count++] = b;
	}
	series.noise = noise_of(&series);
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

static void add_phase(const struct subject *subject, struct workload *workload, size_t from,
		      size_t to, double *clock)
{
	struct blocks blocks = { subject->blocks.at + from, to - from };
	struct tally sum = blocks_sum(blocks);
	bool as_parts = subject->study->options->read.by == BY_PHASE;
	const char *name = arena_printf(subject->arena, "phase %zu",
					workload->parts.count + workload->phases.count + 1);
	struct workload phase = describe_part(
		subject, workload, &(struct subject){ .tally = &sum, .blocks = blocks }, name);

	/* On the scale of struct moment. */
	phase.start = *clock;
	phase.end = *clock += isnan(workload->seconds) ? (double)sum.intervals : sum.seconds;
	if (as_parts)
		*APPEND(workload->parts) = phase;
	else
		*APPEND(workload->phases) = phase;
	tally_free(&sum);
}

static bool verdicts_differ(const struct workload *workload)
{
	const struct limit *first = NULL;

	EACH (phase, workload->phases) {
		if (!phase->verdict)
			continue;
		if (first && first->event != phase->verdict->event &&
		    (first->event->class != phase->verdict->event->class ||
		     !first->event->class->what))
			return true;
		first = phase->verdict;
	}
	return false;
}

void describe_phases(const struct subject *subject, struct workload *workload)
{
	const struct analysis_options *options = subject->study->options;
	size_t edges[MAX_PHASES + 1];
	double clock = 0;

	if (options->read.by != BY_PHASE && (options->topdown_only || !workload->timed))
		return;

	struct series series = make_series(subject, workload);
	size_t count = find_edges(&series, edges);

	series.blocks[series.count] = subject->blocks.count;
	for (size_t i = 0; i < count && (count > 1 || options->read.by == BY_PHASE); i++)
		add_phase(subject, workload, i ? series.blocks[edges[i]] : 0,
			  series.blocks[edges[i + 1]], &clock);
	workload->phases_differ = verdicts_differ(workload);
	free(series.blocks);
	free(series.sums);
}
