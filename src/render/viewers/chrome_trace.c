/*
 * Chrome's trace JSON: for each thread, its states over time with the stacks nested in them. The
 * rows of a thread are laid end to end, so their lengths are true, and their order within a block
 * of time is not.
 */
#include <math.h>

#include "base/json.h"
#include "render/lane_rows.h"
#include "render/viewers/cpu_profile.h"
#include "render/viewers/viewers.h"

struct writer {
	FILE *out;
	const struct recording *recording;
	uint32_t column; /* whose samples are the running time */
	double scale; /* from their periods to ns */
	bool has_samples, has_states, has_written;
	double busy; /* the ns of all rows that are not idle */

	const struct history_thread *thread; /* in hand */
	uint64_t now; /* in ns */
	struct cpu_profile profile;
	VECTOR(const char *) open; /* the outermost first */
	VECTOR(const char *) names; /* of the next row, the innermost first */
};

static void put_event(struct writer *writer, json_t *event)
{
	json_object_update_new(
		event, json_pack("{sI sI}", "pid", (json_int_t)(writer->thread->pid & INT32_MAX),
				 "tid", (json_int_t)(writer->thread->tid & INT32_MAX)));
	fputs(writer->has_written ? ",\n" : "", writer->out);
	json_dumpf(event, writer->out, JSON_COMPACT | JSON_REAL_PRECISION(15));
	json_decref(event);
	writer->has_written = true;
}

/* Pairs of a beginning and an end nest whatever a viewer rounds, and need no sorting. */
static void put_edge(struct writer *writer, const char *phase, size_t depth)
{
	put_event(writer, json_pack("{ss ss ss sf}", "ph", phase, "name", writer->open.at[depth],
				    "cat", !depth && writer->has_states ? "state" : "function",
				    "ts", (double)writer->now / 1e3));
}

static void close_down_to(struct writer *writer, size_t depth)
{
	while (writer->open.count > depth)
		put_edge(writer, "E", --writer->open.count);
}

static void list_names(struct writer *writer, const struct trace_row *row)
{
	struct calls *calls = writer->recording->calls;

	writer->names.count = 0;
	for (uint32_t frame = row->frame; frame != NO_FRAME; frame = calls_parent(calls, frame)) {
		struct source_frames frames =
			code_source(&calls->code, calls_location(calls, frame));

		EACH (each, frames)
			*APPEND(writer->names) = each->function;
	}
	if (writer->has_states)
		*APPEND(writer->names) = lane_state_words(row->is_passive ? WALL_IDLE
							  : row->state	  ? row->state
									  : WALL_RUNNING);
}

/* In ns; 0 for a row that is not drawn. */
static uint64_t length_of(const struct writer *writer, const struct trace_row *row)
{
	double sampled = row->column == writer->column ? row->value * writer->scale : 0,
	       timed = row->state == WALL_RUNNING && writer->has_samples ? 0 : row->thread_ns;

	return (uint64_t)fmin(fmax(round(row->state ? timed : sampled), 0), 0x1p53);
}

/* Samples come at no exact pace, so a pause that is shorter than the row is none. */
static void put_row(struct writer *writer, const struct trace_row *row)
{
	uint64_t length = length_of(writer, row);
	size_t shared = 0;

	list_names(writer, row);
	if (row->from > writer->now + length) {
		close_down_to(writer, 0);
		writer->now = row->from;
	}
	while (shared < MIN(writer->open.count, writer->names.count) &&
	       writer->open.at[shared] == writer->names.at[writer->names.count - 1 - shared])
		shared++;
	close_down_to(writer, shared);
	while (writer->open.count < writer->names.count) {
		const char *name = writer->names.at[writer->names.count - 1 - writer->open.count];

		*APPEND(writer->open) = name;
		put_edge(writer, "B", writer->open.count - 1);
	}
	if (!row->is_passive)
		cpu_profile_add(&writer->profile, writer->open.at, writer->open.count, writer->now,
				writer->now + length);
	writer->now += length;
}

/* It takes the data. */
static void put_profile_event(struct writer *writer, const char *name, json_t *data)
{
	char id[16];

	snprintf(id, sizeof(id), "0x%x", writer->profile.root);
	put_event(writer, json_pack("{ss ss ss ss si s{so}}", "ph", "P", "name", name, "cat",
				    "samples", "id", id, "ts", 0, "args", "data", data));
}

