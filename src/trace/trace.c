#include "trace/trace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "trace/code_parts.h"
#include "trace/programs.h"
#include "trace/sampled_time.h"

/* From this many locations on, their reports are not held in memory beside a debug file. */
enum { MANY_LOCATIONS = 8192 };
/* Samples are weighed in stretches of this share of the run so far, and of no less CPU time. */
#define STRETCH_SHARE (1.0 / 64)
#define LEAST_STRETCH_NS 20e6
/* With less CPU time for each moment in which it ran, a program counts as serial. */
#define LEAST_PARALLELISM 1.1

void trace_init(struct trace *trace, struct recording *recording, struct batcher *batcher,
		struct trace_options options)
{
	enum scope by = !batcher->sink->take_parts ? BY_NOTHING
			: options.by		   ? options.by
						   : BY_FUNCTION;
	struct calls *calls = calls_new(options.search);

	*trace = (struct trace){
		.recording = recording,
		.calls = calls,
		.machine.code = &calls->code,
		.windows = { recording, batcher, (uint64_t)ceil(options.window_ms * 1e6),
			     .slice = { .timed = true, .part = NO_PART } },
		.folds = { &trace->windows, &trace->machine, calls, .by = by },
		.wall.folds = &trace->folds,
		.parts_were_asked_for = options.by,
		.has_no_stacks = options.has_no_stacks,
	};
	for (uint32_t column = 0; column < WALL_COUNT && !trace->windows.length; column++)
		trace->windows.wall_columns[column] = column + 1;
}

int trace_add_column(struct trace *trace, struct span name, uint32_t group, struct error *error)
{
	trace->recording->by = trace->folds.by;
	return windows_add_column(&trace->windows, name, group, error);
}

static struct weighed weighed_so_far(const struct trace *trace)
{
	const struct wall_clock *wall = &trace->wall;
	const struct sampled_time *time = &trace->windows.time;

	if (!wall->has_started)
		return (struct weighed){ 1e9 * time->span, 1e9 * time->running, 1e9 * time->cpu };
	return (struct weighed){ wall->totals[WALL_TIME],
				 wall->totals[WALL_RUNNING] + wall->totals[WALL_RUNQUEUE] +
					 wall->totals[WALL_THROTTLED],
				 wall->cpu_ns };
}

/* The polls know the CPU time that no sample saw. The last samples are weighed like the whole run.
 */
static void weigh(struct trace *trace, struct weighed now, bool is_last)
{
	bool is_polled = !trace->windows.length;
	struct weighed before = is_polled && is_last ? (struct weighed){ 0 } : trace->weighed;

	calls_weigh(trace->calls, is_polled ? POLLED_CLOCK : windows_clock(&trace->windows),
		    fmax(now.elapsed - before.elapsed, 0), is_polled ? now.cpu - before.cpu : NAN);
	trace->weighed = now;
}

void trace_weigh(struct trace *trace)
{
	struct weighed now = weighed_so_far(trace);

	if (now.cpu >= trace->weighed.cpu + LEAST_STRETCH_NS &&
	    now.span >= trace->weighed.span * (1 + STRETCH_SHARE))
		weigh(trace, now, false);
}

void trace_add_spot(struct trace *trace, const struct sample_id *id, uint64_t address,
		    double weight, const struct snapshot *snapshot)
{
	spots_add(&trace->calls->spots, id, machine_maps(&trace->machine, id->pid), address, weight,
		  snapshot);
}

static int take_sample(struct trace *trace, const struct observation *seen, struct error *error)
{
	struct windows *windows = &trace->windows;
	const struct sample_id *id = &seen->id;
	struct trace_row row = { id->time,
				 id->time,
				 id->pid,
				 id->tid,
				 id->cpu,
				 seen->sample.frame,
				 .column = seen->sample.column,
				 .samples = seen->sample.value > 0,
				 .is_of_caller = seen->sample.is_of_caller,
				 .value = seen->sample.value };

	if (folds_add(&trace->folds, &row, error))
		return -1;
	if (!windows->length)
		return 0;
	trace_weigh(trace);
	if ((trace->wall.has_started && wall_clock_advance(&trace->wall, id->time, error)) ||
	    windows_add(windows, id->time, row.column, row.value, error))
		return -1;
	return windows->by_reads && seen->sample.ends_read ? windows_end_read(windows, error) : 0;
}

int trace_observe(struct trace *trace, const struct observation *seen, struct error *error)
{
	if (seen->kind == OBSERVED_SAMPLE)
		return take_sample(trace, seen, error);
	if (seen->kind == OBSERVED_STATE)
		return wall_clock_set(&trace->wall, &seen->id, seen->state, error);
	if (folds_have_programs(&trace->folds))
		programs_observe(trace->recording, &trace->machine, seen);
	if (seen->kind == OBSERVED_NAME && trace->folds.journal)
		journal_rename(trace->folds.journal, seen);
	if (seen->kind != OBSERVED_EXIT ||
	    (trace->folds.by != BY_THREAD && trace->folds.by != BY_PROCESS))
		machine_observe(&trace->machine, seen);
	return 0;
}

