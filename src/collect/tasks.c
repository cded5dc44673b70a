/*
 * A poll reads each thread's schedstat, and more only of those that have run. The CPU time of all
 * else, such as children that live for less than a poll's period, is in the totals of the
 * processes.
 */
#include "collect/tasks.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "collect/task_look.h"

/* Returns whether it is new. */
static bool insert(struct tasks *tasks, pid_t process, pid_t thread)
{
	struct task *task = tasks_insert(tasks, process, thread);

	if (task) {
		task_look_at_sums(tasks, task);
		task_look_at_state(tasks, task);
	}
	return task;
}

/* Returns whether /proc has such a list. */
static bool list_children(pid_t process, pid_t thread, struct numbers *children)
{
	char *text = proc_text(TASK_PATH(process, thread, "children")), *rest = text;
	bool is_listed = text;

	for (long child; text && (child = strtol(rest, &rest, 10)) > 0;)
		*APPEND(*children) = (int)child;
	free(text);
	return is_listed;
}

static void add_threads(struct tasks *tasks, pid_t process, struct numbers *children)
{
	struct numbers threads = { 0 };

	proc_list(PROC_PATH("/proc/%d/task", process), SIZE_MAX, &threads);
	EACH (thread, threads)
		if (insert(tasks, process, *thread))
			list_children(process, *thread, children);
	free(threads.at);
}

/* With all their descendants, which are appended on the way. Frees the list. */
static void add_processes(struct tasks *tasks, struct numbers *processes)
{
	for (size_t i = 0; i < processes->count; i++) {
		pid_t process = processes->at[i];

		if (!insert(tasks, process, process))
			continue;
		list_children(process, process, processes);
		if (tasks_find(tasks, process)->threads > 1)
			add_threads(tasks, process, processes);
	}
	free(processes->at);
}

void tasks_add(struct tasks *tasks, pid_t process)
{
	struct numbers processes = { 0 };

	*APPEND(processes) = process;
	add_processes(tasks, &processes);
}

static int compare_numbers(const void *a, const void *b)
{
	return COMPARE(*(const int *)a, *(const int *)b);
}

static bool is_among(const struct numbers *sorted, int number)
{
	return sorted->count &&
	       bsearch(&number, sorted->at, sorted->count, sizeof(number), compare_numbers);
}

/* Where /proc lists no children, each process that is new on the machine is asked for its
 * parent. */
static void search_machine(struct tasks *tasks)
{
	struct numbers all = { 0 };

	proc_list("/proc", SIZE_MAX, &all);
	SORT(all, compare_numbers);
	EACH (process, all) {
		pid_t parent = is_among(&tasks->strangers, *process)
				       ? 0
				       : task_summary_of(*process, 0).parent;

		if (parent && (tasks_find(tasks, parent) ||
			       (parent == tasks->adopter && tasks->strangers.count)))
			tasks_add(tasks, *process);
	}
	free(tasks->strangers.at);
	tasks->strangers = all;
}

void tasks_start(struct tasks *tasks, const struct numbers *processes, bool is_ours)
{
	pid_t process = processes->at[0];
	char text[80];
	struct numbers children = { 0 };

	tasks->lacks_schedstat =
		!proc_start(TASK_PATH(process, process, "schedstat"), NULL, text, sizeof(text))
			 .length;
	tasks->lacks_children = !list_children(process, process, &children);
	free(children.at);
	if (is_ours) {
		tasks->adopter = getpid();
		*APPEND(tasks->own_children) = process;
		list_children(tasks->adopter, tasks->adopter, &tasks->own_children);
		SORT(tasks->own_children, compare_numbers);
	}
	tasks->has_started = is_ours;
	tasks->polled_at = proc_now();
	tasks->unwatched = getpid();
	EACH (each, *processes)
		tasks_add(tasks, *each);
	tasks->is_hidden = tasks_find(tasks, process) && tasks_find(tasks, process)->is_gone;
	if (tasks->lacks_children)
		search_machine(tasks);
	/* The totals of a process were read before the sums of its later threads. */
	EACH (task, tasks->list)
		task->own.seconds =
			is_ours ? task->own.seconds : fmax(task->own.seconds, task->run_seconds);
	tasks->has_started = true;
}

/* The kernel shows a program's path to just those who may follow it. */
void tasks_list_followable(const struct numbers *processes, struct numbers *threads)
{
	struct tasks tasks = { 0 };
	char path[2];

	tasks_start(&tasks, processes, false);
	EACH (task, tasks.list)
		if (proc_link(PROC_PATH("/proc/%d/exe", (int)task->thread), path, sizeof(path))
			    .length)
			*APPEND(*threads) = task->thread;
	tasks_free(&tasks);
}

/*
 * The totals of a process go to the parent that waits for it, which may have happened during this
 * poll. Threads go with their process.
 */
static void settle_ended(struct tasks *tasks)
{
	EACH (task, tasks->list) {
		const struct task *parent =
			task_is_leader(task) ? tasks_find(tasks, task->parent) : NULL;

		if (parent && parent->has_reaped && (task->process_has_run || task->has_ended) &&
		    !tasks->lacks_schedstat && !task_can_be_read(task))
			task->has_run = task->has_blocked = task->has_ended = task->is_gone = true;
		if (parent && task->is_gone)
			task_add_totals(&tasks->totals, task, -1);
		if (task_is_leader(task) && task->has_ended && task->parent == tasks->adopter &&
		    !is_among(&tasks->own_children, task->process))
			proc_reap(task->process);
	}
	EACH (task, tasks->list) {
		struct task *leader =
			task_is_leader(task) ? NULL : tasks_find(tasks, task->process);

		if (leader && leader->is_gone)
			task->has_run = task->has_blocked = task->has_ended = task->is_gone = true;
		if (leader)
			leader->polled_threads -= task->is_gone;
	}
}

static void list_orphans(const struct tasks *tasks, struct numbers *processes)
{
	struct numbers children = { 0 };

	list_children(tasks->adopter, tasks->adopter, &children);
	EACH (child, children)
		if (!is_among(&tasks->own_children, *child))
			*APPEND(*processes) = *child;
	free(children.at);
}

/* Only a thread that has run can have started another, or a child. */
void tasks_poll(struct tasks *tasks)
{
	struct numbers children = { 0 }, grown = { 0 };

	tasks->period = proc_now() - tasks->polled_at;
	tasks->polled_at += tasks->period;
	tasks_forget_poll(tasks);
	EACH (task, tasks->list)
		task_look_at_sums(tasks, task);
	EACH (task, tasks->list)
		task_look_at_state(tasks, task);
	settle_ended(tasks);
	if (tasks->adopter)
		list_orphans(tasks, &children);
	EACH (task, tasks->list) {
		if (task->has_run && !task->has_ended)
			list_children(task->process, task->thread, &children);
		if (task->threads > task->polled_threads && !task->is_gone)
			*APPEND(grown) = task->process;
	}
	EACH (process, grown)
		add_threads(tasks, *process, &children);
	free(grown.at);
	add_processes(tasks, &children);
	if (tasks->lacks_children)
		search_machine(tasks);
}
