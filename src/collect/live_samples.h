/*
 * Samples of where a running program is and where it faults, and the kernel's records of its maps
 * and forks. Any event that follows a thread slows its context switches, so whole CPUs are sampled
 * where that is allowed, and what is not the program's is passed over.
 */
#ifndef COLLECT_LIVE_SAMPLES_H
#define COLLECT_LIVE_SAMPLES_H

#include "collect/live_stacks.h"
#include "collect/proc.h"
#include "collect/rate_control.h"
#include "read/perfdata/attr.h"

enum ring_kind { RING_CLOCK, RING_FAULTS, RING_SIDE_BAND, RING_KINDS };

/* Zero it and set the stacks, which it borrows. */
struct live_samples {
	struct live_stacks *stacks;
	bool is_wanted; /* the owner sets this and the next */
	double started_at;

	struct rate_control controls[RING_KINDS]; /* it owns their rings; any may be NULL */
	struct attrs attrs; /* by ring */
	VECTOR(struct ring_head) heads;
	int failure; /* the errno with which the clock was refused, or 0 */
	bool is_on_whole_cpus, sees_kernel;
	bool has_time; /* to unwind every stack */
	uint64_t count, seed;
	double drained_at,
		buffered_seconds; /* the second is what a CPU's buffer holds of the clock */
	/* In CPU seconds. */
	double in_user_mode, unwound,
		in_wrappers; /* that samples stand for; the last two are parts of the one before */
	double most_lost, most_missed; /* for full buffers, and at the ends of threads */
	double kernel_samples, fault_samples,
		fault_share; /* the first two since the share was last asked for */
	struct numbers unpolled; /* sampled processes that no poll found; the owner clears it */
};

void live_samples_open(struct live_samples *samples, const struct target *target);
/* Gives the trace what has come since the last call. Without the time to spare, it reads only some
 * samples. */
int live_samples_drain(struct live_samples *samples, bool has_time, struct error *error);
/* Call after each poll, once the samples are drained. */
void live_samples_pace(struct live_samples *samples);
/* The share of the samples in user mode so far that were in the wrappers of system calls. */
double live_samples_wrapper_share(const struct live_samples *samples);
/* Of the kernel's samples since the last call, the share in no system call; or NaN throughout. */
double live_samples_fault_share(struct live_samples *samples);
void live_samples_close(struct live_samples *samples);

static inline bool live_samples_are_taken(const struct live_samples *samples)
{
	return samples->controls[RING_CLOCK].ring;
}

#endif
