/* Samples of where a program runs and where it faults, each with the top of its user stack. */
#ifndef COLLECT_SAMPLING_H
#define COLLECT_SAMPLING_H

#include "collect/live_stacks.h"
#include "pmu/group.h"

enum sampled_event { SAMPLED_CLOCK, SAMPLED_FAULTS, SAMPLED_EVENT_COUNT };

struct live_sample {
	enum sampled_event event;
	pid_t process;
	struct snapshot snapshot;
	double period; /* nanoseconds, or faults */
	bool in_kernel;
	bool in_call; /* a system call led into the kernel; known only on x86-64 */
};

struct birth {
	pid_t child, parent;
	uint64_t time;
};

struct sampling;

/*
 * NULL if the kernel does not allow it, or this build cannot. The kernel is left out if need be. A
 * target without threads is every CPU. A burst has a faster clock, and is not paced.
 */
struct sampling *sampling_open(enum sampled_event event, const struct target *target,
			       bool is_burst);
/* Of the forks on every CPU; NULL as above. */
struct sampling *sampling_open_births(void);
bool sampling_sees_kernel(const struct sampling *sampling);
/* Hands over the samples since the last call. */
void sampling_drain(struct sampling *sampling,
		    void (*take)(void *context, const struct live_sample *sample), void *context);
void sampling_drain_births(struct sampling *sampling,
			   void (*take)(void *context, const struct birth *birth), void *context);
/*
 * Call after a drain. With a cost above 1, sampling works for only one in that many seconds, and
 * its samples stand for the rests in between too. cpu_seconds is what the threads have run so far,
 * but for their page faults.
 */
void sampling_pace(struct sampling *sampling, double cost, double cpu_seconds);
/* When its rest ends; 0 if it is at work. */
double sampling_rests_until(const struct sampling *sampling);
void sampling_close(struct sampling *sampling);

#endif
