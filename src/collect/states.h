/*
 * From polls of the threads to shares of the elapsed time. What a poll shows is taken to hold until
 * the next. Thread-seconds are not elapsed seconds, and a thread that has nothing to do is no
 * cause.
 */
#ifndef COLLECT_STATES_H
#define COLLECT_STATES_H

#include "collect/brief_waits.h"
#include "collect/quota.h"
#include "collect/tasks.h"

/* Zero it and set the first two. */
struct states {
	/* Called for all time that goes to a wait or to runnable threads, with the task's label. */
	void (*charge)(void *context, const struct task *task, uint32_t label,
		       enum wall_column state, double seconds);
	void *context;

	double columns[WALL_COUNT]; /* seconds so far, as of the last states_settle() */
	struct quota quota;
	struct brief_waits brief; /* the owner notes them */
	double counted_to, settled_at;
	double gap; /* nothing could run, and what will end that is not known yet */

	/* Since it was last settled. */
	double active, crowded; /* something could run; more than there are CPUs */
	double runnable; /* thread-seconds */
	double held_up[WALL_COUNT],
		gaps[WALL_COUNT]; /* waits beside runnable threads, and without */
	/* The tasks' own when it was last settled; the last with the children that no poll saw. */
	double run_seconds, queued_seconds, cpu_seconds;
	double spare_cpu_seconds; /* beyond the time that has counted as running, of late */
	uint64_t comings_and_goings;
};

/* Before a poll: counts the time since the last. */
void states_advance(struct states *states, const struct tasks *tasks, double now);
/* After it: charges a gap to the wait that has ended it, if one has. */
void states_note_wakings(struct states *states, const struct tasks *tasks);
/* Brings .columns up to that time. */
void states_settle(struct states *states, const struct tasks *tasks, struct quota quota,
		   double now);

#endif
