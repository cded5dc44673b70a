/*
 * Turns the scheduler's records of perf.data and perf script into the states of threads. Switch
 * records tell when a thread comes and goes, and the samples of sched:sched_switch why and where.
 * Where all CPUs have those samples and no clock is sampled, as with perf sched record, they tell
 * both. Until the first switch it observes nothing. Everything must come in order of time.
 */
#ifndef READ_SCHED_RECORDS_H
#define READ_SCHED_RECORDS_H

#include "read/off_cpu.h"
#include "stacks/wait_clues.h"

enum sched_event { SCHED_UNRELATED, SCHED_SWITCH, SCHED_WAKEUP, SCHED_OFF_CPU };
enum prev_state {
	PREV_STATE_UNTOLD,
	PREV_STATE_RUNNABLE,
	PREV_STATE_ASLEEP,
	PREV_STATE_UNINTERRUPTIBLE,
	PREV_STATE_STOPPED
};

/* It borrows the trace. The reader sets the first two members, and zeroes the rest. */
struct scheduler {
	struct trace *trace;
	bool may_lack_exits; /* as text does, unless they were asked for */

	struct wait_clues clues;
	struct off_cpu off_cpu;
	VECTOR(struct sched_task) tasks; /* numbered like the machine's threads */
	VECTOR(uint32_t) occupants; /* by CPU: the task last seen on it + 1, or 0 */
	struct sample_id first;
	uint64_t exit_time; /* of the last thread that left a CPU, if it ended; else 0 */
	bool has_switch_samples, has_exits;
	bool has_workload; /* perf has started a command that is more than a sleep, and only that is
			      followed */
	bool switches_by_samples;
	uint32_t workload; /* its ID, until it has executed the command */
};

enum sched_event sched_event_of(struct span name);
/* Any sample, before the trace gets it, or an exec: the thread is on a CPU. */
int scheduler_see(struct scheduler *scheduler, const struct sample_id *at, struct error *error);
int scheduler_switch_in(struct scheduler *scheduler, const struct sample_id *at,
			struct error *error);
int scheduler_switch_out(struct scheduler *scheduler, const struct sample_id *at, bool is_preempted,
			 struct error *error);
/* The waker's IDs are 0 for an interrupt, and where they are unknown. */
int scheduler_wake(struct scheduler *scheduler, const struct sample_id *waker, uint32_t tid,
		   struct error *error);
/* Follows scheduler_explain(), with the thread that the sample has switched to. */
int scheduler_switch_to(struct scheduler *scheduler, const struct sample_id *at, uint32_t next,
			struct error *error);
void scheduler_name(struct scheduler *scheduler, const struct observation *seen);
/* A new thread may have the ID of one that has ended. */
void scheduler_fork(struct scheduler *scheduler, const struct observation *fork);
int scheduler_exit(struct scheduler *scheduler, const struct sample_id *at, struct error *error);
/* A sample of sched:sched_switch. */
void scheduler_explain(struct scheduler *scheduler, const struct sample_id *at,
		       enum prev_state prev_state, const struct stack *stack);
/* A sample of offcpu-time. Returns the time to give the trace, since its own may be synthetic. */
uint64_t scheduler_add_off_cpu(struct scheduler *scheduler, const struct sample_id *at, double ns,
			       const struct stack *stack);
/* Before trace_finish(). */
int scheduler_finish(struct scheduler *scheduler, struct error *error);
void scheduler_free(struct scheduler *scheduler);

/* Whether a sample of that thread could tell it anything, which in most recordings none does. */
static inline bool scheduler_wants(const struct scheduler *scheduler, uint32_t tid)
{
	return scheduler->trace->wall.has_started || !scheduler->first.time || !tid;
}

#endif