static void end_thread(struct writer *writer)
{
	if (!writer->thread)
		return;
	close_down_to(writer, 0);
	put_profile_event(writer, "Profile", json_pack("{si}", "startTime", 0));
	put_profile_event(writer, "ProfileChunk", cpu_profile_finish(&writer->profile));
}

static void begin_thread(struct writer *writer, const struct history_thread *thread)
{
	char *name = viewers_thread_name(thread);

	end_thread(writer);
	cpu_profile_start(&writer->profile, writer->busy);
	writer->thread = thread;
	writer->now = 0;
	put_event(writer, json_pack("{ss ss s{ss}}", "ph", "M", "name", "thread_name", "args",
				    "name", name));
	if (thread->tid == thread->pid)
		put_event(writer, json_pack("{ss ss s{ss}}", "ph", "M", "name", "process_name",
					    "args", "name", name));
	free(name);
}

static int compare_rows(const void *a, const void *b)
{
	const struct trace_row *first = *(const struct trace_row *const *)a,
			       *second = *(const struct trace_row *const *)b;

	if (first->tid != second->tid)
		return COMPARE(first->tid, second->tid);
	return first->from != second->from ? COMPARE(first->from, second->from)
					   : COMPARE(first, second);
}

/* The samples of another event than a clock are stretched until those of the busiest thread fill
 * the run. */
static double scale_of(const struct history *history, uint32_t column)
{
	double *sums = xcalloc(history->threads.count, sizeof(*sums)), most = 0, end = 0;

	EACH (row, history->rows) {
		double *sum = &sums[history_thread(history, row->tid) - history->threads.at];

		*sum += !row->state && row->column == column ? row->value : 0;
		most = fmax(most, *sum);
		end = fmax(end, (double)row->to);
	}
	free(sums);
	return end > 0 && most > 0 ? end / most : 1e3;
}

static void choose_samples(struct writer *writer, const struct event *weighed_by)
{
	const struct history *history = &writer->recording->calls->history;

	writer->column = history->clock;
	for (uint32_t column = 0;
	     weighed_by && !weighed_by->wall && column < writer->recording->calls->events.count;
	     column++)
		writer->column = viewers_event(writer->recording, column) == weighed_by
					 ? column
					 : writer->column;
	writer->scale =
		!weighed_by || viewers_is_time(weighed_by) ? 1 : scale_of(history, writer->column);
	writer->has_samples = writer->has_states = false;
	EACH (row, history->rows) {
		writer->has_samples |= !row->state && row->column == writer->column;
		writer->has_states |= row->state;
	}
}

static void put_workload(struct writer *writer, const struct workload *workload)
{
	struct calls *calls = workload->analysis->recording->calls;
	VECTOR(const struct trace_row *) rows = { 0 };

	writer->recording = workload->analysis->recording;
	writer->thread = NULL;
	code_find_sources(&calls->code);
	choose_samples(writer, workload->parts.weighed_by);
	EACH (row, calls->history.rows)
		if (length_of(writer, row))
			*APPEND(rows) = row;
	SORT(rows, compare_rows);
	EACH (row, rows)
		writer->busy += (*row)->is_passive ? 0 : (double)length_of(writer, *row);
	EACH (row, rows) {
		if (!writer->thread || writer->thread->tid != (*row)->tid)
			begin_thread(writer, history_thread(&calls->history, (*row)->tid));
		put_row(writer, *row);
	}
	end_thread(writer);
	free(rows.at);
}

int render_trace(FILE *out, const struct report *report, const struct view *view,
		 struct error *error)
{
	struct writer writer = { .out = out };

	(void)view;
	if (viewers_check(report, "trace", error))
		return -1;
	if (report->inputs.count > 1)
		return FAIL(error, "--format trace takes one recording, as the threads of several "
				   "may have the same IDs\nWrite a trace of each.");
	if (!report->inputs.at[0]->recording.calls->history.rows.count)
		return FAIL(error,
			    "%s: --format trace needs the threads of the samples, which this "
			    "recording does not have\nUse --format pprof, or record again.",
			    report->inputs.at[0]->recording.name);
	fputs("{\"displayTimeUnit\":\"ms\",\"traceEvents\":[\n", out);
	put_workload(&writer, report->workloads.at);
	fputs("\n]}\n", out);
	free(writer.open.at);
	free(writer.names.at);
	return 0;
}
