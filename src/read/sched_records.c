#include "read/sched_records.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* perf dates the sums that it writes at the end from here on. */
#define SYNTHETIC_TIME (UINT64_MAX << 33)
#define NOTABLE_SHARE 0.1

struct sched_task {
	uint32_t pid, tid, cpu;
	struct wait wait; /* the state that it was last observed in */
	struct thread_state next; /* what the sample before its switch record told */
	enum prev_state prev_state;
	struct blocked {
		uint64_t from, to; /* the second is 0 while it lasts */
		struct thread_state state;
	} blocked; /* its latest wait */
	bool is_explained, was_seen, has_ended;
	bool is_of_workload;
};

enum sched_event sched_event_of(struct span name)
{
	if (span_starts(name, "offcpu-time"))
		return SCHED_OFF_CPU;
	if (!span_starts(name, "sched:"))
		return SCHED_UNRELATED;
	name = span_skip(name, strlen("sched:"));
	name = span_cut(&name, '/');
	name = span_cut(&name, ':');
	if (span_is(name, "sched_switch"))
		return SCHED_SWITCH;
	return span_is_any(name, "sched_wakeup sched_waking") ? SCHED_WAKEUP : SCHED_UNRELATED;
}

/* The pointer holds until the next call. */
static struct sched_task *task_of(struct scheduler *scheduler, const struct sample_id *at)
{
	uint32_t number = machine_thread(&scheduler->trace->machine, at->tid);

	EXTEND(scheduler->tasks, (size_t)number + 1);
	scheduler->tasks.at[number].pid = at->pid;
	scheduler->tasks.at[number].tid = at->tid;
	return &scheduler->tasks.at[number];
}

static bool is_followed(const struct scheduler *scheduler, const struct sched_task *task)
{
	return task->tid && (task->is_of_workload || !scheduler->switches_by_samples ||
			     !scheduler->has_workload);
}

static int observe(struct scheduler *scheduler, struct sched_task *task, uint64_t time,
		   struct thread_state state, struct error *error)
{
	if (task->wait.state >= WALL_DISK)
		task->blocked.to = time;
	if (state.wait.state >= WALL_DISK)
		task->blocked = (struct blocked){ time, 0, state };
	task->wait = state.wait;
	if (!is_followed(scheduler, task))
		return 0;
	/* On a whole machine, most threads wait for what is never to come. */
	if (scheduler->switches_by_samples && !scheduler->has_workload &&
	    state.wait.state > WALL_LOCK)
		state.wait = (struct wait){ .state = WALL_IDLE };
	task->was_seen = true;
	return trace_observe(scheduler->trace,
			     &(struct observation){ OBSERVED_STATE,
						    { time, task->pid, task->tid, task->cpu },
						    .state = state },
			     error);
}

static int observe_plain(struct scheduler *scheduler, struct sched_task *task, uint64_t time,
			 enum wall_column state, struct error *error)
{
	/* It may have got there before it came to be followed. */
	return task->wait.state == state && (task->was_seen || !state)
		       ? 0
		       : observe(scheduler, task, time,
				 (struct thread_state){ { .state = state }, .frame = NO_FRAME },
				 error);
}

/* A thread that ends has no switch record, so without its exit only its successor tells. */
static int occupy(struct scheduler *scheduler, struct sched_task *task, const struct sample_id *at,
		  struct error *error)
{
	uint32_t own = (uint32_t)(task - scheduler->tasks.at) + 1;

	if (at->cpu >= MAX_CPUS)
		return 0;
	EXTEND(scheduler->occupants, (size_t)at->cpu + 1);

	uint32_t before = scheduler->occupants.at[at->cpu];
	struct sched_task *other =
		before && before != own ? &scheduler->tasks.at[before - 1] : NULL;

	task->cpu = at->cpu;
	scheduler->trace->wall.cpus += !before;
	scheduler->occupants.at[at->cpu] = own;
	if (!other || other->wait.state != WALL_RUNNING || other->cpu != at->cpu)
		return 0;
	/* perf enables its tracepoints one by one, so early switches may be missing. */
	other->has_ended = !scheduler->switches_by_samples;
	return observe_plain(scheduler, other, at->time, WALL_NONE, error);
}

