#include <stdio.h>

#include "base/json.h"
#include "base/output.h"
#include "base/threads.h"
#include "spire/holdout.h"
#include "spire/model_file.h"
#include "spire/packed.h"

/* A metric, and its two pieces of the file. */
struct entry {
	struct metric *metric;
	char *fit, *training;
};

struct entries {
	struct entry *at;
	size_t count, room;
	bool is_ipc;
};

static char *text_of(json_t *value)
{
	char *text = allocated(json_dumps(allocated(value), JSON_COMPACT));

	json_decref(value);
	return text;
}

static void put_points(FILE *out, const char *key, const struct points *points)
{
	char *text = packed_points(points);

	fprintf(out, "\"%s\":\"%s\",", key, text);
	free(text);
}

static void put_figure(FILE *out, const char *before, double value)
{
	fputs(before, out);
	fprintf(out, isfinite(value) ? "%.17g" : "null", value);
}

/* Only the names go through Jansson, which is slow to write. */
static char *fit_text(const struct metric *metric)
{
	char *text, *names = text_of(json_pack("{ss ss so}", "name", metric->name, "key",
					       metric->key, "pmu", json_text(metric->pmu)));
	size_t length;
	FILE *out = allocated(open_memstream(&text, &length));

	fprintf(out, "%.*s,\"samples\":%llu", (int)strlen(names) - 1, names,
		(unsigned long long)metric->samples);
	put_figure(out, ",\"intensities\":[", metric->least_intensity);
	put_figure(out, ",", metric->most_intensity);
	fputs("],", out);
	put_points(out, "knots", &metric->roofline.knots);
	put_figure(out, "\"peak\":", metric->roofline.peak);
	put_figure(out, ",\"without_events\":", metric->roofline.unbounded);
	put_figure(out, ",\"lines\":[[", metric->robust.few.base);
	put_figure(out, ",", metric->robust.few.cost);
	put_figure(out, "],[", metric->robust.many.base);
	put_figure(out, ",", metric->robust.many.cost);
	fputs("]]}", out);
	free(names);
	return allocated(fclose(out) ? NULL : text);
}

static void put_sketches(FILE *out, const char *key, const struct sketches *sketches)
{
	fprintf(out, "\"%s\":[", key);
	EACH (sketch, *sketches) {
		char *text = packed_sketch(sketch);

		fprintf(out, "%s[%lld,\"%s\"]", sketch == sketches->at ? "" : ",",
			(long long)sketch->workload, text);
		free(text);
	}
	fputs("],", out);
}

/* Most of the file is this. It has nothing to escape, which Jansson would look for byte by byte. */
static char *training_text(const struct metric *metric)
{
	const struct envelope *envelope = &metric->envelope;
	char *text;
	size_t length;
	FILE *out = allocated(open_memstream(&text, &length));

	fputc('{', out);
	put_points(out, "hull", &envelope->hull);
	put_points(out, "front", &envelope->front);
	put_sketches(out, "sketches", &metric->sketches);
	put_sketches(out, "outlines", &metric->outlines);
	fprintf(out, envelope->has_unbounded ? "\"unbounded\":%#.17e}" : "\"unbounded\":null}",
		envelope->unbounded);
	return allocated(fclose(out) ? NULL : text);
}

static void fill_entry(void *context, size_t number)
{
	const struct entries *entries = context;
	struct entry *entry = &entries->at[number];

	metric_fit(entry->metric, entries->is_ipc);
	entry->fit = fit_text(entry->metric);
	entry->training = training_text(entry->metric);
}

static int compare_entries(const void *a, const void *b)
{
	const struct metric *first = ((const struct entry *)a)->metric,
			    *second = ((const struct entry *)b)->metric;
	int by_key = strcmp(first->key, second->key);

	return by_key ? by_key
		      : strcmp(first->pmu ? first->pmu : "", second->pmu ? second->pmu : "");
}

static char *head_text(const struct model *model)
{
	json_t *sketched = json_array();

	EACH (workload, model->sketched)
		json_array_append_new(sketched, json_integer((json_int_t)*workload));
	return text_of(json_pack(
		"{ss si ss ss so so so sI so s{so so so} ss}", "format", MODEL_FORMAT, "version",
		MODEL_VERSION, "time", model->time, "work", model->work, "time_unit",
		json_text(model->time_unit), "cpu", json_text(model->cpu), "origin",
		json_text(model->origin), "workloads", (json_int_t)model->workloads, "sketched",
		sketched, "error", "robust", json_figure(model->error.robust), "published",
		json_figure(model->error.published), "baseline", json_figure(model->error.baseline),
		"ceiling", model->error.published_wins ? "published" : "robust"));
}

static bool has_finite_throughputs(const struct envelope *envelope)
{
	bool finite = !envelope->has_unbounded || isfinite(envelope->unbounded);

	EACH (point, envelope->hull)
		finite &= (bool)isfinite(point->throughput);
	EACH (point, envelope->front)
		finite &= (bool)isfinite(point->throughput);
	return finite;
}

/* Refuses a model that could not be used once it was written. */
static int check_metrics(const struct model *model, struct error *error)
{
	EACH (metric, model->metrics) {
		if (metric_check_size(*metric, error))
			return -1;
		if (!has_finite_throughputs(&(*metric)->envelope))
			return FAIL(error,
				    "%s: a throughput is too large to store\nCheck the input's "
				    "Time column.",
				    (*metric)->name);
	}
	return 0;
}

static int write_file(const char *path, const char *head, const struct entries *entries,
		      struct error *error)
{
	enum { ROOM_FOR_PUNCTUATION = 64 };
	size_t size = strlen(head) + ROOM_FOR_PUNCTUATION;
	struct output output;

	EACH (entry, *entries)
		size += strlen(entry->fit) + strlen(entry->training) + strlen(",,\n");
	if (size > MAX_MODEL_BYTES)
		return FAIL(error,
			    "%s: not written: it would be larger than the limit of %d MiB\nTrain "
			    "on fewer events.",
			    path, MAX_MODEL_BYTES >> 20);
	if (output_open(&output, path, error))
		return -1;
	fprintf(output.file, "%.*s,\"metrics\":[", (int)strlen(head) - 1, head);
	EACH (entry, *entries)
		fprintf(output.file, "%s%s", entry == entries->at ? "" : ",", entry->fit);
	fputs("],\n\"training\":[", output.file);
	EACH (entry, *entries)
		fprintf(output.file, "%s\n%s", entry == entries->at ? "" : ",", entry->training);
	fputs("]}\n", output.file);
	return output_commit(&output, error);
}

int model_save(struct model *model, const char *path, unsigned jobs, struct error *error)
{
	struct entries entries = { .is_ipc = model_is_of_ipc(model) };

	if (check_metrics(model, error))
		return FAIL(error, "%s: not written: %s", path, error->message);
	model->error = holdout_error(model, jobs);
	EACH (metric, model->metrics)
		*APPEND(entries) = (struct entry){ .metric = *metric };
	SORT(entries, compare_entries);
	threads_each(jobs, entries.count, fill_entry, &entries);

	char *head = head_text(model);
	int status = write_file(path, head, &entries, error);

	EACH (entry, entries) {
		free(entry->fit);
		free(entry->training);
	}
	free(entries.at);
	free(head);
	return status;
}
