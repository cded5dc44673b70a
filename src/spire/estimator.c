#include "spire/estimator.h"

/* A self-fit has one workload, which may have all of a metric's points, unless there are many. */
enum { SELF_FIT_POINTS = METRIC_POINTS / 2, ALL_SELF_FIT_POINTS = 64 * SELF_FIT_POINTS };

/* The sums that the rows of a batch are in. */
struct places {
	struct place {
		struct sums *sums;
		row_mask rows;
	} at[BATCH_ROWS * MAX_PLACES];
	size_t count;
};

int estimator_start(struct estimator *estimator, const struct model_request *request,
		    struct recording *recording, const struct batch *first,
		    struct base_names *names, struct error *error)
{
	struct model *model;

	if (model_choose(request, recording, first, &model, error))
		return -1;
	*estimator = (struct estimator){ .request = *request, .model = model };
	*names = (struct base_names){ request->time, request->work, NULL };
	if (model) {
		estimator->source = request->model ? MODEL_FILE : MODEL_STORE;
		*names = (struct base_names){ names->time ? names->time : model->time,
					      names->work ? names->work : model->work,
					      model->time_unit };
		return 0;
	}
	trainer_init(
		&estimator->trainer, recording,
		MAX(MIN(SELF_FIT_POINTS, ALL_SELF_FIT_POINTS / MAX(recording->events.count, 1)),
		    SKETCH_POINTS));
	estimator->source = MODEL_SELF;
	estimator->model = estimator->trainer.model;
	return 0;
}

static void free_scoring(struct estimator *estimator)
{
	EACH (scorer, estimator->scorers)
		scorer_free(scorer);
	free(estimator->scorers.at);
	free(estimator->extremes.at);
	free(estimator->samples.at);
}

void estimator_shed(struct estimator *estimator)
{
	free_scoring(estimator);
	*estimator =
		(struct estimator){ estimator->request, estimator->source, estimator->model,
				    .metrics = estimator->metrics, .trainer = estimator->trainer };
	if (estimator_is_self_fit(estimator) && estimator->model)
		model_drop_training(estimator->model);
}

void estimator_free(struct estimator *estimator)
{
	if (estimator->source == MODEL_STORE)
		model_free(estimator->model);
	free(estimator->metrics.at);
	free_scoring(estimator);
	trainer_free(&estimator->trainer);
}

static int find_metrics(struct estimator *estimator, const struct recording *recording,
			struct error *error)
{
	size_t known = estimator->metrics.count;

	if (known == recording->events.count)
		return 0;
	for (size_t event = known; event < recording->events.count; event++)
		*APPEND(estimator->metrics) =
			model_metric_for(estimator->model, &recording->events.at[event]);
	return metrics_fit(estimator->metrics.at + known, estimator->metrics.count - known,
			   model_is_of_ipc(estimator->model), estimator->request.jobs, error);
}

static void note_extreme(struct extremes *extremes, struct point point)
{
	struct point *at = extremes->at;

	if (!extremes->any)
		*extremes = (struct extremes){ { point, point, point, point }, true };
	if (point.intensity < at[0].intensity)
		at[0] = point;
	if (point.intensity > at[1].intensity)
		at[1] = point;
	if (point.throughput > at[2].throughput)
		at[2] = point;
	if (point.throughput < at[3].throughput)
		at[3] = point;
}

static void note_extremes(struct extremes *extremes, const struct plot *plot, row_mask rows)
{
	const struct point *at = extremes->at;

	if (extremes->any && plot->least.intensity >= at[0].intensity &&
	    plot->most.intensity <= at[1].intensity && plot->most.throughput <= at[2].throughput &&
	    plot->least.throughput >= at[3].throughput)
		return;
	EACH_ROW (row, rows)
		note_extreme(extremes, plot_point(plot, row));
}

static const struct scorer *scorer_of(struct estimator *estimator, uint32_t event)
{
	struct scorer *scorer = &estimator->scorers.at[event];

	if (!scorer->pieces)
		scorer_init(scorer, estimator->metrics.at[event]);
	return scorer;
}

static void add_place(struct places *places, struct sums *sums, size_t row)
{
	size_t i = places->count;

	while (i && places->at[i - 1].sums != sums)
		i--;
	if (!i)
		places->at[(i = ++places->count) - 1] = (struct place){ sums, 0 };
	places->at[i - 1].rows |= 1U << row;
}

