/* Where in its code a live program runs, faults and waits: a call tree, in the columns of
 * counts/wall.h. */
#ifndef COLLECT_PROFILER_H
#define COLLECT_PROFILER_H

#include "collect/tasks.h"
#include "counts/batcher.h"
#include "pmu/group.h"

struct profiler;

/* The tasks are the target's, as they are polled. Without a target, it takes no samples. */
struct profiler *profiler_open(const struct target *target, const struct tasks *tasks);
/* Takes the samples since the last call. Without the time to spare, it reads only some. */
void profiler_drain(struct profiler *profiler, bool has_time);
/*
 * The frame in which a thread of that process is blocked; NO_NAME if it is unknown, or the thread
 * only waits for others. Where the stack tells a lock from a wait for work, the wait is corrected.
 */
uint32_t profiler_place_wait(struct profiler *profiler, struct task *task);
void profiler_charge_wait(struct profiler *profiler, uint32_t frame, enum wall_column state,
			  double seconds);
/* The share of the samples in user mode so far that were in the wrappers of system calls. */
double profiler_wrapper_share(const struct profiler *profiler);
/* Of the kernel's samples since the last call, the share in no system call; or NaN throughout. */
double profiler_fault_share(struct profiler *profiler);
/* A daemon leaves its parent before any poll finds it. Call after one. */
void profiler_add_sampled(struct profiler *profiler, struct tasks *tasks);
/*
 * Gives the recording the call tree, and emits its parts. whole has the seconds of each column, and
 * charged those that the polls found in each, with a frame or without. user_seconds is the
 * program's CPU time in user mode.
 */
int profiler_finish(struct profiler *profiler, const double *whole, const double *charged,
		    double user_seconds, struct recording *recording, struct batcher *batcher,
		    struct error *error);
void profiler_close(struct profiler *profiler);

#endif