static const char *polled_name(const struct recording *recording, uint32_t column)
{
	const char *name = column == POLLED_FAULTS ? "page-faults" : "task-clock";

	if (column < WALL_COUNT)
		return wall_name((enum wall_column)column);
	EACH (known, recording->events)
		if (!strcmp(known->canonical, name))
			return known->name;
	return name;
}

/* The samples of its clock have served to share the running time, and are no event of their own. */
static int name_polled_columns(struct trace *trace, struct error *error)
{
	struct calls *calls = trace->calls;
	struct part_sums *parts = &trace->folds.parts;
	bool is_used[POLLED_COLUMN_COUNT] = { false };
	size_t kept = 0;

	EACH (weight, calls->weights) {
		if (weight->column == POLLED_CLOCK)
			*weight = (struct weight){
				0,	   weight->frame,	 weight->next, weight->samples,
				WALL_TIME, weight->is_of_caller, true
			};
		is_used[weight->column] = true;
	}
	EACH (sum, *parts) {
		is_used[sum->column] |= sum->column != POLLED_CLOCK;
		parts->at[kept] = *sum;
		kept += sum->column != POLLED_CLOCK;
	}
	parts->count = kept;
	for (uint32_t column = 0; column < POLLED_COLUMN_COUNT; column++) {
		struct count count = {
			.seconds = NAN, .running = 1, .spread = NAN, .event = NO_EVENT
		};

		if (is_used[column] &&
		    recording_event(trace->recording,
				    span_of(polled_name(trace->recording, column)), &count.event,
				    error))
			return -1;
		*APPEND(trace->windows.columns) = count;
	}
	return 0;
}

static bool has_stacks(const struct trace *trace)
{
	if (trace->windows.length || trace->has_no_stacks)
		return trace->calls->weights.count && !trace->has_no_stacks;
	EACH (weight, trace->calls->weights)
		if (calls_location(trace->calls, weight->frame) != UNKNOWN_LOCATION)
			return true;
	return false;
}

static void give_calls(struct trace *trace)
{
	struct code *code = &trace->calls->code;

	EACH (column, trace->windows.columns)
		*APPEND(trace->calls->events) = column->event;
	trace->recording->by = trace->recording->by ? trace->recording->by : BY_FUNCTION;
	code_parts_adopt(trace->recording, trace->calls);
	if (trace->windows.length || code->locations.count < MANY_LOCATIONS)
		return;
	code_find_sources(code);
	EACH (module, code->modules)
		module_drop_source(*module);
}

static void divide_sampled_time(struct trace *trace, uint32_t clock)
{
	const struct event *event = windows_event(&trace->windows, clock);

	trace->recording->sampled_time = sampled_time_finish(
		trace->windows.time, trace->calls,
		(struct sampled_clock){ clock, !trace->has_gaps && event_is_software_clock(event),
					event->privilege == PRIVILEGE_USER,
					trace->recording->switched_seconds });
}

int trace_finish(struct trace *trace, struct error *error)
{
	struct windows *windows = &trace->windows;
	bool is_polled = !windows->length;
	uint32_t clock = is_polled ? POLLED_CLOCK : windows_clock(windows);

	if (wall_clock_finish(&trace->wall, error) || windows_finish(windows, error))
		return -1;
	struct weighed whole = weighed_so_far(trace);

	if (whole.cpu > LEAST_PARALLELISM * whole.elapsed && whole.elapsed > 0) {
		weigh(trace, whole, true);
		trace->calls->is_weighed = true;
	}
	programs_finish(trace->recording, &trace->machine);
	if (trace->folds.journal)
		journal_write_sums(trace->folds.journal);
	if (!is_polled) {
		trace->recording->cpus_seen = trace->wall.cpus;
		trace->recording->most_running = trace->wall.most_running;
		trace->recording->switched_seconds = trace->wall.cpu_ns / 1e9;
	}
	trace->calls->history.clock = clock;
	folds_share_runnable(&trace->folds, clock);
	if (is_polled && name_polled_columns(trace, error))
		return -1;
	if (has_stacks(trace))
		give_calls(trace);
	if (!is_polled && !trace->is_of_machine && clock != NO_NAME && !windows->by_reads)
		divide_sampled_time(trace, clock);
	return folds_name_parts(&trace->folds, error) ||
			       part_sums_emit(&trace->folds.parts, windows->columns.at,
					      windows->columns.count, !is_polled, windows->batcher,
					      error) ||
			       code_parts_emit(trace->recording, windows->columns.at, !is_polled,
					       trace->parts_were_asked_for, windows->batcher, error)
		       ? -1
		       : 0;
}

void trace_free(struct trace *trace)
{
	machine_free(&trace->machine);
	if (trace->calls != trace->recording->calls)
		calls_free(trace->calls);
	windows_free(&trace->windows);
	part_sums_free(&trace->folds.parts);
	wall_clock_free(&trace->wall);
}
