#include "spire/model_file.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/input.h"
#include "base/json.h"
#include "base/threads.h"
#include "base/utf8.h"
#include "spire/packed.h"

static double figure_or(const json_t *value, double fallback)
{
	return json_is_number(value) ? json_number_value(value) : fallback;
}

/* A model may come from anybody, and its names are shown. */
static const char *unpack_text(struct model *model, const json_t *object, const char *key)
{
	const char *text = json_member_text(object, key, NULL);

	return text ? arena_adopt(&model->arena, text_printable(span_of(text))) : NULL;
}

/* Version 1 has pairs of numbers. */
static bool unpack_pairs(json_t *array, struct points *points)
{
	for (size_t i = 0; i < json_array_size(array); i++) {
		struct point *point = APPEND(*points);

		if (json_unpack(json_array_get(array, i), "[FF!]", &point->intensity,
				&point->throughput) ||
		    !point_is_finite(*point))
			return false;
	}
	return true;
}

static bool unpack_corners(json_t *value, struct envelope *envelope)
{
	struct points points = { 0 };
	bool is_sound = json_is_array(value) ? unpack_pairs(value, &points)
					     : unpack_points(json_string_value(value), &points);

	for (size_t i = 0; is_sound && i < points.count; i++)
		envelope_insert(envelope, points.at[i]);
	free(points.at);
	return is_sound;
}

static bool unpack_sketches(json_t *array, struct sketches *sketches)
{
	if (json_array_size(array) > MAX_SKETCHED_WORKLOADS)
		return false;
	for (size_t i = 0; i < json_array_size(array); i++) {
		json_int_t workload;
		const char *text;

		if (json_unpack(json_array_get(array, i), "[Is!]", &workload, &text))
			return false;
		*APPEND(*sketches) = (struct sketch){ .workload = (uint64_t)workload };
		if (!unpack_sketch(text, &LAST(*sketches)) || LAST(*sketches).count > SKETCH_POINTS)
			return false;
	}
	return true;
}

static bool unpack_training(json_t *object, struct metric *metric)
{
	json_t *hull, *front, *unbounded, *sketches;

	if (json_unpack(object, "{so so so so}", "hull", &hull, "front", &front, "unbounded",
			&unbounded, "sketches", &sketches))
		return false;
	if (json_is_number(unbounded))
		envelope_insert(&metric->envelope,
				(struct point){ INFINITY, json_number_value(unbounded) });
	return unpack_sketches(sketches, &metric->sketches) &&
	       unpack_sketches(json_object_get(object, "outlines"), &metric->outlines) &&
	       unpack_corners(hull, &metric->envelope) && unpack_corners(front, &metric->envelope);
}

static bool unpack_fit(json_t *object, struct metric *metric)
{
	struct roofline *roofline = &metric->roofline;
	struct robust *robust = &metric->robust;
	json_t *peak, *few, *many;
	const char *knots;

	if (json_unpack(object, "{ss so sF s[[oF][oF]]}", "knots", &knots, "peak", &peak,
			"without_events", &roofline->unbounded, "lines", &few, &robust->few.cost,
			&many, &robust->many.cost) ||
	    !unpack_points(knots, &roofline->knots) || !roofline->knots.count)
		return false;
	roofline->peak = figure_or(peak, INFINITY);
	robust->few.base = figure_or(few, NAN);
	robust->many.base = figure_or(many, NAN);
	metric->fitted = true;
	EACH (knot, roofline->knots)
		if (knot > roofline->knots.at ? knot->intensity <= knot[-1].intensity
					      : knot->intensity > 0)
			return false;
	return true;
}

/* A later release may know more names for an event, and so give it another key. */
static const char *current_key(struct model *model, const char *key, const char *name,
			       const char *pmu)
{
	enum privilege privilege;
	char *canonical = event_canonical_at(span_of(name), &privilege);
	const char *current = arena_printf(
		&model->arena, privilege == PRIVILEGE_KERNEL ? "%s:k" : "%s", canonical);

	free(canonical);
	if (strstr(key, " (") || !event_same(key, name))
		current = key;
	/* As a recording does, where two of its events have one key. */
	return model_find(model, current, pmu) &&
			       strcmp(model_find(model, current, pmu)->name, name) != 0
		       ? arena_printf(&model->arena, "%s (%s)", current, name)
		       : current;
}

