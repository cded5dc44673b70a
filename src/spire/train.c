#include "spire/train.h"

#include "base/threads.h"
#include "counts/by_command.h"

void trainer_init(struct trainer *trainer, const struct recording *recording, size_t sketch_points)
{
	*trainer = (struct trainer){ .recording = recording,
				     .model = model_new(),
				     .sketch_points = sketch_points };
}

void trainer_learn_events(struct trainer *trainer)
{
	while (trainer->metrics.count < trainer->recording->events.count) {
		const struct event *event = &trainer->recording->events.at[trainer->metrics.count];

		*APPEND(trainer->metrics) =
			model_metric(trainer->model, event->name, event->key, event->pmu);
	}
}

void trainer_add_plot(struct trainer *trainer, const struct event_samples *samples,
		      const struct plot *plot)
{
	metric_add(trainer->metrics.at[samples->event], plot, samples->rows,
		   trainer->sketch_points);
}

static void add_plot(void *context, const struct event_samples *samples, const struct plot *plot)
{
	trainer_add_plot(context, samples, plot);
}

static void trainer_add(struct trainer *trainer, const struct pairing *pairing)
{
	trainer_learn_events(trainer);
	for (size_t pmu = 0; pmu < pairing->time_work.pmus.count; pmu++)
		plot_each(&pairing->paired[pmu], add_plot, trainer);
}

static bool has_samples(const struct model *model)
{
	EACH (metric, model->metrics)
		if ((*metric)->samples)
			return true;
	return false;
}

/* Hands over the model; NULL, with the reason, if there were no samples. */
static struct model *finish(struct trainer *trainer, const struct time_work *time_work,
			    struct error *error)
{
	const struct recording *recording = trainer->recording;
	const struct pmu *pmu = time_work_main_pmu(time_work);
	struct model *model = trainer->model;

	if (!has_samples(model)) {
		time_work_refuse(time_work, error);
		return NULL;
	}
	model->time = arena_strdup(&model->arena, recording->events.at[pmu->time].name);
	model->work = arena_strdup(&model->arena, recording->events.at[pmu->work].name);
	model->time_unit = arena_strdup(&model->arena, recording->events.at[pmu->time].unit);
	model->cpu = arena_strdup(&model->arena, recording->cpu_id);
	model->origin = "trained";
	model_seal(model);
	trainer->model = NULL;
	return model;
}

void trainer_free(struct trainer *trainer)
{
	model_free(trainer->model);
	free(trainer->metrics.at);
}

struct command_trainer {
	struct trainer trainer;
	struct pairing pairing;
};

struct training {
	struct recording recording;
	struct base_names time_work;
	VECTOR(struct command_trainer *) commands;
};

static int take(void *context, const struct batch *batch, struct error *error)
{
	struct command_trainer *own = context;

	if (pairing_pair(&own->pairing, batch, false, error))
		return -1;
	trainer_add(&own->trainer, &own->pairing);
	return 0;
}

static struct sink open_command(void *context, uint32_t command)
{
	struct training *training = context;
	struct command_trainer *own = *APPEND(training->commands) = xmalloc(sizeof(*own));

	(void)command;
	trainer_init(&own->trainer, &training->recording, SKETCH_POINTS);
	pairing_init(&own->pairing, &training->recording, training->time_work, true);
	return (struct sink){ take, NULL, own };
}

/* A command without samples is left out, unless all are such. */
static struct model *finish_commands(struct training *training, struct error *error)
{
	struct model *sum = NULL;

	if (!training->commands.count)
		open_command(training, 0);
	EACH (each, training->commands) {
		struct model *model = finish(&(*each)->trainer, &(*each)->pairing.time_work, error);

		if (!sum || !model) {
			sum = sum ? sum : model;
			continue;
		}

		int status = model_merge(sum, model, error);

		model_free(model);
		if (status) {
			model_free(sum);
			return NULL;
		}
	}
	return sum;
}

struct model *train_source(const char *name, const struct producer *producer, const char *time,
			   const char *work, struct warnings *warnings, struct error *error)
{
	struct training training = { .time_work = { time, work, NULL } };
	struct by_command by_command = { .open = open_command, .context = &training };
	struct sink sink = by_command_sink(&by_command, false);
	struct model *model = NULL;

	recording_init(&training.recording, name);
	if (!producer->run(producer->context, &training.recording, &sink, error))
		model = finish_commands(&training, error);
	warnings_copy(warnings, &training.recording.warnings);
	EACH (each, training.commands) {
		time_work_warn(&(*each)->pairing.time_work, warnings);
		pairing_free(&(*each)->pairing);
		trainer_free(&(*each)->trainer);
		free(*each);
	}
	free(training.commands.at);
	by_command_free(&by_command);
	recording_free(&training.recording);
	return model;
}

struct file_queue {
	char *const *paths;
	size_t count;
	struct read_options options;
	const struct warning_sink *sink;
	atomic_size_t next;
	struct tickets turns; /* a file's turn guards the rest */
	struct model *sum;
	atomic_bool failed;
	struct error *error;
};

static void add_to_sum(struct file_queue *queue, const char *path, struct model **own,
		       struct error *error)
{
	struct model *model = *own;

	if (model && !queue->sum) {
		queue->sum = model;
		*own = NULL;
		return;
	}
	if (model && !model_merge(queue->sum, model, error))
		return;
	if (model)
		error_format(error, "%s: %s", path, error->message);
	*queue->error = *error;
	queue->failed = true;
}

static void train_some(void *context)
{
	struct file_queue *queue = context;

	for (size_t i; (i = queue->next++) < queue->count;) {
		struct warnings warnings = { 0 };
		struct error error;
		struct producer reader = {
			read_produce, &(struct file_to_read){ queue->paths[i], &queue->options }
		};
		struct model *model =
			queue->failed ? NULL
				      : train_source(queue->paths[i], &reader, queue->options.time,
						     queue->options.work, &warnings, &error);

		ticket_await(&queue->turns, i);
		if (!queue->failed) {
			queue->sink->show(queue->sink->context, queue->paths[i], &warnings);
			add_to_sum(queue, queue->paths[i], &model, &error);
		}
		ticket_end(&queue->turns);
		model_free(model);
		warnings_free(&warnings);
	}
}

struct model *train_files(char *const *paths, size_t count, const struct read_options *options,
			  const struct warning_sink *sink, struct error *error)
{
	struct file_queue queue = { paths, count, *options, sink, 0, TICKETS_INITIALIZER,
				    NULL,  false, error };
	unsigned threads = (unsigned)MAX(MIN(options->jobs, count), 1);

	queue.options.jobs = options->jobs / threads;
	threads_run(threads, train_some, &queue);
	if (!queue.failed)
		return queue.sum;
	model_free(queue.sum);
	return NULL;
}
