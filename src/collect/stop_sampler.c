/*
 * A sample stands for the CPU time that its thread has used since the one before. A thread that was
 * woken and queues for a CPU is always found in a system call, however little time that takes. So
 * user time and system time have an account each, and a sample empties only that of its own mode.
 */
#include "collect/stop_sampler.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include "collect/task_look.h"

/*
 * A younger thread is left alone. It may be a child on its way to a debugger's PTRACE_TRACEME, or
 * to a setuid program, which gets no privileges while it is traced.
 */
#define LEAST_AGE_NS 5e6
/* The share of system time is averaged over about this much CPU time. */
#define RECENT_SECONDS 0.1

void stop_sampler_open(struct stop_sampler *sampler, pid_t command)
{
	sampler->stops = stops_open(command);
	if (sampler->samples->sampler || !sampler->stops)
		return;
	sampler->samples->sampler = SAMPLER_STOPS;
	sampler->samples->sees_kernel = true;
}

static bool is_for_stops(const struct stop_sampler *sampler, const struct task *task)
{
	const struct walked_process *walked =
		walkers_find(&sampler->samples->stacks->walkers, (uint32_t)task->process);

	return sampler->samples->sampler == SAMPLER_STOPS ||
	       (walked && walked->failures < MOST_WALKER_FAILURES);
}

static void note_totals(struct task *leader)
{
	struct task_totals *noted = &leader->unsampled.noted, *recent = &leader->unsampled.recent;
	double user = fmax(leader->own.user - noted->user, 0),
	       system = fmax(leader->own.system - noted->system, 0),
	       fading = exp(-(user + system) / RECENT_SECONDS);

	recent->user = recent->user * fading + user;
	recent->system = recent->system * fading + system;
	recent->faults = fmax(leader->own.faults - noted->faults, 0);
	leader->unsampled.faults += recent->faults;
	*noted = leader->own;
}

void stop_sampler_note_poll(struct stop_sampler *sampler)
{
	bool is_alone = sampler->samples->sampler == SAMPLER_STOPS;

	sampler->is_busy = is_alone;
	if (!sampler->stops || !(is_alone || sampler->samples->stacks->walkers.index.count))
		return;
	EACH (task, sampler->tasks->list) {
		/* What it did before we attached is not sampled. */
		if (task_is_leader(task) && task->is_new && task->ran <= 0)
			task->unsampled.noted = task->own;
		if (task_is_leader(task))
			note_totals(task);
		if (task->ran > 0 && is_for_stops(sampler, task)) {
			task->unsampled.seconds += task->ran;
			sampler->is_busy = true;
		}
		if (task->found.wait.state == WALL_STOPPED &&
		    stops_hold(sampler->stops, task->thread))
			task->found.wait.state = WALL_NONE;
	}
	if (is_alone)
		sampler->samples->most_missed = sampler->tasks->totals.seconds - sampler->accounted;
}

static bool is_debugger(const struct task *task)
{
	return span_is_any(span_of(task->name), "gdb gdbserver lldb-server strace ltrace");
}

/*
 * A thread can have only one tracer. LeakSanitizer and crash reporters trace their own process from
 * a child that has no exit signal, and may do so again. Returns whether a debugger that traces no
 * child may be about to attach to any process.
 */
static bool note_tracers(struct tasks *tasks)
{
	bool has_debugger = false;

	EACH (task, tasks->list) {
		if (!task_is_leader(task) || task->has_ended)
			continue;

		struct task *parent = task->is_clone ? tasks_find(tasks, task->parent) : NULL;

		if (parent)
			parent->traces_itself = true;
		has_debugger |= is_debugger(task) && !task->wait.wait.is_passive;
	}
	return has_debugger;
}

static bool expects_tracer(const struct tasks *tasks, const struct task *task, bool has_debugger)
{
	const struct task *leader = tasks_find(tasks, task->process);

	return (leader && leader->traces_itself) || (has_debugger && !is_debugger(task));
}

static void leave_to_events(struct stop_sampler *sampler, const struct task *task)
{
	struct walked_process *walked =
		walkers_find(&sampler->samples->stacks->walkers, (uint32_t)task->process);

	if (walked) {
		walked->is_stopped = false;
		sampler->samples->runtime_unstopped = walked->runtime;
	}
}

static void refuse(struct stop_sampler *sampler, struct task *task, int failure)
{
	leave_to_events(sampler, task);
	sampler->samples->stop_failure = failure;
	sampler->samples->barred = failure == EACCES ? task->process : sampler->samples->barred;
	sampler->samples->most_refused +=
		sampler->samples->sampler == SAMPLER_STOPS ? task->unsampled.seconds : 0;
	sampler->accounted += task->unsampled.seconds;
	task->unsampled.seconds = 0;
}

/* A wait that is interrupted begins anew, and so does its timeout. */
static bool still_runs(struct stop_sampler *sampler, struct task *task)
{
	struct polled_wait found = task_look_again(sampler->tasks, task);

	if (found.is_refused && task_can_be_read(task))
		refuse(sampler, task, EACCES);
	return !found.wait.state;
}

