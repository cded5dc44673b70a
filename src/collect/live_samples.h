/* The samples of a running program, from perf events or from stops, on their way into the trace. */
#ifndef COLLECT_LIVE_SAMPLES_H
#define COLLECT_LIVE_SAMPLES_H

#include "collect/live_stacks.h"

enum sampler { SAMPLER_NONE, SAMPLER_CPU_EVENTS, SAMPLER_THREAD_EVENTS, SAMPLER_STOPS };

struct live_sample {
	struct sample_id id; /* its time is since the start */
	uint32_t column; /* POLLED_CLOCK or POLLED_FAULTS */
	double value; /* in ns, or faults */
	bool in_kernel, is_in_fault;
	uint64_t address;
	struct snapshot snapshot;
	struct walk *walk; /* or NULL */
};

/* Zero it and set the stacks, which it borrows. */
struct live_samples {
	struct live_stacks *stacks;
	double started_at; /* the owner sets this and the next */
	bool has_time; /* to unwind every stack */
	VECTOR(struct sought_peer {
		pid_t thread;
		uint32_t tie, peer; /* which get its samples too */
	}) sought; /* as of the last poll */

	/* The sampler sets these. */
	enum sampler sampler;
	bool sees_kernel;
	bool has_spot_event; /* which runs now, so that the other samples are no spots */
	int events_failure, stop_failure; /* the errno with which each was refused, or 0 */
	const struct runtime
		*runtime_unstopped; /* that of a process which could not be stopped, or NULL */
	pid_t barred; /* a process that we may not attach to, or 0 */
	double most_lost,
		most_missed; /* CPU seconds: for full buffers, and of threads that ended */
	double most_refused; /* the same, of threads that could not be stopped */
	double added_seconds; /* of the program's system time, by the events that follow it */

	uint64_t count, seed;
	/* The CPU seconds that samples stand for; each is a part of the one before. */
	double in_user_mode, unwound, in_wrappers;
	double in_kernel; /* the CPU seconds of samples in the kernel, also those of stops */
	double kernel_samples, fault_samples; /* since their share was last asked for */
	double fault_share;
	double spot_seconds; /* of the CPU time so far that spots stand for */
};

/* Without the time to spare, it reads only some samples. */
int live_samples_add(struct live_samples *samples, const struct live_sample *sample,
		     struct error *error);
/* For a sample of the clock, of the program's own. */
void live_samples_add_spot(struct live_samples *samples, const struct live_sample *sample);
/* Whether a thread that is not the program's is to be sampled, as the program waits for it. */
bool live_samples_seek(const struct live_samples *samples, uint32_t thread);
/* The share of the samples in user mode so far that were in the wrappers of system calls. */
double live_samples_wrapper_share(const struct live_samples *samples);
/* Of the kernel's samples since the last call, the share in no system call; or NaN throughout. */
double live_samples_fault_share(struct live_samples *samples);

#endif
