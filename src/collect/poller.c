#include "collect/poller.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/statistics.h"
#include "collect/blind_spots.h"
#include "collect/commands.h"
#include "collect/event_sampler.h"
#include "collect/landing.h"
#include "collect/node_flags.h"
#include "collect/schedule.h"
#include "collect/stop_sampler.h"
#include "collect/surroundings.h"
#include "collect/tasks.h"
#include "collect/wait_places.h"

/* Polls come often at first, so that a short run has enough, and take no more than this share of a
 * CPU. */
#define LEAST_PERIOD 0.002
#define USUAL_PERIOD 0.01
#define MOST_PERIOD 0.25
#define POLLS_OF_A_RUN 100
#define POLL_LOAD 0.015
/* The same where the polls take the samples too: shares within 5 points need so many. */
#define SAMPLING_POLLS_OF_A_RUN 800
#define SAMPLING_POLL_LOAD 0.03
/* Polls and samples together may take this share of the elapsed time, or of the program's CPU
 * time. */
#define ALL_LOAD 0.04
/* The first look into a large library costs far more, but only once, so it is mostly forgiven. */
#define FIRST_LOOK_SECONDS 0.03
#define MOST_DEBT_SECONDS 0.004
/* The limits, the stolen time and the members of a cgroup are read this often. */
#define SURROUNDINGS_PERIOD 0.1
/* To submit a request, sleep and be woken. It was 21 to 50 us on our virtual machines. */
#define DISK_WAIT_SECONDS 40e-6

/* Each frame may get several weights, and an hour must fit into 64 MB. */
enum { MOST_FRAMES = 1 << 17 };

struct poller {
	struct poller_options options;
	struct batcher batcher;
	struct trace trace;
	struct journal journal;
	struct tasks tasks;
	struct schedule schedule;
	struct live_stacks stacks;
	struct live_samples samples;
	struct event_sampler events;
	struct stop_sampler stops;
	struct wait_places places;
	struct peers peers;
	struct commands commands;
	struct node_files node_files;
	struct surroundings around;
	pid_t child; /* ours, if that is what is watched; else 0 */
	double columns[WALL_COUNT]; /* in seconds, as of the last interval */
	struct usage used; /* by the program, as of then too */
	double started_at, polled_at, next_poll;
	double poll_cost, cpu_at_poll, excused_seconds; /* of our own CPU time */
	double taken_before; /* the machine's CPU time but for our own, at the start */
	bool is_over;
	uint64_t seed;
};

struct poller *poller_open(const struct poller_options *options, struct recording *recording,
			   const struct sink *sink)
{
	struct poller *poller = xcalloc(1, sizeof(*poller));
	struct trace *trace = &poller->trace;

	poller->options = *options;
	poller->batcher.sink = sink;
	poller->seed = 1;
	recording->watched = scope_watched(options->scope);
	poller->child = recording->watched == WATCHED_COMMAND ? options->processes->at[0] : 0;
	trace_init(trace, recording, &poller->batcher,
		   (struct trace_options){ recording->by,
					   0,
					   !options->with_stacks,
					   { .same_kernel = true, .spares_memory = true } });
	trace->calls->most_frames = MOST_FRAMES;
	trace->calls->history.is_kept = options->keeps_history;
	poller->journal = (struct journal){ options->saved, recording, &trace->machine,
					    trace->calls, .block = 0 };
	trace->folds.journal = options->saved ? &poller->journal : NULL;
	poller->schedule.trace = trace;
	poller->stacks =
		(struct live_stacks){ trace, &poller->tasks, .unwinder.code = &trace->calls->code,
				      .walkers = { &trace->machine, .tasks = &poller->tasks } };
	poller->places =
		(struct wait_places){ options->with_stacks ? &poller->stacks : NULL, &poller->peers,
				      .is_of_machine = options->scope->all_cpus };
	poller->peers = (struct peers){ recording, &poller->tasks,
					.samples = options->with_stacks ? &poller->samples : NULL };
	peers_start(&poller->peers);
	poller->samples = (struct live_samples){ &poller->stacks, .has_time = true };
	poller->events.samples = &poller->samples;
	poller->stops = (struct stop_sampler){ &poller->samples, .tasks = &poller->tasks };
	if (options->with_stacks && options->sampled)
		event_sampler_open(&poller->events, options->sampled);
	if (options->with_stacks && options->sampled && !options->scope->all_cpus)
		stop_sampler_open(&poller->stops, poller->child);
	poller->commands =
		(struct commands){ trace, &poller->tasks,
				   .has_records = event_sampler_is_open(&poller->events) };
	EACH (process, *options->processes)
		if (*process != getpid())
			live_stacks_add(&poller->stacks, *process, poller->commands.has_records);
	return poller;
}

