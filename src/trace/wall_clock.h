/* The one wall-clock model: from the states of threads, in order of time, to shares of the elapsed
 * time. */
#ifndef TRACE_WALL_CLOCK_H
#define TRACE_WALL_CLOCK_H

#include "trace/folds.h"

/* The kinds of wait are the states, and after those a passive sleep, any other passive wait, and an
 * inner one. */
enum { WAIT_KINDS = WALL_STATE_END + 3 };

/* Zero it and set the folds, which it borrows. The source keeps .cpus up to date. */
struct wall_clock {
	struct folds *folds;
	uint32_t cpus; /* that the threads may run on */

	bool has_started;
	uint64_t origin, now; /* in ns */
	uint64_t charged; /* the totals reach up to this time */
	double totals[WALL_COUNT]; /* in ns */
	double cpu_ns; /* the sum over threads of their running time */
	uint32_t most_running; /* threads at one time */
	VECTOR(struct wall_thread) threads; /* that live, numbered by the index */
	struct keys index;
	uint32_t claims[WALL_COUNT]; /* how many threads in each state have a claim on the time */
	uint32_t last_blocked[WAIT_KINDS]; /* the thread's ID */
	/* What one runnable thread has got since the start, and one that a lock or a disk holds
	 * up. */
	double runnable_share, held_share;
};

int wall_clock_start(struct wall_clock *wall, uint64_t time, struct error *error);
int wall_clock_set(struct wall_clock *wall, const struct sample_id *id, struct thread_state state,
		   struct error *error);
/* Tells what the thread's present wait has been for, where that is known only at its end. */
void wall_clock_explain(struct wall_clock *wall, uint32_t tid, uint32_t tie);
/* Counts up to that time, unless no thread can run. */
int wall_clock_advance(struct wall_clock *wall, uint64_t time, struct error *error);
/* Counts up to that time in any case: a gap that has not ended goes to its likeliest cause. */
int wall_clock_settle(struct wall_clock *wall, uint64_t time, struct error *error);
/* For a source that has only sums: adds the row's value to the window in hand, and folds the
 * row. */
int wall_clock_add_sum(struct wall_clock *wall, const struct trace_row *row, struct wait wait,
		       struct error *error);
/* Ends every thread. */
int wall_clock_finish(struct wall_clock *wall, struct error *error);
void wall_clock_free(struct wall_clock *wall);

/* The higher it is, the likelier the wait is what holds a program up, and not a wait for that
 * one. */
int wait_rank(struct wait wait);

static inline uint32_t wall_clock_runnable(const struct wall_clock *wall)
{
	return wall->claims[WALL_RUNNING] + wall->claims[WALL_RUNQUEUE] +
	       wall->claims[WALL_THROTTLED];
}

#endif
