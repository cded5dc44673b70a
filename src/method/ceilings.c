#include "method/ceilings.h"

#include "base/statistics.h"
#include "base/threads.h"
#include "method/noise.h"

/* Rounding, and the 16 bits that a sketch keeps of a number, must not refute a ceiling. */
#define REFUTATION_SLACK 0.999
/* Events that account for less than this share of a ceiling's Time are no explanation. */
#define LEAST_WEIGHT 0.08
#define MOST_OVER_USUAL 2
#define MOST_CYCLES_A_MICROSECOND 5000
#define DUPLICATE_CORRELATION 0.95
#define SELF_FIT_CORRELATION 0.6
/* Training tells an event's cost only if its rate varied by this factor. */
#define LEAST_TRAINED_RANGE 2

enum { DUPLICATE_BLOCKS = 8, MAX_COMPARED_CAUSES = 16 };

/* A raw code may be a clock too: it then ticks far more evenly than the work gets done. */
static enum role role_of(const struct event *event, const struct moments *ticks_and_work)
{
	const struct moments *m = ticks_and_work;

	if (event->meaning->role != ROLE_CAUSE || event_category(event) || m->count < 3 ||
	    !(m->x > 0 && m->y > 0))
		return event->meaning->role;

	double tick_spread = sqrt(m->xx / m->count) / m->x,
	       work_spread = sqrt(m->yy / m->count) / m->y;

	return m->x > 0.01 && tick_spread < 0.01 && work_spread > 5 * tick_spread ? ROLE_CLOCK
										  : ROLE_CAUSE;
}

static void follow_blocks(struct blocks blocks, uint32_t event, struct ceiling *ceiling)
{
	struct moments slowing = { 0 }, ticks = { 0 };

	for (size_t i = 0; i < blocks.count; i++) {
		const struct event_sums *block = sums_event(&blocks.at[i], event);

		if (!(block->work > 0 && block->time > 0))
			continue;
		moments_add(&slowing, block->metric / block->work, block->time / block->work);
		moments_add(&ticks, block->metric / block->time, block->work / block->time);
	}
	ceiling->correlation = moments_correlation(&slowing);
	ceiling->role = role_of(ceiling->event, &ticks);
}

/* A point for each block and, where those hide single samples, the extremes. */
static struct points points_of(const struct selection *selection, uint32_t event,
			       const struct extremes *extremes, struct point *room)
{
	struct points points = { .at = room };

	for (size_t i = 0; i < selection->blocks.count; i++) {
		const struct event_sums *block = sums_event(&selection->blocks.at[i], event);

		if (block->work > 0 && block->time > 0)
			points.at[points.count++] = point_of(
				&(struct sample){ block->time, block->work, block->metric });
	}
	if (sums_event(selection->sums, event)->samples > points.count) {
		memcpy(points.at + points.count, extremes->at, sizeof(extremes->at));
		points.count += ARRAY_SIZE(extremes->at);
	}
	return points;
}

/* The run's noise together with the model's error on new workloads; one of them may be unknown. */
static void set_range(double value, double noise, double error, double *low, double *high)
{
	double half = isnan(noise) && isnan(error) ? NAN : hypot(fmax(noise, 0), fmax(error, 0));

	*low = value * exp(-half);
	*high = value * exp(half);
}

static void set_ranges(struct ceiling *ceiling, struct spread spread, const struct model *model)
{
	double factor = student_95((double)model->sketched.count);

	ceiling->noise = ceiling->is_published ? spread.estimate : spread.ceiling;
	set_range(ceiling->value, ceiling->noise, factor * model->error.ceiling, &ceiling->low,
		  &ceiling->high);
	set_range(ceiling->estimate, spread.estimate, factor * model->error.published,
		  &ceiling->estimate_low, &ceiling->estimate_high);
}

/* A trained model may know of a higher cost than the usual one. A correlation is no proof. */
static bool is_too_rare(const struct event *event, const struct event_sums *sums,
			const struct method_inputs *inputs)
{
	const struct event_cost *cost = event->cost_bound;

	if (!cost || !inputs->totals->is_ipc)
		return false;

	double each = estimator_is_self_fit(inputs->estimator)
			      ? fmin(MOST_OVER_USUAL * cost->each.usual, cost->each.high)
			      : cost->each.high;

	if (charges[cost->charge].category == CATEGORY_SYSTEM)
		each *= MOST_CYCLES_A_MICROSECOND;
	return each * sums->metric < LEAST_WEIGHT * sums->time;
}

/* Level beyond its peak, as having fewer of an event slows nothing down. */
static double published_at(const struct roofline *roofline, double rate)
{
	return roofline_at(roofline, fmin(1 / rate, roofline->peak));
}

