#include "collect/tasks.h"

#include <dirent.h>
#include <math.h>
#include <stdio.h>
#include <unistd.h>

#include "collect/proc.h"

/* A thread that has not run for so long is looked at only when it has. */
#define DORMANT_SECONDS 0.25
#define RATE_SECONDS 0.05
#define OFTEN 100
/* So many turns between two polls, in so little of the time, are tries for a lock. */
#define MANY_TRIES 3
#define TRYING_SHARE 0.1
/* Within this time, a launcher has reaped a child, and has not started several at once. */
#define LAUNCHER_SECONDS 0.1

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

bool tasks_have(const struct tasks *tasks, pid_t thread)
{
	size_t place = place_of(tasks, thread);

	return place < tasks->list.count && tasks->list.at[place].thread == thread;
}

/* Of the fields after its name. */
static void take_totals(struct task *task, struct span text)
{
	enum {
		MINOR = 7,
		REAPED_MINOR,
		MAJOR,
		REAPED_MAJOR,
		USER,
		SYSTEM,
		REAPED_USER,
		REAPED_SYSTEM,
		COUNT
	};
	double fields[COUNT], tick = 1 / (double)sysconf(_SC_CLK_TCK);

	for (size_t i = 0; i < COUNT; i++) {
		struct span word = span_word(&text);

		if (!text.length)
			return;
		fields[i] = i < MINOR ? 0 : (double)strtoull(word.at, NULL, 10);
	}
	task->faults = fields[MINOR] + fields[MAJOR];
	task->user = fields[USER] * tick;
	task->system = fields[SYSTEM] * tick;
	task->reaped = (struct task_totals){
		.seconds = (fields[REAPED_USER] + fields[REAPED_SYSTEM]) * tick,
		.faults = fields[REAPED_MINOR] + fields[REAPED_MAJOR],
		.user = fields[REAPED_USER] * tick,
		.system = fields[REAPED_SYSTEM] * tick,
	};
}

/* Returns its state's letter; 0 if it is gone. */
static char read_stat(struct task *task)
{
	char text[256];

	proc_start(TASK_PATH(task->process, task->thread, "stat"), &task->stat_file, text,
		   sizeof(text));

	const char *open = strchr(text, '('), *close = strrchr(text, ')');

	if (!open || !close || close < open || !close[1])
		return 0;
	snprintf(task->name, sizeof(task->name), "%.*s", (int)(close - open - 1), open + 1);
	take_totals(task, span_of(close + 1));
	return close[2];
}

/* Where the kernel keeps no such figures, every thread may have run. */
static void read_schedstat(struct tasks *tasks, struct task *task, double seconds)
{
	char text[80], *rest = text;
	bool is_read = proc_start(TASK_PATH(task->process, task->thread, "schedstat"),
				  &task->schedstat_file, text, sizeof(text))
			       .length;
	uint64_t run = strtoull(rest, &rest, 10), queued = strtoull(rest, &rest, 10),
		 turns = strtoull(rest, &rest, 10);

	task->has_run = !is_read || !turns || turns != task->turns || run != task->run_ns;
	task->ran = task->queued = task->new_turns = 0;
	if (!is_read || run < task->run_ns || queued < task->queued_ns || turns < task->turns)
		return;
	task->is_new = !task->turns;
	task->new_turns = tasks->has_polled ? (double)(turns - task->turns) : 0;
	if (seconds > 0) {
		tasks->run_seconds += task->ran = (double)(run - task->run_ns) / 1e9;
		tasks->queued_seconds += task->queued = (double)(queued - task->queued_ns) / 1e9;
		task->turns_a_second += (task->new_turns / seconds - task->turns_a_second) *
					fmin(seconds / RATE_SECONDS, 1);
	}
	task->run_ns = run;
	task->queued_ns = queued;
	task->turns = turns;
}

static void note_children(struct tasks *tasks, struct task *task, struct task_totals before,
			  double now)
{
	task->last_reaped = task->reaped.faults > before.faults ? now : task->last_reaped;
	task->is_launcher = task->thread == task->process &&
			    now - task->last_reaped < LAUNCHER_SECONDS &&
			    now - task->last_fanned_out > LAUNCHER_SECONDS &&
			    task->reaped.seconds > (double)task->run_ns / 1e9;
	if (!task->is_launcher)
		return;

	double children = task->children_lately + task->reaped.seconds - before.seconds,
	       excused = fmin(task->queued, children);

	tasks->excused_seconds += excused;
	task->children_lately = fmin(children - excused, REAPED_LAG_SECONDS);
}

static void look_at(struct tasks *tasks, struct task *task, double now, double seconds)
{
	task->wait_before = task->wait;
	task->label_before = task->label;
	read_schedstat(tasks, task, seconds);
	task->last_ran = task->has_run || !task->wait.state ? now : task->last_ran;
	if (now - task->last_ran > DORMANT_SECONDS)
		return;

	struct task_totals reaped_before = task->reaped;
	char state = read_stat(task);

	note_children(tasks, task, reaped_before, now);
	task->is_gone = !state || state == 'Z' || state == 'X';
	task->has_run |= task->is_gone || state == 'R';
	if (task->is_gone || state == 'R')
		task->wait = (struct wait){ .state = WALL_NONE };
	else if (task->has_run || !task->wait.state) {
		struct polled_wait found =
			wait_of(&(struct waiter){ task->process, task->thread, state == 'D',
						  task->turns_a_second > OFTEN, &task->known });

		task->wait = found.wait;
		task->sp = found.sp;
		task->pc = found.pc;
	}
}

static struct task_totals own_totals(const struct task *task)
{
	return (struct task_totals){ (double)task->run_ns / 1e9, (double)task->turns, task->faults,
				     task->user, task->system };
}

