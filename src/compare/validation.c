#include "compare/validation.h"

#include <stdio.h>
#include <sys/stat.h>

#include "base/spool.h"
#include "spire/holdout.h"

/* A file is read twice, so what comes through a pipe is stored first. */
struct subject_file {
	const char *given;
	char *path;
	FILE *copy;
	struct model *model;
};

static int prepare(struct subject_file *file, const struct read_options *options,
		   const struct warning_sink *sink, struct error *error)
{
	struct warnings warnings = { 0 };
	struct stat status;

	if (!strcmp(file->given, "-") ||
	    (!stat(file->given, &status) && S_ISFIFO(status.st_mode))) {
		struct input input;

		file->copy = input_open(&input, file->given, NULL, error)
				     ? NULL
				     : scratch_copy(&input, error);
		input_close(&input);
		if (!file->copy)
			return -1;
	}
	file->path = file->copy ? xasprintf("/proc/self/fd/%d", fileno(file->copy))
				: xstrdup(file->given);
	file->model = train_source(
		file->given,
		&(struct producer){ read_produce, &(struct file_to_read){ file->path, options } },
		options->time, options->work, &warnings, error);
	sink->show(sink->context, file->given, &warnings);
	warnings_free(&warnings);
	return file->model ? 0 : -1;
}

static void note_ceilings(struct validation *validation, const struct workload *workload,
			  struct trial *trial)
{
	EACH (ceiling, *workload_ceilings(workload)) {
		if (ceiling->role > ROLE_SYMPTOM || isnan(ceiling->value))
			continue;

		uint32_t number = names_add(&validation->metrics, span_of(ceiling->event->key));
		double robust = robust_ceiling(ceiling->metric->robust, ceiling->rate);

		EXTEND(trial->ceilings, (size_t)number + 1);
		trial->ceilings.at[number] = robust;
		trial->predicted[PREDICT_PUBLISHED] =
			fmin(trial->predicted[PREDICT_PUBLISHED], ceiling->estimate);
		if (!ceiling->is_dead)
			trial->predicted[PREDICT_ROBUST_ALONE] =
				fmin(trial->predicted[PREDICT_ROBUST_ALONE], robust);
		if (ceiling->role == ROLE_CAUSE)
			trial->predicted[PREDICT_CAUSES] =
				fmin(trial->predicted[PREDICT_CAUSES], ceiling->value);
	}
}

static int add_trial(struct validation *validation, const struct workload *workload,
		     struct error *error)
{
	/* The model is on trial, so its finding counts even where top-down overrules it. */
	const struct breakdown *roofline = workload_breakdown(workload, &roofline_method);
	const struct cause *found = roofline->found;
	struct arena *arena = &validation->arena;

	if (!workload_ceilings(workload)->lowest)
		return FAIL(error,
			    "%s: no other file has any of its events\nValidate recordings of the "
			    "same events on one CPU.",
			    workload->name);

	struct trial trial = {
		.name = arena_strdup(arena, workload->name),
		.measured = workload->totals.throughput,
		.predicted = { workload_ceilings(workload)->lowest->value, NAN, NAN, NAN, NAN,
			       NAN },
		.low = workload_ceilings(workload)->lowest->low,
		.high = workload_ceilings(workload)->lowest->high,
		.lowest = arena_strdup(arena, workload_ceilings(workload)->lowest->event->name),
		.verdict = found ? arena_strdup(arena, found->name) : NULL,
		.category = found ? found->category : CATEGORY_UNKNOWN,
		.confidence = confidence_with(
			roofline->doubts |
			doubt_if(workload_topdown_agrees(workload, &roofline_method) == ANSWER_NO,
				 DOUBT_METHODS_DISAGREE)),
		.agrees = workload_topdown_agrees(workload, &roofline_method),
	};

	note_ceilings(validation, workload, &trial);
	*APPEND(validation->trials) = trial;
	return 0;
}

/* What is being validated. */
struct subjects {
	struct validation *validation;
	const struct subject_file *files;
	const struct analysis_options *options;
	bool has_common_error;
	struct model_error
		common_error; /* of the models that lack none of the sketched workloads */
};

/* It is found from the sketched workloads alone, which of many files are few. */
static struct model_error error_without(struct subjects *subjects, const struct model *own,
					const struct model *others)
{
	unsigned jobs = subjects->options->read.jobs;

	if (others->sketched.count < MAX_SKETCHED_WORKLOADS ||
	    own->sketched.at[0] <= LAST(others->sketched))
		return holdout_error(others, jobs);
	if (!subjects->has_common_error)
		subjects->common_error = holdout_error(others, jobs);
	subjects->has_common_error = true;
	return subjects->common_error;
}

static int try_file(struct subjects *subjects, const struct subject_file *file,
		    struct model *others, struct error *error)
{
	struct analysis_options options = *subjects->options;
	struct report report = { .options = &options };

	options.model = others;
	options.model_name = "the other files";
	others->error = error_without(subjects, file->model, others);

	int status = report_add_source(
		&report, file->given,
		&(struct producer){ read_produce,
				    &(struct file_to_read){ file->path, &options.read } },
		error);

