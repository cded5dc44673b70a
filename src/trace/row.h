/* The unit of a trace: a sum over a stretch of time, of one thread, one stack and one event or
 * state. */
#ifndef TRACE_ROW_H
#define TRACE_ROW_H

#include <stdbool.h>
#include <stdint.h>

#include "counts/wall.h"

/* A polled trace has the columns of counts/wall.h, those of its own samples, and a command's CPU
 * time. */
enum { POLLED_CLOCK = WALL_COUNT, POLLED_FAULTS, POLLED_CPU_TIME, POLLED_COLUMN_COUNT };

struct trace_row {
	uint64_t from, to; /* in ns since the run began */
	uint32_t pid, tid, cpu;
	uint32_t frame; /* or NO_FRAME */
	enum wall_column state; /* WALL_NONE in a row of samples */
	uint32_t column, samples; /* only in a row of samples */
	uint32_t tie; /* as in struct thread_state; the ties are saved apart from the rows */
	bool is_passive; /* as in struct wait */
	bool is_of_caller; /* as in struct weight */
	double value; /* the samples' periods, or the elapsed ns that the state is blamed for */
	double thread_ns; /* that the thread spent in the state */
};

#endif