/* A thread that joins one that has just ended has had nothing to wait for since, but a CPU. */
static int put_on_cpu(struct scheduler *scheduler, const struct sample_id *at, struct error *error)
{
	struct sched_task *task = task_of(scheduler, at);
	struct wall_clock *wall = &scheduler->trace->wall;
	bool has_joined =
		task->wait.is_passive && scheduler->exit_time && !wall_clock_runnable(wall);

	task->has_ended = false;
	return (has_joined &&
		observe_plain(scheduler, task, scheduler->exit_time, WALL_RUNQUEUE, error)) ||
			       wall_clock_advance(wall, at->time, error) ||
			       observe_plain(scheduler, task, at->time, WALL_RUNNING, error) ||
			       occupy(scheduler, task, at, error)
		       ? -1
		       : 0;
}

/* With no switch so far, the first thread has been running since it was first seen. */
static int start_following(struct scheduler *scheduler, const struct sample_id *at,
			   struct error *error)
{
	const struct sample_id *first = scheduler->first.time ? &scheduler->first : at;

	if (scheduler->trace->wall.has_started)
		return 0;
	if (wall_clock_start(&scheduler->trace->wall, first->time, error))
		return -1;
	return task_of(scheduler, first)->has_ended ? 0 : put_on_cpu(scheduler, first, error);
}

int scheduler_see(struct scheduler *scheduler, const struct sample_id *at, struct error *error)
{
	if (scheduler->trace->wall.has_started)
		return task_of(scheduler, at)->has_ended ? 0 : put_on_cpu(scheduler, at, error);
	if (!scheduler->first.time)
		scheduler->first = *at;
	/* Only a recording of whole CPUs has the idle task. */
	scheduler->trace->is_of_machine |= !at->tid && at->cpu != NO_CPU;
	return 0;
}

/* Slices that are cut at group reads hold only the counts of the group. */
static bool can_follow(const struct scheduler *scheduler, const struct sample_id *at)
{
	return at->time && at->tid && !scheduler->trace->windows.by_reads;
}

int scheduler_switch_in(struct scheduler *scheduler, const struct sample_id *at,
			struct error *error)
{
	return can_follow(scheduler, at) && (start_following(scheduler, at, error) ||
					     put_on_cpu(scheduler, at, error))
		       ? -1
		       : 0;
}

/* A reason that the recording could have told gets its column, so that it shows as 0. */
static int block(struct scheduler *scheduler, struct sched_task *task, uint64_t time,
		 struct error *error)
{
	struct windows *windows = &scheduler->trace->windows;
	struct thread_state state =
		task->is_explained ? task->next : (struct thread_state){ .frame = NO_FRAME };

	if ((state.wait.state && windows_open(windows, WALL_DISK, WALL_IDLE, error)) ||
	    (task->prev_state && windows_open(windows, WALL_DISK, WALL_DISK, error)))
		return -1;
	if (task->prev_state == PREV_STATE_STOPPED)
		state = (struct thread_state){ { .state = WALL_STOPPED }, .frame = NO_FRAME };
	else if (!state.wait.state && task->prev_state == PREV_STATE_UNINTERRUPTIBLE)
		state.wait = (struct wait){ WALL_DISK, .is_unsure = true };
	else if (!state.wait.state)
		state.wait.state = WALL_OTHER;
	return observe(scheduler, task, time, state, error);
}

int scheduler_switch_out(struct scheduler *scheduler, const struct sample_id *at, bool is_preempted,
			 struct error *error)
{
	if (!can_follow(scheduler, at))
		return 0;
	if (start_following(scheduler, at, error) || scheduler_see(scheduler, at, error))
		return -1;

	struct sched_task *task = task_of(scheduler, at);

	if (task->has_ended)
		return 0;

	/* Before Linux 4.17 a switch record does not say. */
	bool is_runnable =
		task->prev_state ? task->prev_state == PREV_STATE_RUNNABLE : is_preempted;
	int status = is_runnable ? observe_plain(scheduler, task, at->time, WALL_RUNQUEUE, error)
				 : block(scheduler, task, at->time, error);

	task->prev_state = PREV_STATE_UNTOLD;
	task->is_explained = false;
	scheduler->exit_time = 0;
	return status;
}

