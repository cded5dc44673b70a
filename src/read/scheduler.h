/*
 * Follows a program's threads on and off the CPUs, and gives the sampler the columns of
 * counts/wall.h. Switch records tell when; the samples of sched:sched_switch tell why and where.
 * Until the first switch record it adds nothing. Everything must come in order of time.
 */
#ifndef READ_SCHEDULER_H
#define READ_SCHEDULER_H

#include "read/sampler.h"
#include "stacks/wait_clues.h"

enum sched_event { SCHED_UNRELATED, SCHED_SWITCH, SCHED_WAKEUP, SCHED_OFF_CPU };
/* The prev_state of a switch. */
enum prev_state {
	PREV_STATE_UNTOLD,
	PREV_STATE_RUNNABLE,
	PREV_STATE_ASLEEP,
	PREV_STATE_UNINTERRUPTIBLE
};

/* The thread that a record is of, and when. */
struct sample_id {
	uint64_t time;
	uint32_t pid, tid;
	uint32_t cpu; /* UINT32_MAX if it is unknown */
};

/* It borrows the sampler. The reader sets the first two members, and zeroes the rest. */
struct scheduler {
	struct sampler *sampler;
	bool may_lack_exits; /* as text does, unless they were asked for */
	struct wait_clues waits;
	VECTOR(struct task) tasks; /* numbered like the machine's threads */
	VECTOR(uint32_t) occupants; /* by CPU: the task last seen on it + 1, or 0 */
	uint32_t cpus; /* how many have been seen */
	struct sample_id first;
	bool follows, has_switch_samples, has_exits, follows_exit;

	uint64_t now; /* of the record in hand */
	uint64_t charged; /* up to this time */
	uint32_t counts[WALL_COUNT]; /* of the tasks that have a claim on the time, by state */
	uint32_t last_blocked[WALL_COUNT]; /* by reason: the task + 1, or 0 */
	/* What one runnable task, and one held up by a lock or a disk, has had since the start. */
	double runnable_clock, held_clock;

	uint32_t columns[WALL_COUNT]; /* the sampler's + 1, or 0 */
	double totals[WALL_COUNT];
	double in_polls; /* of the network's */
	double off_cpu[WALL_COUNT]; /* offcpu-time, summed over threads */
	struct part_sums of_threads, of_frames; /* in ns, with states for columns */
};

enum sched_event sched_event_of(struct span name);

/* Any sample, before the sampler gets it, or an exec: the thread is on a CPU. */
int scheduler_see(struct scheduler *scheduler, const struct sample_id *at, struct error *error);

/* Whether a sample of that thread could tell it anything, which in most recordings none does. */
static inline bool scheduler_wants(const struct scheduler *scheduler, uint32_t tid)
{
	return scheduler->follows || !scheduler->first.time || !tid;
}

int scheduler_switch_in(struct scheduler *scheduler, const struct sample_id *at,
			struct error *error);
int scheduler_switch_out(struct scheduler *scheduler, const struct sample_id *at, bool is_preempted,
			 struct error *error);
int scheduler_wake(struct scheduler *scheduler, uint64_t time, uint32_t tid, struct error *error);
int scheduler_exit(struct scheduler *scheduler, const struct sample_id *at, struct error *error);

/* A sample of sched:sched_switch. */
void scheduler_explain(struct scheduler *scheduler, const struct sample_id *at,
		       enum prev_state prev_state, const struct stack *stack);
/* A sample of offcpu-time. Returns the time to give the sampler, since its own may be made up. */
uint64_t scheduler_add_off_cpu(struct scheduler *scheduler, const struct sample_id *at, double ns,
			       const struct stack *stack);

/* Before sampler_finish(). */
int scheduler_finish(struct scheduler *scheduler, struct error *error);
void scheduler_free(struct scheduler *scheduler);

#endif