static void find_places(struct profile *profile, const struct paired *paired, struct places *places)
{
	const struct batch_row *rows = paired->batch->row;

	EACH_ROW (row, paired->rated) {
		struct sums *sums[MAX_PLACES];
		size_t count = profile_places(
			profile,
			(struct slice_place){ rows[row].interval, rows[row].part, paired->pmu },
			sums);

		for (size_t i = 0; i < count; i++)
			add_place(places, sums[i], row);
	}
}

static void add_scores(const struct scorer *scorer, const struct places *places,
		       const struct event_samples *samples, const struct plot *plot)
{
	size_t guesses[BATCH_ROWS] = { 0 };

	/* In a loop of its own, where the loads of many rows overlap. */
	EACH_ROW (row, samples->rows)
		guesses[row] = scorer_guess(scorer, plot->intensity[row]);
	EACH (place, *places) {
		struct scores *kept = &place->sums->events.at[samples->event].scores, sum = *kept;

		EACH_ROW (row, place->rows & samples->rows)
			scores_add(&sum, scorer_from(scorer, guesses[row], samples->time[row],
						     plot->intensity[row]));
		*kept = sum;
	}
}

struct adding {
	struct estimator *estimator;
	struct places places;
};

static void add_plot(void *context, const struct event_samples *samples, const struct plot *plot)
{
	const struct adding *adding = context;
	struct estimator *estimator = adding->estimator;

	note_extremes(&estimator->extremes.at[samples->event], plot, samples->rows);
	if (estimator_is_self_fit(estimator))
		trainer_add_plot(&estimator->trainer, samples, plot);
	else if (estimator->metrics.at[samples->event])
		add_scores(scorer_of(estimator, samples->event), &adding->places, samples, plot);
}

static void add_paired(struct estimator *estimator, struct profile *profile,
		       const struct paired *paired)
{
	struct adding adding;

	adding.estimator = estimator;
	adding.places.count = 0;
	if (!estimator_is_self_fit(estimator))
		find_places(profile, paired, &adding.places);
	else if (!profile->options.keep_latest)
		kept_samples_add(&estimator->samples, paired);
	plot_each(paired, add_plot, &adding);
}

int estimator_add(struct estimator *estimator, struct profile *profile, struct error *error)
{
	if (estimator_is_self_fit(estimator))
		trainer_learn_events(&estimator->trainer);
	else if (find_metrics(estimator, profile->recording, error))
		return -1;
	EXTEND(estimator->extremes, profile->recording->events.count);
	EXTEND(estimator->scorers, profile->recording->events.count);
	for (size_t pmu = 0; pmu < profile->pmus.count; pmu++)
		add_paired(estimator, profile, &profile->pairing.paired[pmu]);
	return 0;
}

int estimator_conclude(struct estimator *estimator, struct profile *profile, struct error *error)
{
	if (!estimator_is_self_fit(estimator))
		return find_metrics(estimator, profile->recording, error);
	estimator->metrics.count = 0;
	EACH (metric, estimator->trainer.metrics)
		*APPEND(estimator->metrics) = (*metric)->samples ? *metric : NULL;

	const struct pmu *pmu = time_work_main_pmu(&profile->pairing.time_work);

	if (metrics_fit(estimator->metrics.at, estimator->metrics.count, pmu && pmu->is_ipc,
			estimator->request.jobs, error))
		return -1;
	EACH (kept, estimator->samples) {
		struct sums *places[MAX_PLACES];
		size_t count = profile_places(
			profile, (struct slice_place){ kept->interval, kept->part, kept->pmu },
			places);
		struct scores scores =
			scorer_at(scorer_of(estimator, kept->event), kept->time, kept->intensity);

		for (size_t i = 0; i < count; i++)
			scores_add(&places[i]->events.at[kept->event].scores, scores);
	}
	if (profile->options.keep_intervals)
		kept_samples_sort(&estimator->samples);
	return 0;
}

void estimator_score_interval(const struct estimator *estimator, uint32_t pmu,
			      struct logged_interval *interval, size_t *next)
{
	for (; *next < estimator->samples.count; ++*next) {
		const struct kept_sample *kept = &estimator->samples.at[*next];

		if (kept->interval > interval->number)
			return;
		if (kept->interval == interval->number && kept->pmu == pmu)
			scores_add(&interval->sums.events.at[kept->event].scores,
				   scorer_at(&estimator->scorers.at[kept->event], kept->time,
					     kept->intensity));
	}
}