/* NULL if it is damaged. */
static struct metric *unpack_metric(json_t *object, struct model *model)
{
	const char *name = unpack_text(model, object, "name"),
		   *key = unpack_text(model, object, "key");
	json_t *least, *most;
	json_int_t samples;

	if (!name || !key ||
	    json_unpack(object, "{sI s[oo]}", "samples", &samples, "intensities", &least, &most) ||
	    samples < 1)
		return NULL;

	const char *pmu = unpack_text(model, object, "pmu");
	struct metric *metric = model_metric(model, name, current_key(model, key, name, pmu), pmu);

	if (metric->samples)
		return NULL;
	metric->samples = (uint64_t)samples;
	metric->least_intensity = figure_or(least, INFINITY);
	metric->most_intensity = figure_or(most, INFINITY);
	return metric;
}

/* Version 1 has no fits, and what they are made from stands with each metric. */
static int unpack_metrics(json_t *root, bool has_fits, bool wants_training, struct model *model,
			  struct error *error)
{
	json_t *metrics = json_object_get(root, "metrics"),
	       *training = has_fits ? json_object_get(root, "training") : metrics;

	for (size_t i = 0; i < json_array_size(metrics); i++) {
		struct metric *metric = unpack_metric(json_array_get(metrics, i), model);

		if (!metric || (has_fits && !unpack_fit(json_array_get(metrics, i), metric)) ||
		    ((wants_training || !has_fits) &&
		     !unpack_training(json_array_get(training, i), metric)))
			return FAIL(error, "damaged: metric %zu is not as spire-perf(5) describes",
				    i + 1);
		if (metric_check_size(metric, error))
			return -1;
	}
	return 0;
}

static bool is_model(const json_t *root)
{
	return !strcmp(json_member_text(root, "format", ""), MODEL_FORMAT);
}

static int unpack_model(json_t *root, bool wants_training, struct model *model, struct error *error)
{
	json_t *metrics = json_object_get(root, "metrics"),
	       *sketched = json_object_get(root, "sketched");
	json_t *errors = json_object_get(root, "error");
	json_int_t version = json_integer_value(json_object_get(root, "version"));

	if (!is_model(root))
		return FAIL(error, "not a model");
	if (version > MODEL_VERSION)
		return FAIL(error,
			    "its format is version %lld, and this spire-perf reads up to %d; a "
			    "newer one reads it",
			    (long long)version, MODEL_VERSION);
	model->time = unpack_text(model, root, "time");
	model->work = unpack_text(model, root, "work");
	model->time_unit = unpack_text(model, root, "time_unit");
	model->cpu = unpack_text(model, root, "cpu");
	model->origin = unpack_text(model, root, "origin");
	model->workloads = (uint64_t)json_integer_value(json_object_get(root, "workloads"));
	model->error = model_error_of(figure_or(json_object_get(errors, "robust"), NAN),
				      figure_or(json_object_get(errors, "published"), NAN),
				      figure_or(json_object_get(errors, "baseline"), NAN),
				      !strcmp(json_member_text(root, "ceiling", ""), "published"));
	if (version < 1 || !model->time || !model->work || !json_array_size(metrics) ||
	    json_array_size(metrics) > MAX_MODEL_METRICS ||
	    json_array_size(sketched) > MAX_SKETCHED_WORKLOADS)
		return FAIL(error, "damaged: \"version\", \"time\", \"work\", \"sketched\" or "
				   "\"metrics\" is missing or wrong");
	for (size_t i = 0; i < json_array_size(sketched); i++)
		*APPEND(model->sketched) =
			(uint64_t)json_integer_value(json_array_get(sketched, i));
	return unpack_metrics(root, version > 1, wants_training, model, error);
}

