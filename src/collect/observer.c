#include "collect/observer.h"

#include <float.h>
#include <stdio.h>

#include "base/input.h"
#include "base/statistics.h"
#include "collect/profiler.h"
#include "collect/states.h"

/* Polls come often at first, so that a short run has enough, within a share of a CPU. */
#define LEAST_PERIOD 0.002
#define USUAL_PERIOD 0.01
#define MOST_PERIOD 0.25
#define POLLS_OF_A_RUN 100
#define MOST_LOAD 0.015
/* With the samples. */
#define ALL_LOAD 0.04
#define FIRST_LOOK_SECONDS 0.03
/* The first look into a large library costs far more, but only once. */
#define MOST_DEBT_SECONDS 0.004
#define RETRY_SECONDS 0.1
/* Samples are read with a poll after this long, and without one after twice that. */
#define DRAIN_PERIOD 0.01
/* To submit a request, sleep and be woken. It was 21 to 50 on our virtual machines. */
#define DISK_WAIT_SECONDS 40e-6

struct thread_sums {
	double seconds[WALL_COUNT];
};

struct observer {
	pid_t process;
	struct recording *recording;
	struct tasks tasks;
	struct states states;
	struct profiler *profiler; /* NULL without stacks */
	struct names threads; /* where the parts are threads or processes */
	VECTOR(struct thread_sums) sums; /* numbered like them */
	double charged[WALL_COUNT]; /* to any part or none, before the polls were corrected */
	double columns[WALL_COUNT];
	double user_seconds, wrapper_seconds, system_seconds, fault_seconds; /* the program's */
	double excused_seconds; /* of our own CPU time */
	bool by_task, has_unseen_waits;
	double started_at, next_poll, next_drain, cost;
	uint64_t seed;
};

/* A process has the name of its first thread that is seen. */
static uint32_t part_of_task(struct observer *observer, const struct task *task)
{
	pid_t number = observer->recording->by == BY_THREAD ? task->thread : task->process;
	const char *name = task->name;
	char text[48];

	EACH (leader, observer->tasks.list)
		name = leader->thread == number && number != task->thread ? leader->name : name;
	snprintf(text, sizeof(text), "%s-%d", name, (int)number);
	return observer->threads.count < MAX_PARTS ? names_add(&observer->threads, span_of(text))
						   : NO_NAME;
}

static void charge(void *context, const struct task *task, uint32_t label, enum wall_column state,
		   double seconds)
{
	struct observer *observer = context;

	observer->has_unseen_waits |=
		task->wait.is_unseen && !task->is_gone && state != WALL_RUNNING;
	observer->charged[state] += seconds;
	if (label != NO_NAME && state != WALL_RUNNING)
		profiler_charge_wait(observer->profiler, label, state, seconds);

	uint32_t part = observer->by_task ? part_of_task(observer, task) : NO_NAME;

	if (part == NO_NAME)
		return;
	EXTEND(observer->sums, (size_t)part + 1);
	observer->sums.at[part].seconds[state] += seconds;
}

/* Unwinding the deep stacks of one large program after another would slow those programs down. */
static bool can_afford(struct observer *observer, double now)
{
	double debt = own_cpu_seconds() - observer->excused_seconds -
		      ALL_LOAD * (now - observer->started_at);

	observer->excused_seconds += fmax(debt - MOST_DEBT_SECONDS, 0);
	return debt < 0;
}

struct observer *observer_open(pid_t process, const struct target *target, bool with_stacks,
			       struct recording *recording)
{
	struct observer *observer = xmalloc(sizeof(*observer));

	*observer = (struct observer){
		.process = process,
		.recording = recording,
		.states = { .charge = charge, .context = observer },
		.profiler = with_stacks ? profiler_open(target, &observer->tasks) : NULL,
		.by_task = recording->by == BY_THREAD || recording->by == BY_PROCESS,
		.seed = 1
	};
	return observer;
}

static void label_waits(struct observer *observer)
{
	EACH (task, observer->tasks.list) {
		/* Just after an exec, its libraries may not have been mapped yet. */
		if (!task->has_run && (task->label != NO_NAME ||
				       observer->tasks.polled_at > task->last_ran + RETRY_SECONDS))
			continue;
		task->label = observer->profiler ? profiler_place_wait(observer->profiler,
								       task->process, &task->wait)
						 : NO_NAME;
	}
}

