/* How much of its time a program ran, and in what, where nothing tells but the samples of a
 * clock. */
#ifndef TRACE_SAMPLED_TIME_H
#define TRACE_SAMPLED_TIME_H

#include "counts/recording.h"
#include "trace/calls.h"

/* A window of that length, in which that much CPU time was sampled. */
void sampled_time_add(struct sampled_time *time, double seconds, double cpu);
/*
 * Divides it by the stacks of the clock's column. All is zero where the samples would mislead.
 * is_steady: the clock ticks whenever the program runs, and no sample was lost.
 */
struct sampled_time sampled_time_finish(struct sampled_time time, const struct calls *calls,
					uint32_t column, bool is_steady);

#endif
