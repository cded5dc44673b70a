/* Finds and polls the threads of a process and of all its descendants, as /proc shows them to an
 * ordinary user. */
#ifndef COLLECT_TASKS_H
#define COLLECT_TASKS_H

#include "collect/task_list.h"

/* Follows that process. With is_ours, it is a child of ours that has only just begun. */
void tasks_start(struct tasks *tasks, pid_t process, bool is_ours);
/* Follows another from now on, unless it does already. */
void tasks_add(struct tasks *tasks, pid_t process);
/* Appends the threads of those of its descendants that perf events may follow. */
void tasks_list_descendants(pid_t process, struct numbers *threads);
/* One that is gone stays in the list until the next poll. */
void tasks_poll(struct tasks *tasks);

#endif
