#include "method/noise.h"

#include <pthread.h>

#include "base/statistics.h"

/* Neighbouring intervals are alike, so the bootstrap draws them in stretches. */
enum { MAX_STRETCHES = 24, DRAWS = 200, SEED = 1 };

struct stretch {
	double time, work, metric, roof, scored;
};

static struct stretch stretch_of(const struct event_sums *sums)
{
	return (struct stretch){ sums->time, sums->work, sums->metric, sums->scores.roof,
				 sums->scores.time };
}

static struct stretch joined(struct stretch a, struct stretch b)
{
	return (struct stretch){ a.time + b.time, a.work + b.work, a.metric + b.metric,
				 a.roof + b.roof, a.scored + b.scored };
}

static size_t cut_ranges(struct blocks blocks, uint32_t event, struct stretch *stretches)
{
	size_t wanted = MIN(MAX_STRETCHES, (size_t)ceil(pow((double)blocks.count, 2.0 / 3))),
	       count = 0;

	for (size_t i = 0; i < wanted; i++) {
		struct stretch sum = { 0 };

		for (size_t b = i * blocks.count / wanted; b < (i + 1) * blocks.count / wanted; b++)
			sum = joined(sum, stretch_of(sums_event(&blocks.at[b], event)));
		if (sum.work > 0 && sum.time > 0)
			stretches[count++] = sum;
	}
	return count;
}

/* Every event gets the same draws. */
static uint32_t chances[DRAWS * MAX_STRETCHES];

static void draw_chances(void)
{
	uint64_t seed = SEED;

	for (size_t i = 0; i < ARRAY_SIZE(chances); i++)
		chances[i] = (uint32_t)(random_next(&seed) >> 32);
}

static struct spread bootstrap(struct stretch all, const struct stretch *stretches, size_t count,
			       struct robust robust)
{
	double ceiling = robust_ceiling(robust, all.metric / all.work),
	       factor = student_95((double)count - 1);
	struct moments draws = { 0 };
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	const uint32_t *chance = chances;

	pthread_once(&once, draw_chances);
	for (int draw = 0; draw < DRAWS; draw++) {
		struct stretch sum = { 0 };

		for (size_t i = 0; i < count; i++)
			sum = joined(sum, stretches[(uint64_t)*chance++ * count >> 32]);
		moments_add(&draws, robust_ceiling(robust, sum.metric / sum.work) / ceiling,
			    sum.scored > 0 ? sum.roof / sum.scored / (all.roof / all.scored) : 1);
	}
	return (struct spread){ factor * sqrt(draws.xx / (DRAWS - 1)),
				factor * sqrt(draws.yy / (DRAWS - 1)) };
}

/* Without blocks of time, only repeats or the number of samples can tell. */
static struct spread from_variances(const struct event_sums *metric, const struct event_sums *work,
				    struct robust robust)
{
	double relative = sqrt(metric->variance / pow(metric->total, 2) +
			       work->variance / pow(work->total, 2));
	double half = relative > 0 && metric->work > 0
			      ? student_95(INFINITY) * relative *
					robust_weight(robust, metric->metric / metric->work)
			      : NAN;

	return (struct spread){ half, half };
}

struct spread noise_of(const struct selection *selection, uint32_t event, struct robust robust)
{
	const struct event_sums *sums = sums_event(selection->sums, event);
	struct stretch stretches[MAX_STRETCHES];
	size_t count = cut_ranges(selection->blocks, event, stretches);

	if (count >= 2)
		return bootstrap(stretch_of(sums), stretches, count, robust);
	return from_variances(sums, sums_event(selection->sums, selection_pmu(selection)->work),
			      robust);
}