/* A piece of the first line, between brackets that make it whole. */
struct piece {
	const char *before;
	struct span text;
	const char *after;
	json_t *value;
};

static void *parse_piece(void *context)
{
	struct piece *piece = context;
	size_t length = strlen(piece->before) + piece->text.length + strlen(piece->after);
	char *whole = xmalloc(length + 1);

	stpcpy(mempcpy(stpcpy(whole, piece->before), piece->text.at, piece->text.length),
	       piece->after);
	piece->value = json_loadb(whole, length, 0, NULL);
	free(whole);
	return NULL;
}

/* The line ends with the metrics. Those of its second half are parsed on another thread. */
static json_t *parse_line(struct span line, unsigned jobs)
{
	enum { LEAST_FOR_A_THREAD = 32 << 10 };
	const char *cut = jobs < 2 || line.length < LEAST_FOR_A_THREAD
				  ? NULL
				  : span_find(span_skip(line, line.length / 2), "]]},{\"name\":");
	struct piece first = { "", line, "}", NULL }, second = { "[", { 0 }, "", NULL };
	pthread_t thread;

	if (cut)
		second.text = span_between(cut + strlen("]]},"), span_end(line));
	if (!cut || !thread_start(&thread, parse_piece, &second)) {
		parse_piece(&first);
		return first.value;
	}
	first = (struct piece){ "", span_between(line.at, second.text.at - 1), "]}", NULL };
	parse_piece(&first);
	pthread_join(thread, NULL);
	if (json_array_extend(json_object_get(first.value, "metrics"), second.value)) {
		json_decref(first.value);
		first.value = NULL;
	}
	json_decref(second.value);
	return first.value;
}

/* The first line as an object of its own; NULL unless it is laid out as model_save() does. */
static json_t *read_first_line(struct input *input, unsigned jobs)
{
	enum { STEP = 256 << 10 };
	struct error ignored;
	struct span text = { 0 };
	const char *end = NULL;

	while (!end && !input->ended && text.length < MAX_MODEL_BYTES &&
	       !input_fill(input, 2 * text.length + STEP, &ignored)) {
		text = input_buffered(input);
		end = memchr(text.at, '\n', text.length);
	}
	if (!end || !span_starts(span_between(end, span_end(text)), "\n\"training\":") ||
	    end == text.at || end[-1] != ',')
		return NULL;
	return parse_line(span_between(text.at, end - 1), jobs);
}

static struct model *load(const char *path, bool wants_training, unsigned jobs, struct error *error)
{
	struct model *model = model_new();
	struct input input;
	json_t *root = NULL;

	if (!input_open(&input, path, NULL, error) &&
	    (wants_training || !(root = read_first_line(&input, jobs))))
		root = json_read_input(&input, MAX_MODEL_BYTES, error);
	input_close(&input);
	if (!root || unpack_model(root, wants_training, model, error)) {
		error_format(error,
			     "%s%s%s\nA model is what this writes:  spire-perf train MODEL FILE...",
			     root ? path : "", root ? ": " : "", error->message);
		model_free(model);
		model = NULL;
	}
	json_decref(root);
	return model;
}

struct model *model_load(const char *path, struct error *error)
{
	return load(path, true, 1, error);
}

struct model *model_load_fitted(const char *path, unsigned jobs, struct error *error)
{
	return load(path, false, jobs, error);
}

bool model_path_is_taken(const char *path)
{
	static const char start[] = "{\"format\":\"" MODEL_FORMAT "\"";
	char head[sizeof(start)] = "";
	struct stat status;
	struct error ignored;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return false;

	FILE *file = fopen(path, "re");

	if (!file)
		return true;

	bool is_object = fgets(head, sizeof(head), file) && head[0] == '{';

	fclose(file);
	if (!is_object || !strcmp(head, start))
		return !is_object;

	/* It may be a model that somebody has laid out anew. */
	json_t *root = json_read_file(path, MAX_MODEL_BYTES, &ignored);
	bool taken = !is_model(root);

	json_decref(root);
	return taken;
}
