/* One look at a thread's files in /proc. */
#ifndef COLLECT_TASK_LOOK_H
#define COLLECT_TASK_LOOK_H

#include "collect/task_list.h"

struct task_summary {
	char state, name[17]; /* the first is its letter */
	pid_t parent;
	uint32_t cpu; /* on which it last ran */
	size_t threads;
	double seconds; /* on a CPU, with the children that it has waited for */
};

/* Finds whether it has run. A poll does this for all threads before the next. */
void task_look_at_sums(struct tasks *tasks, struct task *task);
/* If it has run, finds what it does now; and the totals of its process, if it is the first
 * thread. */
void task_look_at_state(struct tasks *tasks, struct task *task);
/* Asks a thread that was runnable for its wait once more. */
struct polled_wait task_look_again(const struct tasks *tasks, struct task *task);
/* Whether its system calls have other numbers than ours, as in a 32-bit program. */
bool task_has_other_calls(const struct tasks *tasks, const struct task *task);
bool task_can_be_read(struct task *task);
/* How often it has blocked since the last poll: a thread that was preempted has more timeslices
 * than that. */
double task_new_blocks(struct task *task);
/* Of any process, or of one of its threads unless that is 0. It is zeroed if it is gone. */
struct task_summary task_summary_of(pid_t process, pid_t thread);
/* What gettid() gives it. */
pid_t task_own_id(struct task *task);
/* The effective one. This and the next are -1 if it is gone. */
uid_t task_user_of(pid_t thread);
/* What getpid() gives it, in its own PID namespace. */
pid_t task_own_process_id(pid_t thread);
/* Adds those of a process and of the children that it has waited for, so many times. */
void task_add_totals(struct task_totals *sum, const struct task *leader, double times);

#endif
