/* From polls to the states of threads over time, as switch records would have told them. */
#ifndef COLLECT_SCHEDULE_H
#define COLLECT_SCHEDULE_H

#include "collect/task_list.h"
#include "trace/trace.h"

/* Zero it and set the trace, which it borrows. The owner keeps the next two up to date. */
struct schedule {
	struct trace *trace;
	bool is_throttled; /* by a cgroup's quota */
	double steal_ratio; /* the time that the hypervisor takes, for each second that runs */

	double counted_to; /* in seconds since the run began */
	double disk_waits; /* how many there have been */
	struct task stand_in; /* the last thread that ended; it stands for all that no poll saw */
	bool has_seen_an_end; /* of a thread, or of a child that was reaped */
	double unpolled_seconds; /* their CPU time so far */
	double run_credit, queue_credit; /* theirs, as in struct task */
	/* Sums over recent polls. */
	double busy_polls,
		runnable_threads; /* those at which any thread was runnable, and how many were */
	double gap_share; /* of those at which none was */
	double new_ran, new_queued; /* the seconds of threads that were new */
	VECTOR(struct slot) slots;
	VECTOR(struct change) changes;
};

/*
 * Observes the period up to a poll. If the poll was late, what it finds says little about that, and
 * threads that ran were in the state "meanwhile" for the rest of it. Else that is WALL_NONE.
 */
int schedule_period(struct schedule *schedule, struct tasks *tasks, double now,
		    enum wall_column meanwhile, struct error *error);
void schedule_free(struct schedule *schedule);

#endif
