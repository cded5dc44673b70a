#include "read/perfdata/perfdata.h"

#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "read/perfdata/stream.h"

enum { WORTH_A_THREAD = 512 << 10 };

bool perfdata_recognises(struct span start)
{
	return span_starts(start, "PERFILE2") || span_starts(start, "2ELIFREP") ||
	       span_starts(start, "PERFFILE");
}

/* The files of perf record --threads. */
struct shards {
	VECTOR(struct stream) streams;
};

static int open_shards(struct shards *shards, const struct source *source, struct error *error)
{
	for (;;) {
		char *path = xasprintf("%s/data.%zu", source->directory, shards->streams.count);
		bool exists = !access(path, F_OK);

		if (exists)
			*APPEND(shards->streams) =
				(struct stream){ .input = xmalloc(sizeof(struct input)),
						 .end = UINT64_MAX };

		int status =
			exists ? input_open(LAST(shards->streams).input, path, NULL, error) : 0;

		free(path);
		if (status || !exists)
			return status;
	}
}

/* They have no rounds, so the one that lags goes next, and the queue holds what is ahead. */
static int read_shards(struct perfdata *perfdata, struct error *error)
{
	struct shards shards = { 0 };
	int status = open_shards(&shards, perfdata->source, error);

	while (!status) {
		struct stream *next = NULL;

		EACH (stream, shards.streams)
			if (!stream->done && (!next || stream->newest < next->newest))
				next = stream;
		if (!next)
			break;
		status = stream_advance(next, perfdata, error);
	}
	perfdata->file = perfdata->source->input.name;
	EACH (stream, shards.streams) {
		input_close(stream->input);
		free(stream->input);
		stream_free(stream);
	}
	free(shards.streams.at);
	return status;
}

static int read_records(struct perfdata *perfdata, struct error *error)
{
	struct input *input = &perfdata->source->input;
	uint64_t offset, size;

	if (header_read(perfdata, &offset, &size, error) || input_skip(input, offset, error))
		return -1;

	struct stream stream = { .input = input, .end = size == UINT64_MAX ? size : offset + size };
	int status = 0;

	while (!status && !stream.done)
		status = stream_advance(&stream, perfdata, error);
	stream_free(&stream);
	return status || (perfdata->source->directory && read_shards(perfdata, error)) ? -1 : 0;
}

static void add_warnings(const struct perfdata *perfdata)
{
	struct recording *recording = perfdata->source->recording;
	/* Newer perf sums up at the end what the kernel reported on the way. */
	unsigned long long lost = MAX(perfdata->lost_records, perfdata->lost_samples);

	if (lost)
		RECORDING_LIMIT(recording, LIMIT_LOST_SAMPLES,
				"perf lost %llu sample%s, so the counts are too low. Record with a "
				"larger -m or a lower -F",
				lost, plural(lost));
	if (perfdata->strays)
		warnings_add(&recording->warnings, "unknown-samples",
			     "left out %llu samples of events that the file does not describe",
			     (unsigned long long)perfdata->strays);
	if (perfdata->misses_children)
		warnings_add(
			&recording->warnings, "group-read-not-inherited",
			"before Linux 6.12, a group read misses threads and children "
			"that the program starts, and this one does. Record with -a to have them");
	if (recording->has_group_reads && scope_is_code(recording->by))
		warnings_add(
			&recording->warnings, "approximate-ratios",
			"a group read spans all that ran since the one before, so the ratios of "
			"each %s are approximate",
			scope_name(recording->by));
}

static int finish(struct perfdata *perfdata, struct error *error)
{
	if (!perfdata->has_columns)
		return FAIL(error,
			    "%s: it holds no samples\nRecord a longer run, or with a higher -F.",
			    perfdata->file);
	if (order_finish(&perfdata->order, error))
		return -1;
	stacks_finish(&perfdata->stacks);
	perfdata->trace.is_of_machine |= perfdata->is_of_machine;
	perfdata->trace.has_gaps |=
		perfdata->is_throttled || perfdata->lost_records || perfdata->lost_samples;
	/* With -I, perf ends on counts that no round closes, and that perf script leaves out. */
	if (scheduler_finish(&perfdata->scheduler, error) ||
	    trace_finish(&perfdata->trace, error) ||
	    (!perfdata->deltas.slice.interval &&
	     counter_deltas_end(&perfdata->deltas, NAN, false, error)))
		return -1;
	add_warnings(perfdata);
	return 0;
}

int perfdata_read(struct source *source, struct error *error)
{
	struct perfdata perfdata = {
		.source = source,
		.file = source->input.name,
		.stacks.trace = &perfdata.trace,
		.scheduler.trace = &perfdata.trace,
		.deltas = { .recording = source->recording,
			    .batcher = source->batcher,
			    .by = source->options->by },
	};

	source_start_trace(source, &perfdata.trace, false);
	perfdata.stacks.unwinder.code = perfdata.trace.machine.code;
	perfdata.wants_parts = perfdata.trace.folds.by;
	perfdata.order.window = perfdata.trace.windows.length;
	perfdata.order.queue =
		queue_new(queued_record_deliver, &perfdata,
			  source->options->jobs > 1 &&
				  (source->input.size > WORTH_A_THREAD || source->directory));

	int status = read_records(&perfdata, error);

	/* If an item failed, it came before whatever failed here. */
	status = queue_wait(perfdata.order.queue, error) || status || finish(&perfdata, error);

	attrs_free(&perfdata.attrs);
	tracing_free(&perfdata.tracing);
	order_free(&perfdata.order);
	queue_free(perfdata.order.queue);
	scheduler_free(&perfdata.scheduler);
	free(perfdata.sched_sources.at);
	trace_free(&perfdata.trace);
	counter_deltas_free(&perfdata.deltas);
	names_free(&perfdata.counter_index);
	free(perfdata.counter_totals.at);
	free(perfdata.fields.at);
	stacks_free(&perfdata.stacks);
	return status ? -1 : 0;
}
