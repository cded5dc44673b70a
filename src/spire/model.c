#include "spire/model.h"

#include "base/threads.h"
#include "counts/event_lookup.h"

struct model *model_new(void)
{
	struct model *model = xcalloc(1, sizeof(*model));

	model->error = model_error_of(NAN, NAN, NAN, false);
	return model;
}

static void sketches_free(struct sketches *sketches)
{
	EACH (sketch, *sketches)
		free(sketch->at);
	free(sketches->at);
	*sketches = (struct sketches){ 0 };
}

void model_drop_training(struct model *model)
{
	EACH (metric, model->metrics) {
		sketches_free(&(*metric)->sketches);
		sketches_free(&(*metric)->outlines);
		envelope_free(&(*metric)->envelope);
	}
}

void model_free(struct model *model)
{
	if (!model)
		return;
	model_drop_training(model);
	EACH (metric, model->metrics)
		roofline_free(&(*metric)->roofline);
	free(model->metrics.at);
	free(model->sketched.at);
	names_free(&model->index);
	arena_free(&model->arena);
	free(model);
}

static char *index_name(const char *key, const char *pmu)
{
	return xasprintf("%s/%s", pmu ? pmu : "", key);
}

/* Of two spellings, the one that is kept must not depend on which came first. */
static const char *either_spelling(struct model *model, const char *kept, const char *offered)
{
	return offered && (!kept || strcmp(offered, kept) < 0)
		       ? arena_strdup(&model->arena, offered)
		       : kept;
}

struct metric *model_metric(struct model *model, const char *name, const char *key, const char *pmu)
{
	char *indexed = index_name(key, pmu);
	uint32_t number = names_add(&model->index, span_of(indexed));

	free(indexed);
	if (number == model->metrics.count) {
		struct metric *metric = *APPEND(model->metrics) =
			arena_alloc(&model->arena, 1, sizeof(*metric));

		metric->key = arena_strdup(&model->arena, key);
		metric->pmu = arena_strdup(&model->arena, pmu);
		metric->least_intensity = INFINITY;
	}

	struct metric *metric = model->metrics.at[number];

	metric->name = either_spelling(model, metric->name, name);
	return metric;
}

struct metric *model_find(const struct model *model, const char *key, const char *pmu)
{
	char *indexed = index_name(key, pmu);
	uint32_t number = names_find(&model->index, span_of(indexed));

	free(indexed);
	return number != NO_NAME && model->metrics.at[number]->samples ? model->metrics.at[number]
								       : NULL;
}

/* Time, Work and what was never counted have a place while training, and no samples. */
static void drop_empty_metrics(struct model *model)
{
	size_t kept = 0;

	names_free(&model->index);
	EACH (metric, model->metrics) {
		char *indexed = index_name((*metric)->key, (*metric)->pmu);

		if ((*metric)->samples) {
			names_add(&model->index, span_of(indexed));
			model->metrics.at[kept++] = *metric;
		}
		free(indexed);
	}
	model->metrics.count = kept;
}

static struct sketch outline_of(const struct envelope *envelope, uint64_t workload)
{
	struct sketch outline = { .workload = workload };

	sketch_add(&outline, envelope->hull.at, envelope->hull.count, SKETCH_POINTS);
	sketch_add(&outline, envelope->front.at, envelope->front.count, SKETCH_POINTS);
	sketch_add(&outline, &(struct point){ INFINITY, envelope->unbounded },
		   envelope->has_unbounded, SKETCH_POINTS);
	sketch_settle(&outline);
	return outline;
}

/* A workload is known by its samples, so its file's name, format and order of columns do not
 * matter. */
void model_seal(struct model *model)
{
	uint64_t workload = 0;

	drop_empty_metrics(model);

	EACH (metric, model->metrics) {
		sketch_settle((*metric)->sketches.at);
		EACH (entry, *(*metric)->sketches.at)
			workload += *entry;
	}
	workload = workload * 0x9e3779b97f4a7c15ULL >> 16;
	EACH (metric, model->metrics) {
		EACH (sketch, (*metric)->sketches)
			sketch->workload = workload;
		*APPEND((*metric)->outlines) = outline_of(&(*metric)->envelope, workload);
	}
	*APPEND(model->sketched) = workload;
	model->workloads = 1;
}