/* Its limits stand for those of all. */
static pid_t watched_process(const struct poller *poller)
{
	return poller->options.scope->all_cpus ? getpid() : poller->options.processes->at[0];
}

static void name_task(struct poller *poller, struct task *task)
{
	struct trace *trace = &poller->trace;
	struct observation seen = { OBSERVED_NAME, task_id(task),
				    .name.text = span_of(task->name) };
	char text[4096];

	trace_observe(trace, &seen, NULL);
	if (task->thread != task->process)
		return;
	if (task->process == watched_process(poller))
		surroundings_note_exec(&poller->around, task->process);
	if (poller->options.has_runtime_flags)
		node_files_note(&poller->node_files, task, &trace->calls->code.roots);
	live_stacks_add(&poller->stacks, task->process,
			poller->samples.sampler == SAMPLER_CPU_EVENTS);
	if (!poller->options.saved && trace->folds.by != BY_CGROUP &&
	    !poller->options.scope->all_cpus)
		return;
	seen = (struct observation){ OBSERVED_CGROUP, seen.id,
				     .cgroup = cgroup_of(task->process, text, sizeof(text)) };
	if (seen.cgroup.length)
		trace_observe(trace, &seen, NULL);
}

static void take_findings(struct poller *poller)
{
	commands_note_starts(&poller->commands);
	poller->samples.sought.count = 0;
	EACH (task, poller->tasks.list)
		if (task->is_renamed)
			name_task(poller, task);
	wait_places_find(&poller->places, &poller->tasks);
}

static void forget(struct poller *poller, const struct task *task)
{
	trace_observe(
		&poller->trace,
		&(struct observation){ OBSERVED_EXIT, task_id(task), .state.frame = NO_FRAME },
		NULL);
}

/* The schedule's stand-in has rows for as long as it is that. */
static void forget_gone(struct poller *poller, const struct task *last_stand_in)
{
	pid_t stand_in = poller->schedule.stand_in.thread;

	if (last_stand_in->thread && last_stand_in->thread != stand_in &&
	    !tasks_find(&poller->tasks, last_stand_in->thread))
		forget(poller, last_stand_in);
	EACH (task, poller->tasks.list) {
		if (task->is_gone)
			live_stacks_remove(&poller->stacks, (uint32_t)task->thread);
		if (task->is_gone && task->thread != stand_in)
			forget(poller, task);
	}
}

static void add_newcomers(struct poller *poller)
{
	struct numbers members = { 0 };

	if (!poller->options.scope->processes.count)
		scope_list(poller->options.scope, &members);
	EACH (process, members)
		tasks_add(&poller->tasks, *process);
	free(members.at);
}

static void read_surroundings(struct poller *poller)
{
	struct surroundings *around = &poller->around;

	surroundings_look(around, watched_process(poller), &poller->tasks,
			  poller->trace.wall.totals[WALL_RUNQUEUE] / 1e9,
			  &poller->trace.recording->ties);
	poller->schedule.is_throttled = around->is_throttled;
	poller->schedule.steal_ratio = around->steal_ratio;
	poller->peers.memory_tie = around->memory_tie;
	poller->trace.wall.cpus = (uint32_t)around->quota.affinity;
	commands_count_ids(&poller->commands);
	if (!poller->options.scope->all_cpus)
		peers_seek_deadlock(&poller->peers);
}

/* Those of our child are read when it is reaped. */
static void add_transfers(struct poller *poller, double times)
{
	EACH (task, poller->tasks.list)
		if (!poller->child && task_is_leader(task))
			transfers_add(&poller->trace.recording->transfers,
				      transfers_of(task->process), times);
}

/* Unwinding the deep stacks of one large program after another would slow those programs down. */
static int drain(struct poller *poller, double now, struct error *error)
{
	if (stop_sampler_take(&poller->stops, error))
		return -1;
	if (!event_sampler_is_open(&poller->events))
		return 0;

	double debt = proc_own_cpu_seconds() - poller->excused_seconds -
		      ALL_LOAD * fmax(now - poller->started_at, poller->tasks.totals.seconds);

	poller->excused_seconds += fmax(debt - MOST_DEBT_SECONDS, 0);
	poller->samples.has_time = debt < 0 || poller->is_over;
	return event_sampler_drain(&poller->events, error);
}