void observer_start(struct observer *observer, double now)
{
	observer->started_at = observer->tasks.polled_at = observer->states.counted_to =
		observer->states.settled_at = now;
	observer->excused_seconds = own_cpu_seconds() + FIRST_LOOK_SECONDS;
	observer->states.quota = quota_of(observer->process);
	tasks_add(&observer->tasks, observer->process);
	label_waits(observer);
}

void observer_add_children(const struct observer *observer, struct usage *usage)
{
	struct task_totals children = tasks_totals_without(&observer->tasks, observer->process);

	usage->user += children.user;
	usage->system += children.system;
	usage->faults += children.faults;
}

static enum wall_column lane_state(const struct wait *wait)
{
	return wait->is_passive && wait->state != WALL_SLEEP ? WALL_IDLE : wait->state;
}

/*
 * What the scheduler's sums leave of the time since the last poll is a wait. But those of a thread
 * that stays on its CPU, or in the queue, lag behind.
 */
static void add_to_lanes(struct observer *observer, double before, double now)
{
	struct lanes *lanes = &observer->recording->lanes;
	double from = before - observer->started_at, to = now - observer->started_at;

	EACH (task, observer->tasks.list) {
		struct lane *lane =
			task->is_gone ? NULL : lanes_of_thread(lanes, (uint32_t)task->thread);
		bool has_waited =
			task->wait.state || task->wait_before.state ||
			(task->latest_wait.state && task->turns_a_second * (to - from) > 1);
		double busy = task->ran + task->queued,
		       whole = has_waited ? fmax(to - from, busy) : busy;

		if (!lane)
			continue;
		lane_name(lane, task->name);
		lanes_add(lanes, lane, WALL_RUNNING, from, to, whole > 0 ? task->ran / whole : 0);
		lanes_add(lanes, lane, WALL_RUNQUEUE, from, to,
			  whole > 0 ? task->queued / whole : 0);
		if (has_waited)
			lanes_add(lanes, lane, lane_state(&task->latest_wait), from, to,
				  1 - busy / whole);
		else if (!(whole > 0))
			lanes_add(lanes, lane,
				  task->queued_ns > task->run_ns ? WALL_RUNQUEUE : WALL_RUNNING,
				  from, to, 1);
	}
}

static double next_due(const struct observer *observer)
{
	return observer->profiler ? fmin(observer->next_poll, observer->next_drain + DRAIN_PERIOD)
				  : observer->next_poll;
}

double observer_poll(struct observer *observer)
{
	double now = monotonic_seconds(), before = own_cpu_seconds();

	if (observer->profiler && now >= observer->next_drain) {
		profiler_drain(observer->profiler, can_afford(observer, now));
		observer->next_drain = now + DRAIN_PERIOD;
		now = monotonic_seconds();
		before = own_cpu_seconds();
	}
	if (now < observer->next_poll)
		return next_due(observer);
	states_advance(&observer->states, &observer->tasks, now);

	double polled_at = observer->tasks.polled_at;

	tasks_poll(&observer->tasks, now);
	brief_waits_note(&observer->states.brief, &observer->tasks, now - polled_at);
	if (observer->profiler)
		profiler_add_sampled(observer->profiler, &observer->tasks);
	add_to_lanes(observer, polled_at, now);
	label_waits(observer);
	states_note_wakings(&observer->states, &observer->tasks);
	/* The first look into a program's symbols is dear, and the later ones are not. */
	observer->cost =
		(3 * observer->cost +
		 fmin(own_cpu_seconds() - before, 2 * observer->cost + LEAST_PERIOD * MOST_LOAD)) /
		4;

	double wanted = fmin(fmax((now - observer->started_at) / POLLS_OF_A_RUN, LEAST_PERIOD),
			     USUAL_PERIOD),
	       period = fmin(fmax(wanted, observer->cost / MOST_LOAD), MOST_PERIOD);

	/* At random, so as not to fall into step with the program. */
	observer->next_poll =
		now + period * (0.5 + (double)(random_next(&observer->seed) >> 11) * 0x1p-53);
	return next_due(observer);
}

/* By the samples' shares, as some are lost or left unread. */
static void divide_cpu_time(struct observer *observer, const struct usage *usage)
{
	observer->wrapper_seconds +=
		(usage->user - observer->user_seconds) * profiler_wrapper_share(observer->profiler);
	observer->fault_seconds += (usage->system - observer->system_seconds) *
				   profiler_fault_share(observer->profiler);
	observer->user_seconds = usage->user;
	observer->system_seconds = usage->system;
}

