/* How much of its time a program ran, and in what, where nothing tells but the samples of a
 * clock. */
#ifndef TRACE_SAMPLED_TIME_H
#define TRACE_SAMPLED_TIME_H

#include "counts/recording.h"
#include "trace/calls.h"

/* A window of that length, in which that much CPU time was sampled. */
void sampled_time_add(struct sampled_time *time, double seconds, double cpu);

/* What else is known of the samples. */
struct sampled_clock {
	uint32_t column;
	bool is_steady; /* it ticks whenever the program runs, and no sample was lost */
	bool omits_kernel;
	double switched_seconds; /* the CPU time by the switch records, or 0 */
};

/* Divides it by the stacks of the clock. Where the samples would mislead, it has no seconds. */
struct sampled_time sampled_time_finish(struct sampled_time time, const struct calls *calls,
					struct sampled_clock clock);

#endif