/*
 * A single lucky sample can make the published roofline steep for any event. So from the estimate,
 * the ceiling moves only as far as both rooflines do.
 */
double ceiling_at(const struct ceiling *ceiling, double rate)
{
	const struct metric *metric = ceiling->metric;

	if (!ceiling->is_published)
		return robust_ceiling(metric->robust, rate);

	double robust = robust_ceiling(metric->robust, rate) /
			robust_ceiling(metric->robust, ceiling->rate);
	double published = published_at(&metric->roofline, rate) /
			   published_at(&metric->roofline, ceiling->rate);

	return ceiling->estimate *
	       (rate < ceiling->rate ? fmin(robust, published) : fmax(robust, published));
}

static struct ceiling ceiling_of(const struct selection *selection, uint32_t event,
				 const struct method_inputs *inputs)
{
	const struct metric *metric = inputs->estimator->metrics.at[event];
	const struct event_sums *sums = sums_event(selection->sums, event);
	/* A part that came as one slice, or a live self-fit, is scored by its totals. */
	struct scores scores =
		sums->scores.time > 0
			? sums->scores
			: score_sample(metric, sums->time, intensity_of(sums->work, sums->metric));
	double rate = sums->work > 0 ? sums->metric / sums->work : NAN;
	bool is_trained = !estimator_is_self_fit(inputs->estimator);
	struct ceiling ceiling = {
		.event = &selection_recording(selection)->events.at[event],
		.metric = metric,
		.samples = sums->samples,
		.estimate = scores.roof / scores.time,
		.left = scores.left / scores.time,
		.throughput = sums->work / sums->time,
		.rate = rate,
		.outside = scores.outside / scores.time,
		.is_published = inputs->estimator->model->error.published_wins && isfinite(rate) &&
				published_at(&metric->roofline, rate) > 0,
		.is_dead = sums_event(selection->whole ? selection->whole : selection->sums, event)
				   ->total == 0,
	};

	ceiling.is_too_rare = is_too_rare(ceiling.event, sums, inputs);
	ceiling.value = ceiling_at(&ceiling, rate);
	ceiling.weight = 1 - ceiling.value / ceiling_at(&ceiling, 0);
	ceiling.refuted = is_trained && fmin(ceiling.value, ceiling.estimate) <
						REFUTATION_SLACK * ceiling.throughput;
	ceiling.cost_is_known =
		is_trained && isfinite(ceiling.weight) &&
		metric->most_intensity > LEAST_TRAINED_RANGE * metric->least_intensity &&
		rate * metric->least_intensity < LEAST_TRAINED_RANGE;
	follow_blocks(selection->blocks, event, &ceiling);
	set_ranges(&ceiling, noise_of(selection, event, metric->robust), inputs->estimator->model);
	return ceiling;
}

static int compare_estimates(const void *a, const void *b)
{
	const struct ceiling *first = a, *second = b;

	return first->estimate != second->estimate ? COMPARE(first->estimate, second->estimate)
						   : strcmp(first->event->key, second->event->key);
}

static int compare_values(const void *a, const void *b)
{
	const struct ceiling *first = *(struct ceiling *const *)a,
			     *second = *(struct ceiling *const *)b;
	double x = isnan(first->value) ? INFINITY : first->value,
	       y = isnan(second->value) ? INFINITY : second->value;

	return x != y ? COMPARE(x, y) : COMPARE(first, second);
}

/*
 * An event of no weight has the machine's usual best for its ceiling, and a ceiling above that
 * holds nothing back. The median is taken, as a single flat roofline may lie too low.
 */
static double usual_best(const struct ceilings *ceilings)
{
	double *values = xcalloc(ceilings->count, sizeof(*values));
	size_t count = 0;

	EACH (ceiling, *ceilings)
		if (ceiling->role == ROLE_CAUSE && ceiling->weight < LEAST_WEIGHT &&
		    !ceiling->is_dead && isfinite(ceiling->value))
			values[count++] = ceiling->value;

	double best = count ? quantile(values, count, 0.5) : INFINITY;

	free(values);
	return best;
}

/* A cause, and its rate in each block: NaN where there was no Work. */
struct compared {
	const struct ceiling *ceiling;
	double *rates;
};

static void find_rates(const struct selection *selection, struct compared cause)
{
	uint32_t event = selection_event_number(selection, cause.ceiling->event);

	for (size_t i = 0; i < selection->blocks.count; i++) {
		const struct event_sums *sums = sums_event(&selection->blocks.at[i], event);

		cause.rates[i] = sums->work > 0 ? sums->metric / sums->work : NAN;
	}
}

