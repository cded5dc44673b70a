/*
 * The sampling of a program's clock and faults, at a cost that it can bear. Any event that follows
 * a thread slows its context switches, even a disabled one, and for a second after it has closed.
 * So whole CPUs are sampled where that is allowed. Otherwise events follow the threads, and give
 * way to short bursts while a program does little else than switch. They are there from its start:
 * opened later, they would spare only a storm that has begun by then, and take a descriptor for
 * each thread on each CPU.
 */
#ifndef COLLECT_SAMPLERS_H
#define COLLECT_SAMPLERS_H

#include "collect/family.h"

struct sample_taker {
	void (*take)(void *context, const struct live_sample *sample);
	/* The samples of a burst count only through this, which says how many times more. */
	void (*repeat_burst)(void *context, double times);
	void (*forget_burst)(void *context);
	void *context;
};

struct samplers {
	const struct tasks *tasks;
	struct sample_taker taker;
	struct sampling *of[SAMPLED_EVENT_COUNT]; /* each may be NULL */
	struct sampling *births; /* only on whole CPUs */
	struct family family;
	size_t cpus; /* that are online */
	bool is_allowed, sees_kernel, is_in_bursts;
	bool has_gaps; /* the program's threads could not be followed again */
	double not_before; /* bursts begin again */
	double burst_at, burst_seconds, opening_seconds; /* of the last one */
	double longest_pause; /* that a burst has stood for */
	size_t burst_samples;
	double faults_closed_until; /* or 0 */
	double drained_at;
	double most_lost; /* the CPU time whose samples may have found their buffers full */
	double paced_at, cpu_seconds, busy_cpus;
	double faults, sampled_faults,
		polled_faults; /* so far, and two measures of those of late */
};

/* The tasks are the target's, as they are polled. */
void samplers_open(struct samplers *samplers, const struct target *target,
		   const struct tasks *tasks, struct sample_taker taker);
/* Hands over the samples since the last call. */
void samplers_drain(struct samplers *samplers);
/* Call after a drain. For a burst, it takes some hundredths of a second. */
void samplers_pace(struct samplers *samplers);
/* The CPU time that may have got no sample, as the clock that follows a process starts anew. */
double samplers_most_missed(const struct samplers *samplers);
void samplers_close(struct samplers *samplers);

#endif