static int compare_workloads(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

static int compare_sketches(const void *a, const void *b)
{
	return COMPARE(((const struct sketch *)a)->workload, ((const struct sketch *)b)->workload);
}

static void merge_workloads(struct model *into, const struct model *from)
{
	size_t kept = 0;

	into->workloads += from->workloads;
	EACH (workload, from->sketched)
		*APPEND(into->sketched) = *workload;
	SORT(into->sketched, compare_workloads);
	EACH (workload, into->sketched)
		if (kept < MAX_SKETCHED_WORKLOADS &&
		    (!kept || *workload != into->sketched.at[kept - 1]))
			into->sketched.at[kept++] = *workload;
	into->sketched.count = kept;
}

/* Two recordings may have one sketch and differ in their outlines, so those are joined. */
static void merge_outline(struct sketches *outlines, const struct sketch *from)
{
	size_t place = 0;

	while (place < outlines->count && outlines->at[place].workload != from->workload)
		place++;
	if (place == outlines->count)
		*APPEND(*outlines) = (struct sketch){ .workload = from->workload };
	sketch_merge(&outlines->at[place], from, SKETCH_POINTS);
}

static void merge_metric(struct metric *into, const struct metric *from)
{
	into->samples += from->samples;
	into->least_intensity = fmin(into->least_intensity, from->least_intensity);
	into->most_intensity = fmax(into->most_intensity, from->most_intensity);
	envelope_merge(&into->envelope, &from->envelope);
	EACH (outline, from->outlines)
		merge_outline(&into->outlines, outline);
	EACH (sketch, from->sketches) {
		uint64_t *entries = xcalloc(sketch->count, sizeof(*entries));

		if (sketch->count)
			memcpy(entries, sketch->at, sketch->count * sizeof(*entries));
		*APPEND(into->sketches) = (struct sketch){
			.workload = sketch->workload, entries, sketch->count, sketch->count
		};
	}
}

/* Both limits only tighten as workloads are added, so what is cut would never be wanted again. */
static void trim_sketches(const struct model *model, struct metric *metric)
{
	size_t kept = 0;

	SORT(metric->sketches, compare_sketches);
	EACH (sketch, metric->sketches) {
		if (!model->sketched.count || sketch->workload > LAST(model->sketched) ||
		    (kept && sketch->workload == metric->sketches.at[kept - 1].workload)) {
			free(sketch->at);
			continue;
		}
		sketch->count = MIN(sketch->count, METRIC_POINTS / model->sketched.count);
		metric->sketches.at[kept++] = *sketch;
	}
	metric->sketches.count = kept;
	metric->fitted = false;
}

static void trim_outlines(const struct model *model, struct sketches *outlines)
{
	SORT(*outlines, compare_sketches);
	while (outlines->count &&
	       (!model->sketched.count || LAST(*outlines).workload > LAST(model->sketched)))
		free(outlines->at[--outlines->count].at);
}

static const char *common_label(struct model *model, const char *kept, const char *offered)
{
	return kept && offered && strcmp(kept, offered) != 0
		       ? "mixed"
		       : either_spelling(model, kept, offered);
}

int model_merge(struct model *into, const struct model *from, struct error *error)
{
	if (into->time &&
	    (!event_same(into->time, from->time) || !event_same(into->work, from->work)))
		return FAIL(error,
			    "its Time and Work are %s and %s, but the others' are %s and %s\n"
			    "One model has one kind of throughput: name it with --time and --work, "
			    "or keep two models.",
			    from->time, from->work, into->time, into->work);
	if (into->time_unit && from->time_unit && strcmp(into->time_unit, from->time_unit) != 0)
		return FAIL(
			error,
			"its %s is in %s, but the others' is in %s\nKeep a model for each unit.",
			from->time, from->time_unit, into->time_unit);
	into->time = either_spelling(into, into->time, from->time);
	into->work = either_spelling(into, into->work, from->work);
	into->time_unit = either_spelling(into, into->time_unit, from->time_unit);
	into->cpu = common_label(into, into->cpu, from->cpu);
	into->origin = common_label(into, into->origin, from->origin);
	merge_workloads(into, from);
	EACH (metric, from->metrics)
		merge_metric(model_metric(into, (*metric)->name, (*metric)->key, (*metric)->pmu),
			     *metric);
	EACH (metric, into->metrics) {
		trim_sketches(into, *metric);
		trim_outlines(into, &(*metric)->outlines);
	}
	if (into->metrics.count > MAX_MODEL_METRICS)
		return FAIL(
			error,
			"with it the model would have more than %d metrics, which is the limit\n"
			"Keep a model for each kind of CPU.",
			MAX_MODEL_METRICS);
	return 0;
}

void sketch_unpack(const struct sketch *sketch, struct points *points)
{
	RESERVE(*points, points->count + sketch->count);
	EACH (entry, *sketch)
		*APPEND(*points) = sketch_point(*entry);
}

bool model_is_of_ipc(const struct model *model)
{
	return event_same(model->time, "cycles") && event_same(model->work, "instructions");
}

const struct meaning *metric_meaning(const struct metric *metric)
{
	char *canonical = event_canonical(span_of(metric->name));
	const struct meaning *meaning = meaning_of(canonical, VENDOR_UNKNOWN);

	free(canonical);
	return meaning;
}

int metric_check_size(const struct metric *metric, struct error *error)
{
	if (metric->envelope.front.count > MAX_FRONT_POINTS)
		return FAIL(error,
			    "%s: its Pareto front has %zu points, and the limit is %d\n"
			    "Measured counts have far fewer. If these are computed, train on a "
			    "selection of them.",
			    metric->name, metric->envelope.front.count, MAX_FRONT_POINTS);
	return 0;
}

void metric_fit(struct metric *metric, bool is_ipc)
{
	struct points points = { 0 };

	if (metric->fitted)
		return;
	roofline_fit(&metric->roofline, &metric->envelope);
	EACH (sketch, metric->sketches) {
		sketch_settle(sketch);
		sketch_unpack(sketch, &points);
	}
	metric->robust = robust_fit(&points, is_ipc ? meaning_most_cycles(metric_meaning(metric))
						    : INFINITY);
	metric->fitted = true;
	free(points.at);
}

struct fitting {
	VECTOR(struct metric *) metrics;
	bool is_ipc;
};

static void fit_one(void *context, size_t number)
{
	const struct fitting *fitting = context;

	metric_fit(fitting->metrics.at[number], fitting->is_ipc);
}

int metrics_fit(struct metric *const *metrics, size_t count, bool is_ipc, unsigned jobs,
		struct error *error)
{
	struct fitting fitting = { .is_ipc = is_ipc };
	int status = 0;

	for (size_t i = 0; i < count && !status; i++) {
		if (!metrics[i] || !metrics[i]->samples || metrics[i]->fitted ||
		    metrics[i]->is_queued)
			continue;
		status = metric_check_size(metrics[i], error);
		metrics[i]->is_queued = true;
		*APPEND(fitting.metrics) = metrics[i];
	}
	if (!status)
		threads_each(jobs, fitting.metrics.count, fit_one, &fitting);
	EACH (metric, fitting.metrics)
		(*metric)->is_queued = false;
	free(fitting.metrics.at);
	return status;
}

void metric_add(struct metric *metric, const struct plot *plot, row_mask rows, size_t sketch_points)
{
	struct point points[BATCH_ROWS];
	size_t count = 0;

	EACH_ROW (row, rows)
		points[count++] = plot_point(plot, row);
	if (!count)
		return;
	if (!metric->samples)
		*APPEND(metric->sketches) = (struct sketch){ 0 };
	metric->samples += count;
	metric->least_intensity = MIN(metric->least_intensity, plot->least.intensity);
	metric->most_intensity = MAX(metric->most_intensity, plot->most.intensity);
	metric->fitted = false;
	envelope_add(&metric->envelope, points, count);
	sketch_add(metric->sketches.at, points, count, sketch_points);
}
