#include "trace/trace.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "trace/code_parts.h"
#include "trace/sampled_time.h"

/* From this many locations on, their reports are not held in memory beside a debug file. */
enum { MANY_LOCATIONS = 8192 };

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
	if (seen->kind != OBSERVED_EXIT ||
	    (trace->folds.by != BY_THREAD && trace->folds.by != BY_PROCESS))
		machine_observe(&trace->machine, seen);
	return 0;
}

static const char *polled_name(const struct recording *recording, uint32_t column)
{
	EACH (known, recording->events)
		if (column == POLLED_FAULTS && !strcmp(known->canonical, "page-faults"))
			return known->name;
	return column == POLLED_FAULTS ? "page-faults" : wall_name((enum wall_column)column);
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
				0,	   weight->frame,	weight->next, weight->samples,
				WALL_TIME, weight->is_of_caller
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

int trace_finish(struct trace *trace, struct error *error)
{
	struct windows *windows = &trace->windows;
	bool is_polled = !windows->length;
	uint32_t clock = is_polled ? POLLED_CLOCK : windows_clock(windows);

	if (wall_clock_finish(&trace->wall, error) || windows_finish(windows, error))
		return -1;
	folds_share_runnable(&trace->folds, clock);
	if (is_polled && name_polled_columns(trace, error))
		return -1;
	if (has_stacks(trace))
		give_calls(trace);
	if (!is_polled && !trace->is_of_machine && clock != NO_NAME && !windows->by_reads)
		trace->recording->sampled_time = sampled_time_finish(
			windows->time, trace->calls, clock,
			!trace->has_gaps && event_is_software_clock(windows_event(windows, clock)));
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