/* The first look into a program's symbols is costly, and the later ones are not. */
static void plan_next_poll(struct poller *poller, double now, double cost)
{
	poller->poll_cost = (3 * poller->poll_cost +
			     fmin(cost, 2 * poller->poll_cost + LEAST_PERIOD * POLL_LOAD)) /
			    4;

	bool takes_samples = poller->stops.is_busy;
	double wanted =
		       fmin(fmax((now - poller->started_at) /
					 (takes_samples ? SAMPLING_POLLS_OF_A_RUN : POLLS_OF_A_RUN),
				 LEAST_PERIOD),
			    USUAL_PERIOD),
	       period = fmin(fmax(wanted, poller->poll_cost /
						  (takes_samples ? SAMPLING_POLL_LOAD : POLL_LOAD)),
			     MOST_PERIOD);

	poller->polled_at = now;
	/* At random, so as not to fall into step with the program. */
	poller->next_poll =
		now + period * (0.5 + (double)(random_next(&poller->seed) >> 11) * 0x1p-53);
}

/*
 * Reads the clock, and returns what threads did for the rest of a period in which they were stopped
 * with us, or we alone were held up. One that we held for a sample then had no stop of its own.
 */
static enum wall_column end_period(const struct poller *poller, double *now)
{
	double overdue = poller->next_poll + MOST_PERIOD;
	bool was_stopped = poller->stops.released_at > overdue;

	for (*now = proc_now(); poller->child && proc_was_continued(poller->child);
	     *now = proc_now())
		was_stopped = true;
	if (was_stopped)
		return WALL_STOPPED;
	return *now > overdue ? WALL_UNOBSERVED : WALL_NONE;
}

/* The stacks of its waits need the maps that are made during a poll, and must be copied at once. */
static int poll(struct poller *poller, double now, bool may_stop, struct error *error)
{
	if (drain(poller, now, error))
		return -1;

	struct task last_stand_in = poller->schedule.stand_in;
	double cost = poller->stops.is_busy ? -poller->cpu_at_poll : -proc_own_cpu_seconds();
	enum wall_column meanwhile = end_period(poller, &now);
	bool is_for_surroundings = now >= poller->around.looked_at + SURROUNDINGS_PERIOD;

	tasks_poll(&poller->tasks);
	if (is_for_surroundings)
		add_newcomers(poller);
	/* A daemon leaves its parent before any poll finds it. */
	EACH (process, poller->events.unpolled)
		if (live_stacks_have(&poller->stacks, (uint32_t)*process))
			tasks_add(&poller->tasks, *process);
	poller->events.unpolled.count = 0;
	if (event_sampler_is_open(&poller->events) && event_sampler_drain(&poller->events, error))
		return -1;
	event_sampler_pace(&poller->events);
	stop_sampler_note_poll(&poller->stops);
	take_findings(poller);
	if (is_for_surroundings)
		read_surroundings(poller);
	if (schedule_period(&poller->schedule, &poller->tasks, now - poller->started_at, meanwhile,
			    error))
		return -1;
	trace_weigh(&poller->trace);
	commands_note_files(&poller->commands);
	forget_gone(poller, &last_stand_in);
	if (may_stop)
		stop_sampler_ask(&poller->stops);
	poller->cpu_at_poll = proc_own_cpu_seconds();
	plan_next_poll(poller, now, cost + poller->cpu_at_poll);
	return 0;
}

int poller_start(struct poller *poller, double now, struct error *error)
{
	poller->started_at = poller->samples.started_at = poller->polled_at = now;
	poller->cpu_at_poll = proc_own_cpu_seconds();
	poller->taken_before = machine_taken_seconds() - poller->cpu_at_poll;
	poller->excused_seconds = poller->cpu_at_poll + FIRST_LOOK_SECONDS;
	tasks_start(&poller->tasks, poller->options.processes, poller->child);
	add_transfers(poller, -1);
	trace_observe(&poller->trace,
		      &(struct observation){ OBSERVED_NAME,
					     { .tid = UNPOLLED_TID },
					     .name.text = span_of(UNPOLLED_NAME) },
		      NULL);
	if (wall_clock_start(&poller->trace.wall, 0, error) || drain(poller, now, error))
		return -1;
	take_findings(poller);
	read_surroundings(poller);
	plan_next_poll(poller, now, 0);
	return schedule_period(&poller->schedule, &poller->tasks, 0, WALL_NONE, error);
}

double poller_due(const struct poller *poller)
{
	return event_sampler_is_open(&poller->events)
		       ? fmin(poller->next_poll,
			      poller->events.drained_at + poller->events.buffered_seconds / 2)
		       : poller->next_poll;
}

int poller_work(struct poller *poller, enum poller_moment moment, struct error *error)
{
	double now = proc_now();

	if (poller->is_over)
		return 0;
	poller->is_over = moment == MOMENT_LAST;
	if (poller->is_over || now >= poller->next_poll)
		return poll(poller, now, moment == MOMENT_BEFORE_WAIT, error);
	return now >= poller_due(poller) ? drain(poller, now, error)
					 : stop_sampler_take(&poller->stops, error);
}

