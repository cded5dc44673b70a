/* What is known of each thread that is polled, and of all of them together. */
#ifndef COLLECT_TASK_LIST_H
#define COLLECT_TASK_LIST_H

#include "collect/proc.h"
#include "collect/waits.h"
#include "trace/observation.h"

enum { MAX_TASKS = 32768 };

/* In the place of the ID of a thread that was never seen. */
#define UNPOLLED_TID (UINT32_MAX - 1)

struct task_totals {
	double seconds; /* on a CPU */
	double user, system; /* the same, in whole ticks */
	double faults;
};

struct task {
	pid_t process, thread;
	char name[17];
	int stat_file, schedstat_file; /* kept open by proc_start() */
	uint64_t run_ns, queued_ns, timeslices, voluntary_switches; /* so far */
	uint64_t blocks; /* the voluntary switches, as of the last task_new_blocks() */

	/* What the last poll found. */
	double ran, queued, new_timeslices; /* since the one before; the first two in seconds */
	double new_waits; /* the same, but counted only if it was runnable at both */
	bool has_run, is_new, is_renamed;
	bool has_blocked; /* perhaps, at some time since the poll before */
	bool has_ended, is_gone; /* the second once its parent has waited for it */
	double found_at; /* when its wait was last asked for */
	struct polled_wait found; /* if it has run; the state is WALL_NONE if it is runnable */

	/* For collect/wait_places.c and collect/schedule.c. */
	struct awaited awaited; /* in the wait of the last poll */
	bool stands_in; /* its wait is a runtime's own, and gives way to those that are parked */
	pid_t own_id; /* in its own PID namespace; 0 until it is asked for */
	struct thread_state wait,
		wait_before; /* at the last poll and the one before; WALL_NONE if it was runnable */
	struct thread_state latest_wait,
		gap_wait; /* found at any poll, and at one at which no thread could run */
	double run_credit,
		queue_credit; /* the seconds of its sums that are not in the schedule yet */

	/* For collect/stop_sampler.c. */
	uint32_t cpu; /* on which it last ran */
	struct {
		double seconds; /* on a CPU since its last sample */
		double user,
			system; /* the seconds before that which no sample of that mode has had */
		/* Only of a process's first thread. */
		double faults;
		struct task_totals noted,
			recent; /* the recent faults are those of the last period */
	} unsampled;

	/* Only of a process's first thread. */
	pid_t parent;
	bool is_clone; /* its parent gets no signal when it ends */
	bool traces_itself; /* it has had such a child */
	bool has_read_arguments;
	char file[48]; /* the one among those that it works on, or empty */
	size_t threads, polled_threads;
	double run_seconds; /* of those that were polled */
	struct task_totals own, reaped; /* the second is of the children that it has waited for */
	bool process_has_run, has_reaped; /* since the poll before */
	struct thread_state disk_wait; /* its latest wait for the disk */
	int disk_polls; /* for so many more polls, that may be one of its brief waits */
	struct known_process *known; /* NULL until a thread waits */
};

/* Zeroed, it has none. */
struct tasks {
	VECTOR(struct task) list; /* by rising thread */
	struct task_totals totals; /* since the start, also of processes that no poll saw */
	double run_seconds, timeslices; /* since the start, of the threads as they were polled */
	double polled_at, period; /* of the last poll, and since the one before */
	pid_t unwatched; /* our own ID */
	pid_t adopter; /* our own ID, if orphans become our children; else 0 */
	struct numbers own_children; /* that we had at the start, so they are no orphans */
	struct numbers strangers; /* all processes, sorted, if /proc lists no children */
	bool has_started; /* so what a new thread has used counts */
	bool is_full; /* there were more threads than it follows */
	bool is_hidden, lacks_schedstat,
		lacks_children; /* /proc does not show the process, or those files */
};

/* NULL if it is not followed. The pointer holds until a task is added or dropped. */
struct task *tasks_find(const struct tasks *tasks, pid_t thread);
/* NULL if it is there already, or the list is full. A process's first thread must come first. */
struct task *tasks_insert(struct tasks *tasks, pid_t process, pid_t thread);
/* Drops those that are gone, and clears what the last poll found of the others. */
void tasks_forget_poll(struct tasks *tasks);
void tasks_free(struct tasks *tasks);

static inline bool task_is_leader(const struct task *task)
{
	return task->thread == task->process;
}

static inline struct sample_id task_id(const struct task *task)
{
	return (struct sample_id){ 0, (uint32_t)task->process, (uint32_t)task->thread, NO_CPU };
}

#endif
