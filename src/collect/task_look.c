#include "collect/task_look.h"

#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OFTEN_A_SECOND 100

void task_add_totals(struct task_totals *sum, const struct task *leader, double times)
{
	sum->seconds += times * (leader->own.seconds + leader->reaped.seconds);
	sum->user += times * (leader->own.user + leader->reaped.user);
	sum->system += times * (leader->own.system + leader->reaped.system);
	sum->faults += times * (leader->own.faults + leader->reaped.faults);
}

/* With more in a period, a preemption now and then adds little to the waits. */
enum { FEW_TIMESLICES = 8 };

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

void task_look_at_sums(struct tasks *tasks, struct task *task)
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
	STAT_EXIT_SIGNAL = 35,
	STAT_CPU,
	STAT_FIELDS
};

struct stat_fields {
	char state; /* its letter; 0 if the thread is gone */
	char name[17];
	double at[STAT_FIELDS]; /* times are in seconds */
};

static struct stat_fields read_stat(const char *path, int *kept)
{
	struct stat_fields fields = { .at[STAT_EXIT_SIGNAL] = SIGCHLD };
	char text[1024];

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
	leader->is_clone = fields[STAT_EXIT_SIGNAL] <= 0;
	leader->threads = (size_t)fields[STAT_THREADS];
	leader->has_reaped =
		reaped_faults > leader->reaped.faults || reaped_seconds > leader->reaped.seconds;
	task_add_totals(&tasks->totals, leader, -(double)tasks->has_started);
	leader->own = (struct task_totals){
		fmax(fields[STAT_USER] + fields[STAT_SYSTEM], leader->run_seconds),
		fields[STAT_USER], fields[STAT_SYSTEM], fields[STAT_MINOR] + fields[STAT_MAJOR]
	};
	leader->reaped = (struct task_totals){ reaped_seconds, fields[STAT_REAPED_USER],
					       fields[STAT_REAPED_SYSTEM], reaped_faults };
	task_add_totals(&tasks->totals, leader, tasks->has_started);
}

/* The number at that place in a line of the file, or its last if it has fewer; -1 without one. */
static long long status_number(const char *path, const char *key, int place)
{
	char *text = proc_text(path);
	const char *line = text ? strstr(text, key) : NULL;
	struct span lines = span_of(line ? line + strlen(key) : ""), rest = span_cut(&lines, '\n');
	long long number = -1;

	for (struct span word; place-- >= 0 && (word = span_word(&rest)).length;)
		number = strtoll(word.at, NULL, 10);
	free(text);
	return number;
}

static long long voluntary_switches_of(const struct task *task)
{
	return status_number(TASK_PATH(task->process, task->thread, "status"),
			     "\nvoluntary_ctxt_switches:", 0);
}

/* Where the kernel does not count them, any thread may have blocked. */
static void count_waits(struct task *task)
{
	long long read = voluntary_switches_of(task);
	uint64_t count = read < 0 ? task->voluntary_switches + 1 : (uint64_t)read;

	task->new_waits =
		fmin((double)(count - MIN(count, task->voluntary_switches)), task->new_timeslices);
	task->has_blocked |= count > task->voluntary_switches;
	task->voluntary_switches = count;
}

double task_new_blocks(struct task *task)
{
	uint64_t before = task->blocks;
	long long read = task->new_timeslices > FEW_TIMESLICES ? -1 : voluntary_switches_of(task);

	task->blocks = (uint64_t)MAX(read, 0);
	if (read < 0)
		return task->new_timeslices;
	return fmin((double)(task->blocks - MIN(before, task->blocks)),
		    task->new_timeslices + (before > 0));
}

static struct known_process *known_of(const struct tasks *tasks, const struct task *task)
{
	struct task *leader = tasks_find(tasks, task->process);

	return leader->known = leader->known ? leader->known : xcalloc(1, sizeof(*leader->known));
}

static struct polled_wait wait_of_task(const struct tasks *tasks, struct task *task,
				       bool is_uninterruptible)
{
	task->found_at = tasks->polled_at;
	return wait_of(&(struct waiter){ task->process, task->thread, is_uninterruptible,
					 task->new_timeslices > OFTEN_A_SECOND * tasks->period,
					 known_of(tasks, task) });
}

bool task_has_other_calls(const struct tasks *tasks, const struct task *task)
{
	return has_other_call_numbers(task->thread, known_of(tasks, task));
}

struct polled_wait task_look_again(const struct tasks *tasks, struct task *task)
{
	return wait_of_task(tasks, task, false);
}

static void take_state(struct tasks *tasks, struct task *task, const struct stat_fields *fields)
{
	task->is_gone = !fields->state;
	task->cpu = (uint32_t)fields->at[STAT_CPU];
	task->has_ended = task->is_gone || fields->state == 'Z' || fields->state == 'X';
	task->is_renamed = !task->is_gone && strcmp(task->name, fields->name) != 0;
	if (task->is_renamed) {
		memcpy(task->name, fields->name, sizeof(task->name));
		free(task->known);
		task->known = NULL;
		task->has_read_arguments = false;
		task->file[0] = '\0';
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
void task_look_at_state(struct tasks *tasks, struct task *task)
{
	if (!task->has_run && !task->process_has_run)
		return;

	struct stat_fields fields =
		read_stat(task_is_leader(task) ? PROC_PATH("/proc/%d/stat", task->process)
					       : TASK_PATH(task->process, task->thread, "stat"),
			  task_is_leader(task) ? &task->stat_file : NULL);

	if (tasks->lacks_schedstat && fields.state) {
		struct stat_fields own =
			task_is_leader(task)
				? read_stat(TASK_PATH(task->process, task->thread, "stat"), NULL)
				: fields;

		take_sums(tasks, task, (uint64_t)(1e9 * (own.at[STAT_USER] + own.at[STAT_SYSTEM])),
			  0, 0);
	}
	if (task_is_leader(task) && fields.state)
		take_totals(tasks, task, fields.at);
	if (task->has_run)
		take_state(tasks, task, &fields);
}

bool task_can_be_read(struct task *task)
{
	char text[80];

	return read_schedstat(task, text, sizeof(text));
}

struct task_summary task_summary_of(pid_t process, pid_t thread)
{
	struct stat_fields fields = read_stat(thread ? TASK_PATH(process, thread, "stat")
						     : PROC_PATH("/proc/%d/stat", process),
					      NULL);
	const double *at = fields.at;
	struct task_summary summary = { fields.state,
					"",
					(pid_t)at[STAT_PARENT],
					(uint32_t)at[STAT_CPU],
					(size_t)at[STAT_THREADS],
					at[STAT_USER] + at[STAT_SYSTEM] + at[STAT_REAPED_USER] +
						at[STAT_REAPED_SYSTEM] };

	memcpy(summary.name, fields.name, sizeof(summary.name));
	return summary;
}

pid_t task_own_id(struct task *task)
{
	if (!task->own_id)
		task->own_id = (pid_t)status_number(
			TASK_PATH(task->process, task->thread, "status"), "\nNSpid:", INT_MAX);
	return task->own_id > 0 ? task->own_id : task->thread;
}

/* /proc itself says root of a process that has changed its user. */
uid_t task_user_of(pid_t thread)
{
	return (uid_t)status_number(PROC_PATH("/proc/%d/status", (int)thread), "\nUid:", 1);
}

pid_t task_own_process_id(pid_t thread)
{
	return (pid_t)status_number(PROC_PATH("/proc/%d/status", (int)thread),
				    "\nNStgid:", INT_MAX);
}
