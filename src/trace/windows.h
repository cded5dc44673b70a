/*
 * The counts of a trace, as slices for the profile. The run is cut into windows of time, or at each
 * group read. Each event that was opened is a column, and so is each state of counts/wall.h.
 */
#ifndef TRACE_WINDOWS_H
#define TRACE_WINDOWS_H

#include "counts/batcher.h"
#include "counts/recording.h"

/* Zero it and set the first three, of which it borrows two. */
struct windows {
	struct recording *recording;
	struct batcher *batcher;
	uint64_t length; /* in ns; 0 where something else cuts the slices, as live counters do */
	bool by_reads; /* every sample is of a group read, and windows_end_read() cuts the slices */

	VECTOR(struct count) columns; /* the sums of the slice in hand */
	VECTOR(double) totals; /* by column, of the windows that have ended */
	VECTOR(double) frequencies; /* by column: samples in a second on a CPU; 0 if unknown */
	uint32_t wall_columns[WALL_COUNT]; /* each one's column + 1, or 0 until it is opened */
	VECTOR(uint32_t) touched; /* the columns of the read in hand */
	VECTOR(struct count) counts;
	uint64_t origin, start, latest, end; /* in ns */
	bool pending;
	struct slice slice;
	struct sampled_time time;
};

/* Adds a column, whose number is how many there were. */
int windows_add_column(struct windows *windows, struct span name, uint32_t group,
		       struct error *error);
/* Gives those wall columns a column each, unless they have one. */
int windows_open(struct windows *windows, enum wall_column first, enum wall_column last,
		 struct error *error);
/* The column whose samples best tell where the CPU time went, or NO_NAME. */
uint32_t windows_clock(const struct windows *windows);
/* Makes the window that holds that time the one in hand. */
int windows_reach(struct windows *windows, uint64_t time, struct error *error);
int windows_end_read(struct windows *windows, struct error *error);
int windows_finish(struct windows *windows, struct error *error);
void windows_free(struct windows *windows);

static inline uint64_t window_end_after(uint64_t time, uint64_t origin, uint64_t length)
{
	return time + MIN(length - (time - origin) % length, UINT64_MAX - time);
}

static inline const struct event *windows_event(const struct windows *windows, uint32_t column)
{
	return &windows->recording->events.at[windows->columns.at[column].event];
}

static inline int windows_add(struct windows *windows, uint64_t time, uint32_t column, double value,
			      struct error *error)
{
	if ((time > windows->end || !windows->pending) && windows_reach(windows, time, error))
		return -1;
	windows->latest = MAX(windows->latest, time);
	if (windows->by_reads)
		*APPEND(windows->touched) = column;
	windows->columns.at[column].value += value;
	/* As in perf, a member of a group that has not moved has no sample. */
	windows->columns.at[column].samples += value > 0;
	return 0;
}

#endif
