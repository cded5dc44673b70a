#include "collect/task_list.h"

#include <stdlib.h>
#include <string.h>

static size_t place_of(const struct tasks *tasks, pid_t thread)
{
	size_t place;

	BISECT(place, tasks->list, tasks->list.at[place].thread < thread);
	return place;
}

struct task *tasks_find(const struct tasks *tasks, pid_t thread)
{
	size_t place = place_of(tasks, thread);

	return place < tasks->list.count && tasks->list.at[place].thread == thread
		       ? &tasks->list.at[place]
		       : NULL;
}

struct task *tasks_insert(struct tasks *tasks, pid_t process, pid_t thread)
{
	size_t place = place_of(tasks, thread);

	if (tasks_find(tasks, thread) || process == tasks->unwatched)
		return NULL;
	if (tasks->list.count == MAX_TASKS) {
		tasks->is_full = true;
		return NULL;
	}
	(void)APPEND(tasks->list);
	memmove(&tasks->list.at[place + 1], &tasks->list.at[place],
		(tasks->list.count - 1 - place) * sizeof(struct task));
	tasks->list.at[place] =
		(struct task){ .process = process, .thread = thread, .is_new = true };
	tasks_find(tasks, process)->polled_threads++;
	return &tasks->list.at[place];
}

static void close_files(const struct task *task)
{
	proc_close(task->stat_file);
	proc_close(task->schedstat_file);
	free(task->known);
}

void tasks_forget_poll(struct tasks *tasks)
{
	size_t count = 0;

	EACH (task, tasks->list) {
		if (task->is_gone) {
			close_files(task);
			continue;
		}
		task->ran = task->queued = task->new_timeslices = task->new_waits = 0;
		task->has_run = task->is_new = task->is_renamed = task->has_blocked =
			task->process_has_run = task->has_reaped = false;
		task->found = (struct polled_wait){ 0 };
		if (task != &tasks->list.at[count++])
			tasks->list.at[count - 1] = *task;
	}
	tasks->list.count = count;
}

void tasks_free(struct tasks *tasks)
{
	EACH (task, tasks->list)
		close_files(task);
	free(tasks->list.at);
	free(tasks->own_children.at);
	free(tasks->strangers.at);
}