/* A sample by a thread that is not the workload's shows that all CPUs were recorded. */
int scheduler_switch_to(struct scheduler *scheduler, const struct sample_id *at, uint32_t next,
			struct error *error)
{
	struct trace *trace = scheduler->trace;

	if (!trace->wall.has_started && windows_clock(&trace->windows) == NO_NAME && at->time &&
	    !trace->windows.by_reads &&
	    (trace->is_of_machine ||
	     (scheduler->has_workload && !task_of(scheduler, at)->is_of_workload))) {
		scheduler->switches_by_samples = true;
		trace->recording->watched =
			scheduler->has_workload ? WATCHED_NOTHING : WATCHED_MACHINE;
		if (wall_clock_start(&trace->wall, at->time, error))
			return -1;
	}
	if (!scheduler->switches_by_samples)
		return 0;

	uint32_t known = keys_find(&trace->machine.thread_index, next);
	const struct sched_task *task =
		known < scheduler->tasks.count ? &scheduler->tasks.at[known] : NULL;
	struct sample_id to = { at->time, task && task->pid ? task->pid : next, next, at->cpu };
	bool has_ended = task && task->has_ended;

	return scheduler_switch_out(scheduler, at, false, error) ||
			       (!has_ended && scheduler_switch_in(scheduler, &to, error))
		       ? -1
		       : 0;
}

/* The waker has run since its own latest wait, and is taken to have run before that too. */
static void add_waker(struct scheduler *scheduler, uint32_t number, const struct sample_id *at)
{
	struct machine *machine = &scheduler->trace->machine;
	struct ties *ties = &scheduler->trace->recording->ties;
	struct sched_task waker = *task_of(scheduler, at), woken = scheduler->tasks.at[number];
	struct thread thread = *machine_thread_of(machine, at->tid),
		      program = *machine_thread_of(machine, at->pid);
	uint32_t own =
		ties_add(ties, (struct tie_key){ woken.wait.state,
						 waker.pid == woken.pid ? TIE_THREAD : TIE_PROCESS,
						 is_followed(scheduler, &waker), "",
						 machine_thread_of(machine, woken.pid)->name });
	struct tie *tie = &ties->at[own - 1];
	uint32_t place = actors_add(&tie->peers,
				    span_of(waker.pid == woken.pid ? thread.name : program.name),
				    span_of(program.name), at->pid);
	struct actor *peer = &tie->peers.at[place];
	uint64_t from = MAX(waker.blocked.from, woken.blocked.from),
		 blocked = waker.blocked.to - MIN(from, waker.blocked.to);

	tie->waits++;
	peer->thread_ns[WALL_RUNNING] += (double)(at->time - woken.blocked.from - blocked);
	peer->thread_ns[waker.blocked.state.wait.state] += (double)blocked;
	if (blocked && waker.blocked.state.frame != NO_FRAME)
		actor_add_frame(peer, waker.blocked.state.frame, (double)blocked);
	wall_clock_explain(&scheduler->trace->wall, woken.tid, own);
}

int scheduler_wake(struct scheduler *scheduler, const struct sample_id *waker, uint32_t tid,
		   struct error *error)
{
	uint32_t number = keys_find(&scheduler->trace->machine.thread_index, tid);

	if (number >= scheduler->tasks.count || scheduler->tasks.at[number].wait.state < WALL_DISK)
		return 0;
	if (waker->tid && waker->time >= scheduler->tasks.at[number].blocked.from &&
	    is_followed(scheduler, &scheduler->tasks.at[number]) &&
	    scheduler->tasks.at[number].wait.state > WALL_MEMORY)
		add_waker(scheduler, number, waker);
	return observe_plain(scheduler, &scheduler->tasks.at[number], waker->time, WALL_RUNQUEUE,
			     error);
}

/* perf names its child so until that executes the command. */
void scheduler_name(struct scheduler *scheduler, const struct observation *seen)
{
	if (span_is(seen->name.text, "perf-exec")) {
		task_of(scheduler, &seen->id)->is_of_workload = scheduler->has_workload = true;
		scheduler->workload = seen->id.pid;
	} else if (seen->id.pid == scheduler->workload && seen->name.is_exec) {
		scheduler->has_workload &= !span_is(seen->name.text, "sleep");
		scheduler->trace->recording->watched =
			scheduler->switches_by_samples && !scheduler->has_workload
				? WATCHED_MACHINE
				: WATCHED_NOTHING;
		scheduler->workload = 0;
	}
}

