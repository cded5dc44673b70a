/* Finds and polls the threads of a process and of all its descendants, as /proc shows them to an
 * ordinary user. */
#ifndef COLLECT_TASKS_H
#define COLLECT_TASKS_H

#include "collect/task_list.h"

/* Follows those processes, of which there is at least one. With is_ours, it is a child of ours that
 * has only just begun. */
void tasks_start(struct tasks *tasks, const struct numbers *processes, bool is_ours);
/* Follows another from now on, unless it does already. */
void tasks_add(struct tasks *tasks, pid_t process);
/* Appends those of their threads and their descendants' that perf events may follow. */
void tasks_list_followable(const struct numbers *processes, struct numbers *threads);
/* One that is gone stays in the list until the next poll. */
void tasks_poll(struct tasks *tasks);

#endif