void observer_complete(struct observer *observer, struct usage *usage)
{
	struct task_totals seen = tasks_totals(&observer->tasks);

	/* The process's totals lack the children that still run, and the polls the brief ones. */
	usage->user = fmax(usage->user, seen.user);
	usage->system = fmax(usage->system, seen.system);
	usage->cpu = fmax(usage->cpu, seen.seconds);
	usage->faults = fmax(usage->faults, seen.faults);
	usage->switches = fmax(usage->switches, seen.turns);
	states_settle(&observer->states, &observer->tasks, quota_of(observer->process),
		      observer->started_at + usage->elapsed);
	memcpy(observer->columns, observer->states.columns, sizeof(observer->columns));
	if (observer->profiler)
		divide_cpu_time(observer, usage);
	observer->columns[WALL_LIBRARY] = observer->wrapper_seconds;
	observer->columns[WALL_FAULTS] = observer->profiler ? observer->fault_seconds : NAN;
	observer->columns[WALL_DISK_CALLS] = observer->states.brief.for_disk * DISK_WAIT_SECONDS;
	usage->wall = observer->columns;
}

/* Polls are corrected later, so what they found becomes a share of the whole's. */
static struct thread_sums scaled(const struct observer *observer, struct thread_sums sums)
{
	const double *whole = observer->states.columns, *charged = observer->charged;
	double running = sums.seconds[WALL_RUNNING] / fmax(charged[WALL_RUNNING], DBL_MIN);

	for (int state = WALL_RUNNING; state <= WALL_IDLE; state++) {
		sums.seconds[state] =
			whole[state] *
			(state <= WALL_THROTTLED
				 ? running
				 : sums.seconds[state] / fmax(charged[state], DBL_MIN));
		sums.seconds[WALL_TIME] += sums.seconds[state];
	}
	return sums;
}

static int emit_thread(const struct observer *observer, struct batcher *batcher, size_t number,
		       struct error *error)
{
	struct thread_sums sums = scaled(observer, observer->sums.at[number]);
	struct count counts[WALL_COUNT];
	struct slice slice = { .start = NAN, .end = NAN, .counts = counts };

	for (enum wall_column column = WALL_TIME; column <= WALL_IDLE; column++) {
		if (!(sums.seconds[column] > 0))
			continue;
		counts[slice.count] = (struct count){ .value = round(1e9 * sums.seconds[column]),
						      .seconds = NAN,
						      .running = 1,
						      .spread = NAN };
		if (recording_event(observer->recording, span_of(wall_name(column)),
				    &counts[slice.count++].event, error))
			return -1;
	}
	if (!slice.count)
		return 0;
	return recording_part(observer->recording, observer->threads.at[number], &slice.part, error)
		       ? -1
		       : batcher_add_part(batcher, &slice, error);
}

static void add_warnings(const struct observer *observer)
{
	struct warnings *warnings = &observer->recording->warnings;

	if (observer->has_unseen_waits)
		warnings_add(warnings, "waits-unseen",
			     "the system calls of some threads could not be read, so their waits "
			     "are guessed and have no function. Run it as root, or start the "
			     "program with spire-perf");
	if (observer->tasks.is_full)
		warnings_add(warnings, "many-threads",
			     "only %zu threads were watched at a time, which is the limit",
			     (size_t)MAX_TASKS);
}

int observer_finish(struct observer *observer, const struct sink *sink, struct error *error)
{
	struct batcher batcher = { .sink = sink };
	int status = observer->profiler
			     ? profiler_finish(observer->profiler, observer->states.columns,
					       observer->charged, observer->user_seconds,
					       observer->recording, &batcher, error)
			     : 0;

	add_warnings(observer);
	for (size_t i = 0; i < observer->sums.count && sink->take_parts && !status; i++)
		status = emit_thread(observer, &batcher, i, error);
	status = status ? status : batcher_flush(&batcher, error);
	batcher_free(&batcher);
	return status;
}

void observer_close(struct observer *observer)
{
	if (!observer)
		return;
	profiler_close(observer->profiler);
	tasks_free(&observer->tasks);
	names_free(&observer->threads);
	free(observer->sums.at);
	free(observer);
}
