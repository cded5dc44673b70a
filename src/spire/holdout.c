#include "spire/holdout.h"

#include "base/threads.h"

/* Workloads are left out one at a time, or in this many lots if there are more. */
enum { MIN_WORKLOADS = 3, MAX_FOLDS = 16 };

/* A workload's lowest predictions so far, as ratios to its measured throughput. */
struct ratios {
	double robust, published, baseline;
};

static size_t position_of(const struct model *model, const struct sketch *sketch)
{
	size_t position = 0;

	while (position + 1 < model->sketched.count &&
	       model->sketched.at[position] != sketch->workload)
		position++;
	return position;
}

/* Intervals are about equally long, so every point weighs the same. */
static void predict(const struct sketch *sketch, struct robust robust,
		    const struct roofline *roofline, double training_mean, struct ratios *ratios)
{
	double work = 0, events = 0, published = 0, count = (double)sketch->count;

	EACH (entry, *sketch) {
		struct point point = sketch_point(*entry);

		work += point.throughput;
		events += point.intensity > 0 ? point.throughput / point.intensity : 0;
		published += roofline_at(roofline, point.intensity);
	}
	if (!(work > 0 && published > 0))
		return;
	ratios->robust = fmin(ratios->robust, robust_ceiling(robust, events / work) * count / work);
	ratios->published = fmin(ratios->published, published / work);
	ratios->baseline = fmin(ratios->baseline, training_mean * count / work);
}

static void add_outlines(const struct model *model, const struct metric *metric, size_t fold,
			 struct envelope *envelope)
{
	EACH (outline, metric->outlines)
		if (position_of(model, outline) % MAX_FOLDS != fold)
			EACH (entry, *outline)
				envelope_insert(envelope, sketch_point(*entry));
}

static void try_fold(const struct model *model, const struct metric *metric, size_t fold,
		     double most_cost, struct ratios *ratios)
{
	struct points points = { 0 };
	struct envelope envelope = { 0 };
	struct roofline roofline = { 0 };
	double mean = 0;

	EACH (sketch, metric->sketches)
		if (position_of(model, sketch) % MAX_FOLDS != fold)
			sketch_unpack(sketch, &points);
	EACH (point, points)
		mean += point->throughput / (double)points.count;
	add_outlines(model, metric, fold, &envelope);
	envelope_add(&envelope, points.at, points.count);
	roofline_fit(&roofline, &envelope);

	struct robust robust = robust_fit(&points, most_cost);

	EACH (sketch, metric->sketches)
		if (position_of(model, sketch) % MAX_FOLDS == fold && points.count)
			predict(sketch, robust, &roofline, mean,
				&ratios[position_of(model, sketch)]);
	roofline_free(&roofline);
	envelope_free(&envelope);
	free(points.at);
}

struct trials {
	const struct model *model;
	pthread_mutex_t lock;
	struct ratios ratios[MAX_SKETCHED_WORKLOADS];
};

static void clear(struct ratios *ratios)
{
	for (size_t i = 0; i < MAX_SKETCHED_WORKLOADS; i++)
		ratios[i] = (struct ratios){ NAN, NAN, NAN };
}

static void try_metric(void *context, size_t number)
{
	struct trials *trials = context;
	const struct model *model = trials->model;
	const struct metric *metric = model->metrics.at[number];
	const struct meaning *meaning = metric_meaning(metric);
	double most_cost = model_is_of_ipc(model) ? meaning_most_cycles(meaning) : INFINITY;
	struct ratios own[MAX_SKETCHED_WORKLOADS], *all = trials->ratios;

	if (meaning->role > ROLE_SYMPTOM)
		return;
	clear(own);
	for (size_t fold = 0; fold < MIN(model->sketched.count, MAX_FOLDS); fold++)
		try_fold(model, metric, fold, most_cost, own);
	pthread_mutex_lock(&trials->lock);
	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		all[i] = (struct ratios){ fmin(all[i].robust, own[i].robust),
					  fmin(all[i].published, own[i].published),
					  fmin(all[i].baseline, own[i].baseline) };
	pthread_mutex_unlock(&trials->lock);
}

/*
 * The mean of these is the standard deviation, if errors are normal. Unlike a mean of squares, it
 * is not all made of the one workload that is unlike any other.
 */
static double deviation_of(double ratio)
{
	return sqrt(M_PI / 2) * fmin(fabs(log(ratio)), log(4));
}

/* Fitted to sketches alone, the published roofline lies lower than the one that would be used. */
static bool has_all_outlines(const struct model *model)
{
	EACH (metric, model->metrics)
		if ((*metric)->outlines.count < (*metric)->sketches.count)
			return false;
	return true;
}

/*
 * Each workload has one vote on the roofline. A mean of so few errors would leave the choice to
 * the oddest of them.
 */
struct model_error holdout_error(const struct model *model, unsigned jobs)
{
	struct trials trials = { .model = model, .lock = PTHREAD_MUTEX_INITIALIZER };
	const struct ratios *ratios = trials.ratios;
	struct model_error sum = { 0 };
	double count = 0, votes = 0;

	clear(trials.ratios);
	if (model->sketched.count >= MIN_WORKLOADS)
		threads_each(jobs, model->metrics.count, try_metric, &trials);
	for (size_t i = 0; i < ARRAY_SIZE(trials.ratios); i++) {
		if (isnan(ratios[i].robust))
			continue;
		sum.robust += deviation_of(ratios[i].robust);
		sum.published += deviation_of(ratios[i].published);
		sum.baseline += deviation_of(ratios[i].baseline);
		votes += deviation_of(ratios[i].published) < deviation_of(ratios[i].robust);
		count++;
	}
	if (count < (double)MIN_WORKLOADS)
		return model_error_of(NAN, NAN, NAN, false);
	return model_error_of(sum.robust / count, sum.published / count, sum.baseline / count,
			      votes > count / 2 && has_all_outlines(model));
}
