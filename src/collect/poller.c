#include "collect/poller.h"

#include <float.h>
#include <stdio.h>

#include "base/statistics.h"
#include "collect/proc.h"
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

struct poller {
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
static uint32_t part_of_task(struct poller *poller, const struct task *task)
{
	pid_t number = poller->recording->by == BY_THREAD ? task->thread : task->process;
	const char *name = task->name;
	char text[48];

	EACH (leader, poller->tasks.list)
		name = leader->thread == number && number != task->thread ? leader->name : name;
	snprintf(text, sizeof(text), "%s-%d", name, (int)number);
	return poller->threads.count < MAX_PARTS ? names_add(&poller->threads, span_of(text))
						 : NO_NAME;
}

static void charge(void *context, const struct task *task, uint32_t label, enum wall_column state,
		   double seconds)
{
	struct poller *poller = context;

	poller->has_unseen_waits |= task->wait.is_unsure && !task->is_gone && state != WALL_RUNNING;
	poller->charged[state] += seconds;
	if (label != NO_NAME && state != WALL_RUNNING)
		profiler_charge_wait(poller->profiler, label, state, seconds);

	uint32_t part = poller->by_task ? part_of_task(poller, task) : NO_NAME;

	if (part == NO_NAME)
		return;
	EXTEND(poller->sums, (size_t)part + 1);
	poller->sums.at[part].seconds[state] += seconds;
}

/* Unwinding the deep stacks of one large program after another would slow those programs down. */
static bool can_afford(struct poller *poller, double now)
{
	double debt = proc_own_cpu_seconds() - poller->excused_seconds -
		      ALL_LOAD * (now - poller->started_at);

	poller->excused_seconds += fmax(debt - MOST_DEBT_SECONDS, 0);
	return debt < 0;
}

struct poller *poller_open(pid_t process, const struct target *target, bool with_stacks,
			   struct recording *recording)
{
	struct poller *poller = xmalloc(sizeof(*poller));