bool poller_saw_end(const struct poller *poller)
{
	EACH (process, *poller->options.processes) {
		const struct task *first = tasks_find(&poller->tasks, *process);

		if (first && !first->has_ended)
			return false;
	}
	return true;
}

/* The CPU time is divided by the samples' shares, as some are lost or left unread. */
static void fill_columns(struct poller *poller, const struct usage *usage)
{
	double *columns = poller->columns, before = columns[WALL_TIME];

	for (int column = WALL_TIME; column <= WALL_UNSURE; column++)
		columns[column] = poller->trace.wall.totals[column] / 1e9;
	columns[WALL_CPUS] += (columns[WALL_TIME] - before) *
			      fmin(poller->around.quota.affinity, poller->around.quota.limit);
	columns[WALL_LIBRARY] +=
		(usage->user - poller->used.user) * live_samples_wrapper_share(&poller->samples);
	columns[WALL_FAULTS] +=
		(usage->system - poller->used.system) * live_samples_fault_share(&poller->samples);
	columns[WALL_DISK_CALLS] = poller->schedule.disk_waits * DISK_WAIT_SECONDS;

	/* Our own polls are no rival that the program would have without us. */
	double taken = machine_taken_seconds() - proc_own_cpu_seconds() - poller->taken_before -
		       usage->cpu;

	columns[WALL_TAKEN] = isnan(taken) ? NAN : fmax(columns[WALL_TAKEN], taken);
	poller->used = *usage;
}

/* Where polls are costly, an interval has the states up to the last one. */
int poller_complete(struct poller *poller, struct usage *usage, struct error *error)
{
	const struct tasks *tasks = &poller->tasks;
	double now = poller->started_at + usage->elapsed;

	bool is_due =
		!poller->is_over && 2 * POLL_LOAD * (now - poller->polled_at) >= poller->poll_cost;

	if (is_due && poll(poller, now, false, error))
		return -1;
	if (is_due || poller->is_over)
		usage->elapsed = poller->polled_at - poller->started_at;

	uint64_t time = (uint64_t)(1e9 * poller->schedule.counted_to);

	if (wall_clock_settle(&poller->trace.wall, time, error))
		return -1;
	usage->user = fmax(usage->user, tasks->totals.user);
	usage->system =
		fmax(fmax(usage->system, tasks->totals.system) - poller->samples.added_seconds,
		     poller->used.system);
	usage->cpu = fmax(usage->cpu, fmax(tasks->totals.seconds, tasks->run_seconds));
	usage->faults = fmax(usage->faults, tasks->totals.faults);
	usage->switches = fmax(usage->switches - poller->stops.count, tasks->timeslices);
	fill_columns(poller, usage);
	usage->wall = poller->columns;
	if (poller->options.saved)
		journal_flush(&poller->journal, time);
	return 0;
}

static void stop_sampling(struct poller *poller)
{
	event_sampler_close(&poller->events);
	stop_sampler_close(&poller->stops);
	live_stacks_free(&poller->stacks);
	poller->events = (struct event_sampler){ 0 };
	poller->stacks = (struct live_stacks){ 0 };
}

int poller_finish(struct poller *poller, struct error *error)
{
	struct trace *trace = &poller->trace;

	add_transfers(poller, 1);
	commands_finish(&poller->commands, poller->schedule.unpolled_seconds);
	blind_spots_of_polls(trace->recording, &poller->tasks, poller->places.refused,
			     &poller->samples);
	blind_spots_of_runtimes(trace->recording, &poller->samples, poller->places.misses_parked);
	if (poller->options.with_stacks &&
	    blind_spots_of_samples(trace, &poller->samples, &poller->used, error))
		return -1;
	/* Reading debug files is when it needs the most memory. */
	stop_sampling(poller);
	if (trace->calls->spots.count < LEAST_SPOTS || !samples_land_behind_stalls())
		spots_free(&trace->calls->spots);
	if (poller->options.with_stacks) {
		memory_give_back();
		binaries_drop_pages(&trace->calls->code.binaries);
	}
	if (trace_finish(trace, error) || batcher_flush(&poller->batcher, error))
		return -1;
	if (poller->options.saved)
		journal_finish(&poller->journal);
	return 0;
}

void poller_close(struct poller *poller)
{
	if (!poller)
		return;
	stop_sampling(poller);
	node_files_remove(&poller->node_files, poller->trace.recording);
	schedule_free(&poller->schedule);
	peers_free(&poller->peers);
	surroundings_free(&poller->around);
	free(poller->samples.sought.at);
	tasks_free(&poller->tasks);
	journal_free(&poller->journal);
	trace_free(&poller->trace);
	batcher_free(&poller->batcher);
	free(poller);
}