void scheduler_fork(struct scheduler *scheduler, const struct observation *fork)
{
	if (!scheduler->has_exits && !scheduler->has_workload)
		return;

	bool is_of_workload = task_of(scheduler, &(struct sample_id){ .pid = fork->parent.pid,
								      .tid = fork->parent.tid })
				      ->is_of_workload;
	struct sched_task *task = task_of(scheduler, &fork->id);

	task->has_ended = false;
	task->is_of_workload = is_of_workload || fork->id.tid == scheduler->workload;
}

int scheduler_exit(struct scheduler *scheduler, const struct sample_id *at, struct error *error)
{
	if (scheduler->trace->wall.has_started && scheduler_see(scheduler, at, error))
		return -1;
	task_of(scheduler, at)->has_ended = scheduler->has_exits = true;
	scheduler->exit_time = at->time;
	return observe_plain(scheduler, task_of(scheduler, at), at->time, WALL_NONE, error);
}

static struct thread_state state_in(struct scheduler *scheduler, const struct stack *stack)
{
	struct calls *calls = scheduler->trace->calls;

	return (struct thread_state){ wait_clues_explain(&scheduler->clues, &calls->code, stack),
				      .frame = calls_frame(calls, stack) };
}

void scheduler_explain(struct scheduler *scheduler, const struct sample_id *at,
		       enum prev_state prev_state, const struct stack *stack)
{
	struct sched_task *task = task_of(scheduler, at);

	task->next = state_in(scheduler, stack);
	task->prev_state = prev_state;
	task->is_explained = scheduler->has_switch_samples = true;
}

uint64_t scheduler_add_off_cpu(struct scheduler *scheduler, const struct sample_id *at, double ns,
			       const struct stack *stack)
{
	if (!scheduler->trace->wall.has_started && ns > 0)
		off_cpu_add(&scheduler->off_cpu, at, state_in(scheduler, stack), ns);
	return at->time >= SYNTHETIC_TIME || !at->time ? scheduler->trace->windows.latest
						       : at->time;
}

static void warn(const struct scheduler *scheduler)
{
	struct recording *recording = scheduler->trace->recording;
	const double *totals = scheduler->trace->wall.totals;
	size_t seen = 0;

	EACH (task, scheduler->tasks)
		seen += task->was_seen;
	if (seen > 1 && !scheduler->has_exits && scheduler->may_lack_exits) {
		scheduler->trace->has_gaps = true;
		warnings_add(&recording->warnings, "no-exits",
			     "the text does not tell when threads end, so one that has ended may "
			     "count as running. Use perf script --show-switch-events "
			     "--show-task-events");
	}
	if (!scheduler->trace->windows.wall_columns[WALL_TIME] && scheduler->has_switch_samples)
		warnings_add(&recording->warnings, "waits-not-timed",
			     "sched:sched_switch alone tells where threads left the CPU, not for "
			     "how long. Record the command, without -a, with perf record -e "
			     "sched:sched_switch --switch-events -g, and give perf script "
			     "--show-switch-events --show-task-events");
	if (fmin(totals[WALL_UNSURE], totals[WALL_NETWORK]) >
	    fmax(totals[WALL_NETWORK] / 2, NOTABLE_SHARE * totals[WALL_TIME]))
		RECORDING_LIMIT(
			recording, LIMIT_WAITS_IN_POLL,
			"most of the wait for the network is in poll, select or epoll, whose "
			"stacks "
			"are the same for a pipe or a timeout. spire-perf record tells them apart");
}

/* Switch records tell more than the sums of offcpu-time do. */
int scheduler_finish(struct scheduler *scheduler, struct error *error)
{
	if (!scheduler->trace->wall.has_started &&
	    off_cpu_finish(&scheduler->off_cpu, scheduler->trace, error))
		return -1;
	warn(scheduler);
	return 0;
}

void scheduler_free(struct scheduler *scheduler)
{
	wait_clues_free(&scheduler->clues);
	off_cpu_free(&scheduler->off_cpu);
	free(scheduler->tasks.at);
	free(scheduler->occupants.at);
}