	*poller = (struct poller){
		.process = process,
		.recording = recording,
		.states = { .charge = charge, .context = poller },
		.profiler = with_stacks ? profiler_open(target, &poller->tasks) : NULL,
		.by_task = recording->by == BY_THREAD || recording->by == BY_PROCESS,
		.seed = 1
	};
	return poller;
}

static void label_waits(struct poller *poller)
{
	EACH (task, poller->tasks.list) {
		/* Just after an exec, its libraries may not have been mapped yet. */
		if (!task->has_run && (task->label != NO_NAME ||
				       poller->tasks.polled_at > task->last_ran + RETRY_SECONDS))
			continue;
		task->label =
			poller->profiler ? profiler_place_wait(poller->profiler, task) : NO_NAME;
	}
}

void poller_start(struct poller *poller, double now)
{
	poller->started_at = poller->tasks.polled_at = poller->states.counted_to =
		poller->states.settled_at = now;
	poller->excused_seconds = proc_own_cpu_seconds() + FIRST_LOOK_SECONDS;
	poller->states.quota = quota_of(poller->process);
	tasks_add(&poller->tasks, poller->process);
	label_waits(poller);
}

void poller_add_children(const struct poller *poller, struct usage *usage)
{
	struct task_totals children = tasks_totals_without(&poller->tasks, poller->process);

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
static void add_to_lanes(struct poller *poller, double before, double now)
{
	struct thread_timeline *lanes = &poller->recording->lanes;
	double from = before - poller->started_at, to = now - poller->started_at;

	EACH (task, poller->tasks.list) {
		struct lane *lane =
			task->is_gone ? NULL : thread_timeline_lane(lanes, (uint32_t)task->thread);
		bool has_waited =
			task->wait.state || task->wait_before.state ||
			(task->latest_wait.state && task->turns_a_second * (to - from) > 1);
		double busy = task->ran + task->queued,
		       whole = has_waited ? fmax(to - from, busy) : busy;

		if (!lane)
			continue;
		lane_name(lane, task->name);
		thread_timeline_add(lanes, lane, WALL_RUNNING, from, to,
				    whole > 0 ? task->ran / whole : 0);
		thread_timeline_add(lanes, lane, WALL_RUNQUEUE, from, to,
				    whole > 0 ? task->queued / whole : 0);
		if (has_waited)
			thread_timeline_add(lanes, lane, lane_state(&task->latest_wait), from, to,
					    1 - busy / whole);
		else if (!(whole > 0))
			thread_timeline_add(lanes, lane,
					    task->queued_ns > task->run_ns ? WALL_RUNQUEUE
									   : WALL_RUNNING,
					    from, to, 1);
	}
}

static double next_due(const struct poller *poller)
{
	return poller->profiler ? fmin(poller->next_poll, poller->next_drain + DRAIN_PERIOD)
				: poller->next_poll;
}

double poller_poll(struct poller *poller)
{
	double now = proc_now(), before = proc_own_cpu_seconds();

	if (poller->profiler && now >= poller->next_drain) {
		profiler_drain(poller->profiler, can_afford(poller, now));
		poller->next_drain = now + DRAIN_PERIOD;
		now = proc_now();
		before = proc_own_cpu_seconds();
	}
	if (now < poller->next_poll)
		return next_due(poller);
	states_advance(&poller->states, &poller->tasks, now);

	double polled_at = poller->tasks.polled_at;

	tasks_poll(&poller->tasks, now);
	brief_waits_note(&poller->states.brief, &poller->tasks, now - polled_at);
	if (poller->profiler)
		profiler_add_sampled(poller->profiler, &poller->tasks);
	add_to_lanes(poller, polled_at, now);
	label_waits(poller);
	states_note_wakings(&poller->states, &poller->tasks);
	/* The first look into a program's symbols is costly, and the later ones are not. */
	poller->cost = (3 * poller->cost + fmin(proc_own_cpu_seconds() - before,
						2 * poller->cost + LEAST_PERIOD * MOST_LOAD)) /
		       4;

	double wanted = fmin(fmax((now - poller->started_at) / POLLS_OF_A_RUN, LEAST_PERIOD),
			     USUAL_PERIOD),
	       period = fmin(fmax(wanted, poller->cost / MOST_LOAD), MOST_PERIOD);

	/* At random, so as not to fall into step with the program. */
	poller->next_poll =
		now + period * (0.5 + (double)(random_next(&poller->seed) >> 11) * 0x1p-53);
	return next_due(poller);
}

/* By the samples' shares, as some are lost or left unread. */
static void divide_cpu_time(struct poller *poller, const struct usage *usage)
{
	poller->wrapper_seconds +=
		(usage->user - poller->user_seconds) * profiler_wrapper_share(poller->profiler);
	poller->fault_seconds +=
		(usage->system - poller->system_seconds) * profiler_fault_share(poller->profiler);
	poller->user_seconds = usage->user;
	poller->system_seconds = usage->system;
}

void poller_complete(struct poller *poller, struct usage *usage)
{
	struct task_totals seen = tasks_totals(&poller->tasks);

	/* The process's totals lack the children that still run, and the polls the brief ones. */
	usage->user = fmax(usage->user, seen.user);
	usage->system = fmax(usage->system, seen.system);
	usage->cpu = fmax(usage->cpu, seen.seconds);
	usage->faults = fmax(usage->faults, seen.faults);
	usage->switches = fmax(usage->switches, seen.turns);
	states_settle(&poller->states, &poller->tasks, quota_of(poller->process),
		      poller->started_at + usage->elapsed);
	memcpy(poller->columns, poller->states.columns, sizeof(poller->columns));
	if (poller->profiler)
		divide_cpu_time(poller, usage);
	poller->columns[WALL_LIBRARY] = poller->wrapper_seconds;
	poller->columns[WALL_FAULTS] = poller->profiler ? poller->fault_seconds : NAN;
	poller->columns[WALL_DISK_CALLS] = poller->states.brief.for_disk * DISK_WAIT_SECONDS;
	usage->wall = poller->columns;
}

/* Polls are corrected later, so what they found becomes a share of the whole's. */
static struct thread_sums scaled(const struct poller *poller, struct thread_sums sums)
{
	const double *whole = poller->states.columns, *charged = poller->charged;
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

static int emit_thread(const struct poller *poller, struct batcher *batcher, size_t number,
		       struct error *error)
{
	struct thread_sums sums = scaled(poller, poller->sums.at[number]);
	struct count counts[WALL_COUNT];
	struct slice slice = { .start = NAN, .end = NAN, .counts = counts };

	for (enum wall_column column = WALL_TIME; column <= WALL_IDLE; column++) {
		if (!(sums.seconds[column] > 0))
			continue;
		counts[slice.count] = (struct count){ .value = round(1e9 * sums.seconds[column]),
						      .seconds = NAN,
						      .running = 1,
						      .spread = NAN };
		if (recording_event(poller->recording, span_of(wall_name(column)),
				    &counts[slice.count++].event, error))
			return -1;
	}
	if (!slice.count)
		return 0;
	return recording_part(poller->recording, poller->threads.at[number], &slice.part, error)
		       ? -1
		       : batcher_add_part(batcher, &slice, error);
}

static void add_warnings(const struct poller *poller)
{
	struct recording *recording = poller->recording;

	if (poller->has_unseen_waits)
		RECORDING_LIMIT(
			recording, LIMIT_WAITS_UNSEEN,
			"the system calls of some threads could not be read, so their waits "
			"are guessed and have no function. Run it as root, or start the "
			"program with spire-perf");
	if (poller->tasks.is_full)
		RECORDING_LIMIT(recording, LIMIT_MANY_THREADS,
				"only %zu threads were watched at a time, which is the limit",
				(size_t)MAX_TASKS);
}

int poller_finish(struct poller *poller, const struct sink *sink, struct error *error)
{
	struct batcher batcher = { .sink = sink };
	int status = poller->profiler ? profiler_finish(poller->profiler, poller->states.columns,
							poller->charged, poller->user_seconds,
							poller->recording, &batcher, error)
				      : 0;

	add_warnings(poller);
	for (size_t i = 0; i < poller->sums.count && sink->take_parts && !status; i++)
		status = emit_thread(poller, &batcher, i, error);
	status = status ? status : batcher_flush(&batcher, error);
	batcher_free(&batcher);
	return status;
}

void poller_close(struct poller *poller)
{
	if (!poller)
		return;
	profiler_close(poller->profiler);
	tasks_free(&poller->tasks);
	names_free(&poller->threads);
	free(poller->sums.at);
	free(poller);
}