	/* Of each command, the kind of core that ran most. */
	EACH (workload, report.workloads)
		if (!status && (workload == report.workloads.at ||
				workload->analysis != workload[-1].analysis))
			status = add_trial(subjects->validation, workload, error);
	report_free(&report);
	return status;
}

static int add_files(struct model *model, const struct subject_file *files, size_t from, size_t to,
		     struct error *error)
{
	for (size_t i = from; i < to; i++)
		if (model_merge(model, files[i].model, error))
			return FAIL(error, "%s: %s", files[i].given, error->message);
	return 0;
}

/*
 * Leaves out each file of a range in turn, given the model of all outside it. Merging is exact, so
 * each half can start from that model and the other half.
 */
static int leave_out(struct subjects *subjects, size_t from, size_t to, struct model *outside,
		     struct error *error)
{
	size_t middle = (from + to) / 2;

	if (to - from == 1)
		return try_file(subjects, &subjects->files[from], outside, error);

	struct model *copy = model_new();
	int status = model_merge(copy, outside, error) ||
		     add_files(copy, subjects->files, middle, to, error) ||
		     leave_out(subjects, from, middle, copy, error);

	model_free(copy);
	return status || add_files(outside, subjects->files, from, middle, error) ||
			       leave_out(subjects, middle, to, outside, error)
		       ? -1
		       : 0;
}

static double ceiling_in(const struct trial *trial, size_t metric)
{
	return metric < trial->ceilings.count && trial->ceilings.at[metric] > 0
		       ? trial->ceilings.at[metric]
		       : NAN;
}

static double miss_of(const struct trial *trial, size_t metric)
{
	return fabs(trial_error(trial, ceiling_in(trial, metric)));
}

/* Offers the metric to each trial as the one that did best on the other workloads. */
static void offer_event(struct validation *validation, size_t metric, double *least)
{
	double sum = 0, count = 0;

	EACH (trial, validation->trials) {
		sum += fmax(miss_of(trial, metric), 0);
		count += !isnan(miss_of(trial, metric));
	}
	EACH (trial, validation->trials) {
		double mean = (sum - miss_of(trial, metric)) / (count - 1);

		if (mean < *least) {
			*least = mean;
			trial->predicted[PREDICT_BEST_EVENT] = ceiling_in(trial, metric);
			trial->best_event = validation->metrics.at[metric].at;
		}
		least++;
	}
}

/* Both baselines know only the other workloads. */
static void add_baselines(struct validation *validation)
{
	size_t count = validation->trials.count;
	double *least = xcalloc(count, sizeof(*least)), sum = 0;

	EACH (trial, validation->trials)
		sum += trial->measured;
	EACH (trial, validation->trials) {
		trial->predicted[PREDICT_MEAN] = (sum - trial->measured) / ((double)count - 1);
		least[trial - validation->trials.at] = INFINITY;
	}
	for (size_t metric = 0; metric < validation->metrics.count; metric++)
		offer_event(validation, metric, least);
	free(least);
}

static void add_up(struct validation *validation, const struct trial *trial)
{
	for (int predictor = 0; predictor < PREDICTOR_COUNT; predictor++) {
		struct score *score = &validation->scores[predictor];
		double error = trial_error(trial, trial->predicted[predictor]);

		if (!isfinite(error))
			continue;
		score->exceeded += error < 0 ? 1 : 0;
		score->count++;
		score->mean_error += (fabs(error) - score->mean_error) / (double)score->count;
	}
	validation->ranged += isnan(trial->low) ? 0 : 1;
	validation->covered += trial->low <= trial->measured && trial->measured <= trial->high;
	validation->comparable += trial->agrees != ANSWER_UNKNOWN;
	validation->agreeing += trial->agrees == ANSWER_YES;
}

int validate(struct validation *validation, char *const *paths, size_t count,
	     const struct analysis_options *options, const struct warning_sink *sink,
	     struct error *error)
{
	struct subject_file *files = xcalloc(count, sizeof(*files));
	struct model *outside = model_new();
	int status = 0;

	*validation = (struct validation){ 0 };
	for (size_t i = 0; i < count && !status; i++) {
		files[i].given = paths[i];
		status = prepare(&files[i], &options->read, sink, error);
	}
	if (!status)
		status = leave_out(
			&(struct subjects){ validation, files, options, .has_common_error = false },
			0, count, outside, error);
	add_baselines(validation);
	EACH (trial, validation->trials)
		add_up(validation, trial);
	model_free(outside);
	for (struct subject_file *file = files; file < files + count; file++) {
		if (file->copy)
			fclose(file->copy);
		free(file->path);
		model_free(file->model);
	}
	free(files);
	return status;
}

void validation_free(struct validation *validation)
{
	EACH (trial, validation->trials)
		free(trial->ceilings.at);
	free(validation->trials.at);
	names_free(&validation->metrics);
	arena_free(&validation->arena);
}

const char *predictor_name(enum predictor predictor)
{
	static const char *const names[PREDICTOR_COUNT] = { "robust",	     "causes_only",
							    "published",     "best_event",
							    "training_mean", "robust_alone" };

	return names[predictor];
}
