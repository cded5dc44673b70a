/* The threads of a process and of all its descendants, as /proc shows them to an ordinary user. */
#ifndef COLLECT_TASKS_H
#define COLLECT_TASKS_H

#include "base/memory.h"
#include "collect/waits.h"

/* The CPU time of reaped children comes in ticks, and may be this far behind. */
#define REAPED_LAG_SECONDS 0.03

enum { MAX_TASKS = 4096 };

struct task_totals {
	double seconds, turns, faults; /* on a CPU; times that it came onto one */
	double user, system; /* those seconds, in whole ticks */
};

struct task {
	pid_t process, thread;
	char name[17];
	int stat_file, schedstat_file;
	uint64_t run_ns, queued_ns, turns; /* on a CPU, and waiting for one, so far */
	double faults, user, system;
	struct task_totals reaped; /* of the children that its process has waited for */
	double ran, queued; /* the same in seconds, since the poll before the last */
	double new_turns; /* and its turns, or all of them if it is new */
	double last_ran, last_reaped, turns_a_second;
	double last_fanned_out; /* a poll found several new children of it */
	double children_lately; /* their CPU time, as far as it has excused no wait for a CPU yet */
	struct known_process known;

	bool has_run; /* since the poll before the last; so has one that is gone */
	bool is_new, is_gone;
	/* It runs one child after another. Queued behind one, it only waits for that. */
	bool is_launcher;
	struct wait wait, wait_before;
	uint64_t sp, pc;
	struct wait latest_wait; /* that it has been found in, kept by brief_waits_note() */
	double open_turns; /* those that it has not put down to a wait yet */
	uint32_t label, label_before; /* the owner's, for those two */
};

/* Zeroed, it has none. */
struct tasks {
	VECTOR(struct task) list; /* by rising thread */
	double run_seconds, queued_seconds; /* of all threads, since they were found */
	double excused_seconds; /* of those queued, by launchers behind their children */
	struct task_totals seen; /* since the first poll, with what new threads had before that */
	struct task_totals at_start; /* of those that were there then */
	double polled_at;
	uint64_t comings_and_goings; /* of threads, not counting those at the start */
	uint64_t ended_processes;
	bool has_polled;
	bool is_full; /* there were more than it follows */
};

/* Follows that process from now on. */
void tasks_add(struct tasks *tasks, pid_t process);
bool tasks_have(const struct tasks *tasks, pid_t thread);
/* One that is gone stays in the list until the next poll. */
void tasks_poll(struct tasks *tasks, double now);
/* Since the first poll. They fall short by brief threads, and by children not waited for yet. */
struct task_totals tasks_totals(const struct tasks *tasks);
/* So far, of all but that process. */
struct task_totals tasks_totals_without(const struct tasks *tasks, pid_t process);
void tasks_free(struct tasks *tasks);

static inline bool task_is_runnable(const struct task *task)
{
	return !task->is_gone && !task->wait.state;
}

#endif