/* The workers of io_uring have no user mode. */
static bool is_due(const struct task *task)
{
	return task->unsampled.seconds > 0 && (double)task->run_ns > LEAST_AGE_NS &&
	       !task->has_ended && !task->wait.wait.state &&
	       !span_starts(span_of(task->name), "iou-");
}

static void ask(struct stop_sampler *sampler, struct task *task)
{
	int failure = task_has_other_calls(sampler->tasks, task)
			      ? ENOEXEC
			      : stops_ask(sampler->stops, task->process, task->thread);

	if (failure && failure != EAGAIN && failure != ESRCH)
		refuse(sampler, task, failure);
}

void stop_sampler_ask(struct stop_sampler *sampler)
{
	struct tasks *tasks = sampler->tasks;

	size_t first = sampler->next, asked = 0;

	if (!sampler->stops || !sampler->is_busy)
		return;

	bool has_debugger = note_tracers(tasks);

	for (size_t i = 0; i < tasks->list.count && asked < MOST_STOPS; i++) {
		struct task *task = &tasks->list.at[(first + i) % tasks->list.count];

		if (!is_due(task))
			continue;
		if (expects_tracer(tasks, task, has_debugger)) {
			leave_to_events(sampler, task);
			continue;
		}
		if (!still_runs(sampler, task))
			continue;
		ask(sampler, task);
		asked++;
		sampler->next = first + i + 1;
	}
}

/* Returns the seconds in the account of that mode, and empties it. */
static double withdraw(struct task *task, const struct task *leader, bool in_kernel)
{
	const struct task_totals *recent = &leader->unsampled.recent;
	double all = recent->user + recent->system, system = all > 0 ? recent->system / all : 0,
	       *own = in_kernel ? &task->unsampled.system : &task->unsampled.user;

	task->unsampled.system += task->unsampled.seconds * system;
	task->unsampled.user += task->unsampled.seconds * (1 - system);
	task->unsampled.seconds = 0;

	double seconds = *own;

	*own = 0;
	return seconds;
}

static int add_sample(struct stop_sampler *sampler, struct task *task, struct taken_stop *taken,
		      struct error *error)
{
	const struct stop *stop = taken->stop;
	struct walked_process *walked =
		walkers_find(&sampler->samples->stacks->walkers, (uint32_t)task->process);
	struct task *leader = tasks_find(sampler->tasks, task->process);
	bool is_in_fault = stop->place == STOP_AT_REPEAT && leader->unsampled.recent.faults > 0,
	     in_kernel = is_in_fault || stop->place == STOP_IN_CALL;
	struct live_sample sample = {
		{ (uint64_t)(1e9 * (proc_now() - sampler->samples->started_at)),
		  (uint32_t)task->process, (uint32_t)task->thread, task->cpu },
		POLLED_CLOCK,
		1e9 * withdraw(task, leader, in_kernel),
		in_kernel,
		is_in_fault,
		stop->snapshot.registers[live_architecture->pc],
		stop->snapshot,
		&taken->walk
	};

	if (walked)
		walked->is_stopped = walked->failures < MOST_WALKER_FAILURES;
	sampler->accounted += sample.value / 1e9;
	if (live_samples_add(sampler->samples, &sample, error))
		return -1;
	if (!is_in_fault)
		return 0;
	sample.column = POLLED_FAULTS;
	sample.in_kernel = false;
	sample.value = leader->unsampled.faults;
	leader->unsampled.faults = 0;
	return live_samples_add(sampler->samples, &sample, error);
}

static void take_while_stopped(void *context, const struct stop *stop)
{
	struct stop_sampler *sampler = context;
	struct taken_stop *taken = &sampler->taken[sampler->taken_count++];
	const struct task *task = tasks_find(sampler->tasks, stop->thread);

	taken->stop = stop;
	taken->walk.snapshot = &stop->snapshot;
	if (task && stop->place != STOP_IN_WAIT)
		walkers_walk(&sampler->samples->stacks->walkers, task->process, stop->thread,
			     &taken->walk);
}

int stop_sampler_take(struct stop_sampler *sampler, struct error *error)
{
	sampler->taken_count = 0;
	if (sampler->stops)
		stops_take(sampler->stops, &(struct stop_taker){ take_while_stopped, sampler });
	for (struct taken_stop *taken = sampler->taken;
	     taken < sampler->taken + sampler->taken_count; taken++) {
		struct task *task = tasks_find(sampler->tasks, taken->stop->thread);

		if (!task)
			continue;
		/* The polls are not to take the stop for a wait of the thread's own. */
		task->timeslices++;
		task->voluntary_switches++;
		task->blocks++;
		sampler->count++;
		sampler->released_at = proc_now();
		if (taken->stop->place != STOP_IN_WAIT && add_sample(sampler, task, taken, error))
			return -1;
	}
	return 0;
}

void stop_sampler_close(struct stop_sampler *sampler)
{
	stops_close(sampler->stops);
	for (size_t i = 0; i < MOST_STOPS; i++)
		free(sampler->taken[i].walk.frames.at);
	*sampler = (struct stop_sampler){ .count = sampler->count };
}