static void add_totals(struct task_totals *sum, struct task_totals more, double times)
{
	sum->seconds += times * more.seconds;
	sum->turns += times * more.turns;
	sum->faults += times * more.faults;
	sum->user += times * more.user;
	sum->system += times * more.system;
}

/* A process has its children's, once it has waited for them. */
static void add_with_reaped(struct task_totals *sum, const struct task *task)
{
	add_totals(sum, own_totals(task), 1);
	add_totals(sum, task->reaped, task->thread == task->process);
}

static void add_thread(struct tasks *tasks, pid_t process, pid_t thread)
{
	struct task task = { .process = process, .thread = thread, .label = UINT32_MAX };
	size_t place = place_of(tasks, thread);

	tasks->is_full |= tasks->list.count == MAX_TASKS;
	if (tasks->list.count == MAX_TASKS)
		return;
	look_at(tasks, &task, tasks->polled_at, 0);
	task.has_run = true;
	tasks->comings_and_goings += tasks->has_polled;
	if (!tasks->has_polled)
		add_with_reaped(&tasks->at_start, &task);
	else if (!task.is_gone) /* a zombie is found again at each poll */
		add_totals(&tasks->seen, own_totals(&task), 1);
	(void)APPEND(tasks->list);
	memmove(&tasks->list.at[place + 1], &tasks->list.at[place],
		(tasks->list.count - 1 - place) * sizeof(task));
	tasks->list.at[place] = task;
}

static void find_children(struct tasks *tasks, pid_t process, pid_t thread)
{
	char text[4096];
	size_t newcomers = 0;

	for (struct span rest = proc_start(TASK_PATH(process, thread, "children"), NULL, text,
					   sizeof(text)),
			 word;
	     (word = span_word(&rest)).length && rest.length;) {
		pid_t child = (pid_t)strtol(word.at, NULL, 10);

		if (tasks_have(tasks, child))
			continue;
		tasks_add(tasks, child);
		newcomers +=
			tasks_have(tasks, child) && !tasks->list.at[place_of(tasks, child)].is_gone;
	}
	if (newcomers > 1)
		tasks->list.at[place_of(tasks, thread)].last_fanned_out = tasks->polled_at;
}

void tasks_add(struct tasks *tasks, pid_t process)
{
	struct numbers threads = { 0 };

	proc_list(PROC_PATH("/proc/%d/task", (int)process), SIZE_MAX, &threads);
	EACH (thread, threads) {
		if (tasks_have(tasks, *thread))
			continue;
		add_thread(tasks, process, *thread);
		if (tasks_have(tasks, *thread))
			find_children(tasks, process, *thread);
	}
	free(threads.at);
}

static void close_files(const struct task *task)
{
	proc_close(task->stat_file);
	proc_close(task->schedstat_file);
}

static void drop_gone(struct tasks *tasks)
{
	size_t count = 0;

	EACH (task, tasks->list) {
		if (task->is_gone)
			close_files(task);
		else
			tasks->list.at[count++] = *task;
	}
	tasks->list.count = count;
}

/*
 * A waiter that is woken during a poll queues behind it, and so is found runnable far more often
 * than it is. But the last runnable thread has the lock.
 */
static void discount_tries(struct tasks *tasks, double seconds)
{
	size_t runnable = 0;

	EACH (task, tasks->list)
		runnable += task_is_runnable(task);
	EACH (task, tasks->list) {
		if (runnable < 2 || !task_is_runnable(task) ||
		    task->wait_before.state != WALL_LOCK || task->new_turns < MANY_TRIES ||
		    task->ran + task->queued > TRYING_SHARE * seconds)
			continue;
		task->wait = task->wait_before;
		task->has_run = false;
		runnable--;
	}
}

/* Only a thread that has run can have started another, or a child. */
void tasks_poll(struct tasks *tasks, double now)
{
	VECTOR(struct parent { pid_t process, thread; }) parents = { 0 };
	double seconds = now - tasks->polled_at;
	pid_t listed = 0;

	drop_gone(tasks);
	tasks->polled_at = now;
	tasks->has_polled = true;
	EACH (task, tasks->list) {
		add_totals(&tasks->seen, own_totals(task), -1);
		look_at(tasks, task, now, seconds);
		add_totals(&tasks->seen, own_totals(task), 1);
		tasks->comings_and_goings += task->is_gone;
		tasks->ended_processes += task->is_gone && task->thread == task->process;
		if (task->has_run && !task->is_gone)
			*APPEND(parents) = (struct parent){ task->process, task->thread };
	}
	EACH (parent, parents) {
		if (parent->process != listed)
			tasks_add(tasks, listed = parent->process);
		find_children(tasks, parent->process, parent->thread);
	}
	free(parents.at);
	discount_tries(tasks, seconds);
}

struct task_totals tasks_totals_without(const struct tasks *tasks, pid_t process)
{
	struct task_totals living = { 0 };

	EACH (task, tasks->list)
		if (!task->is_gone && task->process != process)
			add_with_reaped(&living, task);
	return living;
}

struct task_totals tasks_totals(const struct tasks *tasks)
{
	struct task_totals living = tasks_totals_without(tasks, 0), seen = tasks->seen;

	add_totals(&living, tasks->at_start, -1);
	return (struct task_totals){ fmax(living.seconds, seen.seconds), seen.turns,
				     fmax(living.faults, seen.faults), fmax(living.user, seen.user),
				     fmax(living.system, seen.system) };
}

void tasks_free(struct tasks *tasks)
{
	EACH (task, tasks->list)
		close_files(task);
	free(tasks->list.at);
}
