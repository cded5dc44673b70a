#include "trace/windows.h"

#include <stdlib.h>
#include <string.h>

#include "trace/sampled_time.h"

void windows_free(struct windows *windows)
{
	free(windows->columns.at);
	free(windows->totals.at);
	free(windows->frequencies.at);
	free(windows->touched.at);
	free(windows->counts.at);
}

uint32_t windows_clock(const struct windows *windows)
{
	uint32_t best = NO_NAME;

	for (uint32_t i = 0; i < windows->columns.count; i++) {
		if (windows_event(windows, i)->wall)
			continue;
		if (event_is_software_clock(windows_event(windows, i)))
			return i;
		if (best == NO_NAME && windows_event(windows, i)->meaning->role == ROLE_CLOCK)
			best = i;
	}
	return best;
}

int windows_add_column(struct windows *windows, struct span name, uint32_t group,
		       struct error *error)
{
	struct recording *recording = windows->recording;
	uint32_t event;

	if (recording_event(recording, name, &event, error))
		return -1;
	if (event_is_software_clock(&recording->events.at[event]))
		recording->events.at[event].unit = "ns";

	recording->counting = windows->by_reads ? COUNTED_AT_SAMPLES : COUNTED_BY_SAMPLING;
	*APPEND(windows->columns) = (struct count){
		.seconds = NAN, .running = 1, .spread = NAN, .event = event, .group = group
	};
	*APPEND(windows->totals) = 0;
	*APPEND(windows->frequencies) = 0;

	return 0;
}

int windows_open(struct windows *windows, enum wall_column first, enum wall_column last,
		 struct error *error)
{
	for (enum wall_column column = first; column <= last; column++) {
		if (windows->wall_columns[column])
			continue;
		if (windows_add_column(windows, span_of(wall_name(column)), 0, error))
			return -1;
		windows->wall_columns[column] = (uint32_t)windows->columns.count;
	}
	return 0;
}

static int emit(struct windows *windows, const struct count *counts, size_t count, uint64_t end,
		struct error *error)
{
	struct slice *slice = &windows->slice;

	slice->start = slice->timed ? (double)(windows->start - windows->origin) / 1e9 : NAN;
	slice->end = slice->timed ? (double)(end - windows->origin) / 1e9 : NAN;
	slice->counts = counts;
	slice->count = count;

	int status = batcher_add(windows->batcher, slice, error);

	slice->interval++;
	windows->start = end;
	windows->pending = false;
	return status;
}

/* Of the window in hand. A hybrid CPU has a clock for each kind of core. */
static double cpu_seconds(const struct windows *windows)
{
	uint32_t clock = windows_clock(windows);
	double seconds = 0;

	if (clock == NO_NAME)
		return 0;

	const struct event *first = windows_event(windows, clock);

	if (first->unit && !strcmp(first->unit, "ns"))
		return windows->columns.at[clock].value / 1e9;
	for (uint32_t i = clock; i < windows->columns.count; i++)
		if (windows->frequencies.at[i] > 0 &&
		    (i == clock ||
		     (first->pmu && !strcmp(windows_event(windows, i)->key, first->key))))
			seconds += windows->columns.at[i].samples / windows->frequencies.at[i];
	return seconds;
}

static int end_window(struct windows *windows, uint64_t end, struct error *error)
{
	sampled_time_add(&windows->time, (double)(end - windows->start) / 1e9,
			 cpu_seconds(windows));

	int status = emit(windows, windows->columns.at, windows->columns.count, end, error);

	EACH (column, windows->columns) {
		windows->totals.at[column - windows->columns.at] += column->value;
		column->value = column->samples = 0;
	}
	return status;
}

int windows_end_read(struct windows *windows, struct error *error)
{
	windows->counts.count = 0;
	EACH (number, windows->touched) {
		struct count *column = &windows->columns.at[*number];

		*APPEND(windows->counts) = *column;
		column->value = column->samples = 0;
	}
	windows->touched.count = 0;
	return emit(windows, windows->counts.at, windows->counts.count, windows->latest, error);
}

/* Windows in which nothing happened are left out; the next one starts where the last ended. */
int windows_reach(struct windows *windows, uint64_t time, struct error *error)
{
	if (!windows->origin && !windows->slice.interval)
		windows->origin = windows->start = windows->latest = time;
	if (time > windows->end && !windows->by_reads) {
		if (windows->pending && windows->end && end_window(windows, windows->end, error))
			return -1;
		windows->end = window_end_after(time, windows->origin, windows->length);
	}
	windows->latest = MAX(windows->latest, time);
	windows->pending = true;
	return 0;
}

int windows_finish(struct windows *windows, struct error *error)
{
	return windows->pending ? end_window(windows, windows->latest, error) : 0;
}