static bool are_duplicates(struct compared a, struct compared b, size_t blocks)
{
	const struct topic *first = a.ceiling->event->meaning->topic,
			   *second = b.ceiling->event->meaning->topic;

	if (first == second && first->what)
		return true;
	if (first->category && second->category &&
	    !categories_agree(first->category, second->category))
		return false;

	struct moments rates = moments_of(a.rates, b.rates, blocks);

	return rates.count >= (double)DUPLICATE_BLOCKS &&
	       moments_correlation(&rates) > DUPLICATE_CORRELATION;
}

static void mark_causes(const struct selection *selection, const struct estimator *estimator,
			struct ceilings *ceilings)
{
	struct compared causes[MAX_COMPARED_CAUSES];
	size_t count = 0, blocks = selection->blocks.count;
	double *rates = xcalloc((MAX_COMPARED_CAUSES + 1) * blocks, sizeof(*rates));

	EACH (each, ceilings->by_value) {
		struct ceiling *ceiling = *each;

		if (ceiling->role != ROLE_CAUSE || !(ceiling->weight >= LEAST_WEIGHT) ||
		    ceiling->value > ceilings->usual_best ||
		    (ceiling->is_too_rare && estimator_is_self_fit(estimator)) ||
		    (rests_on_variance(selection, estimator) &&
		     ceiling->correlation < SELF_FIT_CORRELATION))
			continue;

		struct compared own = { ceiling, rates + count * blocks };

		find_rates(selection, own);
		for (size_t i = 0; i < count && !ceiling->duplicate_of; i++)
			if (are_duplicates(causes[i], own, blocks))
				ceiling->duplicate_of = causes[i].ceiling;
		ceiling->is_cause = !ceiling->duplicate_of;
		if (ceiling->is_cause && count < MAX_COMPARED_CAUSES)
			causes[count++] = own;
	}
	free(rates);
}

static bool has_ceiling(const struct selection *selection, const struct estimator *estimator,
			uint32_t event)
{
	return estimator->metrics.at[event] && sums_event(selection->sums, event)->time > 0;
}

struct work {
	const struct selection *selection;
	const struct method_inputs *inputs;
	struct ceiling
		*ceilings; /* each has its event, and room for its points if they are wanted */
};

static void fill_ceiling(void *context, size_t number)
{
	const struct work *work = context;
	struct ceiling *ceiling = &work->ceilings[number];
	struct point *room = ceiling->points.at;
	uint32_t event = selection_event_number(work->selection, ceiling->event);

	*ceiling = ceiling_of(work->selection, event, work->inputs);
	if (room)
		ceiling->points = points_of(work->selection, event,
					    &work->inputs->estimator->extremes.at[event], room);
}

struct ceilings ceilings_of(const struct selection *selection, const struct method_inputs *inputs)
{
	const struct estimator *estimator = inputs->estimator;
	struct ceilings ceilings = { 0 };
	size_t count = 0;

	for (uint32_t event = 0; event < estimator->metrics.count; event++)
		count += has_ceiling(selection, estimator, event);
	ceilings.at = arena_alloc(inputs->arena, count, sizeof(*ceilings.at));
	ceilings.by_value.at = arena_alloc(inputs->arena, count, sizeof(struct ceiling *));
	for (uint32_t event = 0; event < estimator->metrics.count; event++) {
		if (!has_ceiling(selection, estimator, event))
			continue;

		struct ceiling *ceiling = &ceilings.at[ceilings.count++];

		ceiling->event = &selection_recording(selection)->events.at[event];
		ceiling->points.at =
			selection->whole
				? NULL
				: arena_alloc(inputs->arena,
					      selection->blocks.count +
						      ARRAY_SIZE(estimator->extremes.at->at),
					      sizeof(struct point));
	}
	threads_each(selection->blocks.count > 1 ? estimator->request.jobs : 1, count, fill_ceiling,
		     &(struct work){ selection, inputs, ceilings.at });
	SORT(ceilings, compare_estimates);
	EACH (ceiling, ceilings)
		ceilings.by_value.at[ceilings.by_value.count++] = ceiling;
	SORT(ceilings.by_value, compare_values);
	EACH (ceiling, ceilings.by_value)
		if (!ceilings.lowest && (*ceiling)->role <= ROLE_SYMPTOM && !(*ceiling)->is_dead &&
		    !isnan((*ceiling)->value))
			ceilings.lowest = *ceiling;
	ceilings.usual_best = usual_best(&ceilings);
	mark_causes(selection, estimator, &ceilings);
	return ceilings;
}
