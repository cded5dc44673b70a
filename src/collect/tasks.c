/*
 * A poll reads each thread's schedstat, and more only of those that have run. The CPU time of all
 * else, such as children that live for less than a poll's period, is in the totals of the
 * processes.
 */
#include "collect/tasks.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OFTEN_A_SECOND = 100 };

static size_t place_of(const struct tasks *tasks, pid_t thread)
{
	size_t low = 0, high = tasks->list.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (tasks->list.at[middle].thread < thread)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct task *tasks_find(const struct tasks *tasks, pid_t thread)
{
	size_t place = place_of(tasks, thread);

	return place < tasks->list.count && tasks->list.at[place].thread == thread
		       ? &tasks->list.at[place]
		       : NULL;
}

static bool is_leader(const struct task *task)
{
	return task->thread == task->process;
}

static void add_totals(struct task_totals *sum, const struct task *leader, double times)
{
	sum->seconds += times * (leader->own.seconds + leader->reaped.seconds);
	sum->user += times * (leader->own.user + leader->reaped.user);
	sum->system += times * (leader->own.system + leader->reaped.system);
	sum->faults += times * (leader->own.faults + leader->reaped.faults);
}

/* The sums go back where a thread takes the place of its process's first, in an exec. */
static void take_sums(struct tasks *tasks, struct task *task, uint64_t run, uint64_t queued,
		      uint64_t timeslices)
{
	struct task *leader = tasks_find(tasks, task->process);
	double ran = (double)(run - MIN(run, task->run_ns)) / 1e9;

	leader->run_seconds += ran;
	leader->process_has_run = task->has_run = true;
	if (tasks->has_started) {
		task->ran = ran;
		task->queued = (double)(queued - MIN(queued, task->queued_ns)) / 1e9;
		task->new_timeslices = (double)(timeslices - MIN(timeslices, task->timeslices));
		tasks->run_seconds += ran;
		tasks->timeslices += task->new_timeslices;
	}
	task->run_ns = run;
	task->queued_ns = queued;
	task->timeslices = timeslices;
}

static bool read_schedstat(struct task *task, char *text, size_t size)
{
	return proc_start(TASK_PATH(task->process, task->thread, "schedstat"),
			  &task->schedstat_file, text, size)
		.length;
}

/* A runnable thread may have been stopped with no time on a CPU, and a new survey may tell more of
 * sockets. */
static bool may_have_changed(const struct tasks *tasks, const struct task *task)
{
	struct wait wait = task->wait.wait;

	return task->is_new || !(wait.state || task->has_ended) ||
	       (wait.is_unsure && wait.state == WALL_NETWORK &&
		tasks->polled_at > task->found_at + SURVEY_SECONDS);
}
static void look_at_sums(struct tasks *tasks, struct task *task)
{
	char text[80], *rest = text;
	bool is_read = read_schedstat(task, text, sizeof(text));
	uint64_t run = strtoull(rest, &rest, 10), queued = strtoull(rest, &rest, 10),
		 timeslices = strtoull(rest, &rest, 10);

	if (!is_read || tasks->lacks_schedstat)
		take_sums(tasks, task, task->run_ns, task->queued_ns, task->timeslices);
	else if (run != task->run_ns || timeslices != task->timeslices ||
		 may_have_changed(tasks, task))
		take_sums(tasks, task, run, queued, timeslices);
}

/* The fields of a stat file, counted from the one after the name. */
enum stat_field {
	STAT_PARENT = 1,
	STAT_MINOR = 7,
	STAT_REAPED_MINOR,
	STAT_MAJOR,
	STAT_REAPED_MAJOR,
	STAT_USER,
	STAT_SYSTEM,
	STAT_REAPED_USER,
	STAT_REAPED_SYSTEM,
	STAT_THREADS = 17,
	STAT_FIELDS
};

struct stat_fields {
	char state; /* its letter; 0 if the thread is gone */
	char name[17];
	double at[STAT_FIELDS]; /* times are in seconds */
};

static struct stat_fields read_stat(const char *path, int *kept)
{
	struct stat_fields fields = { 0 };
	char text[320];

	proc_start(path, kept, text, sizeof(text));

	const char *open = strchr(text, '('), *close = strrchr(text, ')');

	if (!open || !close || close < open || !close[1])
		return fields;
	snprintf(fields.name, sizeof(fields.name), "%.*s", (int)(close - open - 1), open + 1);
	fields.state = close[2];

	struct span rest = span_of(close + 1);

	for (int i = 0; i < STAT_FIELDS && rest.length; i++)
		fields.at[i] =
			(double)strtoll(span_word(&rest).at, NULL, 10) /
			(i >= STAT_USER && i <= STAT_REAPED_SYSTEM ? (double)sysconf(_SC_CLK_TCK)
								   : 1);
	return fields;
}

static void take_totals(struct tasks *tasks, struct task *leader, const double *fields)
{
	double reaped_faults = fields[STAT_REAPED_MINOR] + fields[STAT_REAPED_MAJOR],
	       reaped_seconds = fields[STAT_REAPED_USER] + fields[STAT_REAPED_SYSTEM];

	leader->parent = (pid_t)fields[STAT_PARENT];
	leader->threads = (size_t)fields[STAT_THREADS];
	leader->has_reaped =
		reaped_faults > leader->reaped.faults || reaped_seconds > leader->reaped.seconds;
	add_totals(&tasks->totals, leader, -(double)tasks->has_started);
	leader->own = (struct task_totals){
		fmax(fields[STAT_USER] + fields[STAT_SYSTEM], leader->run_seconds),
		fields[STAT_USER], fields[STAT_SYSTEM], fields[STAT_MINOR] + fields[STAT_MAJOR]
	};
	leader->reaped = (struct task_totals){ reaped_seconds, fields[STAT_REAPED_USER],
					       fields[STAT_REAPED_SYSTEM], reaped_faults };
	add_totals(&tasks->totals, leader, tasks->has_started);
}

/* Where the kernel does not count them, any thread may have blocked. */
static void count_waits(struct task *task)
{
	static const char key[] = "\nvoluntary_ctxt_switches:";
	char *text = proc_text(TASK_PATH(task->process, task->thread, "status"));
	const char *line = text ? strstr(text, key) : NULL;
	uint64_t count =
		line ? strtoull(line + strlen(key), NULL, 10) : task->voluntary_switches + 1;

	task->new_waits = fmin((double)(count - task->voluntary_switches), task->new_timeslices);
	task->has_blocked |= count != task->voluntary_switches;
	task->voluntary_switches = count;
	free(text);
}

static struct polled_wait wait_of_task(const struct tasks *tasks, struct task *task,
				       bool is_uninterruptible)
{
	struct task *leader = tasks_find(tasks, task->process);

	leader->known = leader->known ? leader->known : xcalloc(1, sizeof(*leader->known));
	task->found_at = tasks->polled_at;
	return wait_of(&(struct waiter){ task->process, task->thread, is_uninterruptible,
					 task->new_timeslices > OFTEN_A_SECOND * tasks->period,
					 leader->known });
}

struct polled_wait tasks_look_again(const struct tasks *tasks, struct task *task)
{
	return wait_of_task(tasks, task, false);
}

static void take_state(struct tasks *tasks, struct task *task, const struct stat_fields *fields)
{
	task->is_gone = !fields->state;
	task->has_ended = task->is_gone || fields->state == 'Z' || fields->state == 'X';
	task->is_renamed = !task->is_gone && strcmp(task->name, fields->name) != 0;
	if (task->is_renamed) {
		memcpy(task->name, fields->name, sizeof(task->name));
		free(task->known);
		task->known = NULL;
	}
	if (fields->state == 'T' || fields->state == 't')
		task->found.wait.state = WALL_STOPPED;
	else if (!task->has_ended && fields->state != 'R')
		task->found = wait_of_task(tasks, task, fields->state == 'D');
	task->has_blocked =
		task->is_new || task->has_ended || task->wait.wait.state || task->found.wait.state;
	if (!task->has_ended && !task->found.wait.state && !task->wait.wait.state &&
	    (task->new_timeslices > task->is_new || tasks->lacks_schedstat))
		count_waits(task);
}

/* The stat of a process has the state of its first thread. Without schedstat, the ticks serve. */
static void look_at_state(struct tasks *tasks, struct task *task)
{
	if (!task->has_run && !task->process_has_run)
		return;

	struct stat_fields fields =
		read_stat(is_leader(task) ? PROC_PATH("/proc/%d/stat", task->process)
					  : TASK_PATH(task->process, task->thread, "stat"),
			  is_leader(task) ? &task->stat_file : NULL);

	if (tasks->lacks_schedstat && fields.state) {
		struct stat_fields own =
			is_leader(task)
				? read_stat(TASK_PATH(task->process, task->thread, "stat"), NULL)
				: fields;

		take_sums(tasks, task, (uint64_t)(1e9 * (own.at[STAT_USER] + own.at[STAT_SYSTEM])),
			  0, 0);
	}
	if (is_leader(task) && fields.state)
		take_totals(tasks, task, fields.at);
	if (task->has_run)
		take_state(tasks, task, &fields);
}

/* Returns whether it is new. */
static bool insert(struct tasks *tasks, pid_t process, pid_t thread)
{
	size_t place = place_of(tasks, thread);

	if (tasks_find(tasks, thread))
		return false;
	if (tasks->list.count == MAX_TASKS) {
		tasks->is_full = true;
		return false;
	}
	(void)APPEND(tasks->list);
	memmove(&tasks->list.at[place + 1], &tasks->list.at[place],
		(tasks->list.count - 1 - place) * sizeof(struct task));
	tasks->list.at[place] =
		(struct task){ .process = process, .thread = thread, .is_new = true };
	tasks_find(tasks, process)->polled_threads++;
	look_at_sums(tasks, &tasks->list.at[place]);
	look_at_state(tasks, &tasks->list.at[place]);
	return true;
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

/* Where /proc lists no children, each process that is new on the machine is asked for its parent.
 */
static void search_machine(struct tasks *tasks)
{
	struct numbers all = { 0 };

	proc_list("/proc", SIZE_MAX, &all);
	SORT(all, compare_numbers);
	EACH (process, all) {
		pid_t parent =
			is_among(&tasks->strangers, *process)
				? 0
				: (pid_t)read_stat(PROC_PATH("/proc/%d/stat", *process), NULL)
					  .at[STAT_PARENT];

		if (parent && (tasks_find(tasks, parent) ||
			       (parent == tasks->adopter && tasks->strangers.count)))
			tasks_add(tasks, *process);
	}
	free(tasks->strangers.at);
	tasks->strangers = all;
}

void tasks_start(struct tasks *tasks, pid_t process, bool is_ours)
{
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
	tasks_add(tasks, process);
	tasks->is_hidden = tasks_find(tasks, process)->is_gone;
	if (tasks->lacks_children)
		search_machine(tasks);
	/* The totals of a process were read before the sums of its later threads. */
	EACH (task, tasks->list)
		task->own.seconds =
			is_ours ? task->own.seconds : fmax(task->own.seconds, task->run_seconds);
	tasks->has_started = true;
}

static void close_files(const struct task *task)
{
	proc_close(task->stat_file);
	proc_close(task->schedstat_file);
	free(task->known);
}

static void forget_last_poll(struct tasks *tasks)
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

/*
 * The totals of a process go to the parent that waits for it, which may have happened during this
 * poll. Threads go with their process.
 */
static void settle_ended(struct tasks *tasks)
{
	char text[80];

	EACH (task, tasks->list) {
		const struct task *parent =
			is_leader(task) ? tasks_find(tasks, task->parent) : NULL;

		if (parent && parent->has_reaped && (task->process_has_run || task->has_ended) &&
		    !tasks->lacks_schedstat && !read_schedstat(task, text, sizeof(text)))
			task->has_run = task->has_blocked = task->has_ended = task->is_gone = true;
		if (parent && task->is_gone)
			add_totals(&tasks->totals, task, -1);
		if (is_leader(task) && task->has_ended && task->parent == tasks->adopter &&
		    !is_among(&tasks->own_children, task->process))
			proc_reap(task->process);
	}
	EACH (task, tasks->list) {
		struct task *leader = is_leader(task) ? NULL : tasks_find(tasks, task->process);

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
	forget_last_poll(tasks);
	EACH (task, tasks->list)
		look_at_sums(tasks, task);
	EACH (task, tasks->list)
		look_at_state(tasks, task);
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

void tasks_free(struct tasks *tasks)
{
	EACH (task, tasks->list)
		close_files(task);
	free(tasks->list.at);
	free(tasks->own_children.at);
	free(tasks->strangers.at);
}
