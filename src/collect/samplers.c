#include "collect/samplers.h"

#include <sched.h>
#include <unistd.h>

#include "collect/proc.h"

/*
 * The clock's timer is set anew at each context switch, for some microseconds in a virtual machine,
 * and each fault passes through its event. At these rates, each takes under 1% of the time.
 */
#define DEAR_SWITCHES_A_SECOND 800
#define DEAR_FAULTS_A_SECOND 25000
/* From this rate on each busy CPU, even disabled events take up to 3% of the time. */
#define RUINOUS_SWITCHES_A_SECOND 12000
/* From this many times the costly rate of faults, a disabled event takes 1% of the time too. */
#define RUINOUS_FAULT_COST 6
#define RECENT_SECONDS 0.1
/* What a cheap page fault takes. Faults have samples of their own, and need no faster clock. */
#define FAULT_SECONDS 1e-6
/*
 * The kernel still does some of its work at each switch for a second after the last event closed.
 * From this many times that rate, it takes 2% of the time, and the bursts move further apart:
 * to this period at once, which outlasts that second, and then in step with the rate.
 */
#define LINGERING_LOAD 4
#define LINGERING_BURST_PERIOD 1.25
#define LEAST_BURST_PERIOD 0.2
#define MOST_BURST_PERIOD 5.0
#define BURST_SHARE 0.02
#define FIRST_BURST_SECONDS 0.008
#define MOST_BURST_SECONDS 0.03
/* Opening events on each thread and each CPU may have this share of the time. */
#define OPENING_LOAD 0.005
/* For each process that a poll sees end, with those that came and went between two polls. */
#define MOST_MISSED_SECONDS 0.02
/* A CPU's buffer holds seven samples of the clock. */
#define BUFFER_SECONDS 0.035

enum { BURST_SAMPLES = 64, BURST_DRAIN_MICROSECONDS = 700, MOST_REOPENED = 4096, MOST_TRIES = 3 };
enum { MOST_OFTEN_REOPENED = 256 };

void samplers_close(struct samplers *samplers)
{
	for (size_t event = 0; event < SAMPLED_EVENT_COUNT; event++) {
		sampling_close(samplers->of[event]);
		samplers->of[event] = NULL;
	}
	samplers->faults_closed_until = 0;
	sampling_close(samplers->births);
	samplers->births = NULL;
	family_free(&samplers->family);
}

static void open_all(struct samplers *samplers, const struct target *target, bool is_burst)
{
	for (enum sampled_event event = 0; event < SAMPLED_EVENT_COUNT; event++)
		samplers->of[event] = sampling_open(event, target, is_burst);
}

void samplers_open(struct samplers *samplers, const struct target *target,
		   const struct tasks *tasks, struct sample_taker taker)
{
	*samplers = (struct samplers){ tasks, taker, .cpus = (size_t)sysconf(_SC_NPROCESSORS_ONLN),
				       .paced_at = proc_now() };
	samplers->births = sampling_open_births();
	open_all(samplers, samplers->births ? &(struct target){ 0 } : target, false);
	samplers->is_allowed = samplers->of[SAMPLED_CLOCK];
	samplers->sees_kernel =
		samplers->is_allowed && sampling_sees_kernel(samplers->of[SAMPLED_CLOCK]);
	samplers->drained_at = proc_now();
}

static void take_own(void *context, const struct live_sample *sample)
{
	struct samplers *samplers = context;

	if (samplers->births && !family_has(&samplers->family, samplers->tasks, sample->process))
		return;
	if (sample->event == SAMPLED_FAULTS)
		samplers->sampled_faults += sample->period;
	else
		samplers->burst_samples++;
	samplers->taker.take(samplers->taker.context, sample);
}

void samplers_drain(struct samplers *samplers)
{
	double now = proc_now();

	if (samplers->is_allowed && !samplers->is_in_bursts)
		samplers->most_lost += fmax(now - samplers->drained_at - BUFFER_SECONDS, 0) *
				       (double)samplers->cpus;
	samplers->drained_at = now;
	if (samplers->births)
		family_update(&samplers->family, samplers->births, samplers->tasks);
	for (size_t event = 0; event < SAMPLED_EVENT_COUNT; event++)
		if (samplers->of[event])
			sampling_drain(samplers->of[event], take_own, samplers);
}

static struct threads living_threads(const struct tasks *tasks)
{
	struct threads threads = { 0 };

	EACH (task, tasks->list)
		if (!task->is_gone)
			*APPEND(threads) = task->thread;
	return threads;
}

static void open_on_tasks(struct samplers *samplers, const struct tasks *tasks, bool is_burst)
{
	struct threads threads = living_threads(tasks);

	if (threads.count)
		open_all(samplers, &(struct target){ threads.at, threads.count, false, true },
			 is_burst);
	EACH (thread, threads)
		samplers->has_gaps |=
			!samplers->of[SAMPLED_CLOCK] && sched_getscheduler(*thread) >= 0;
	free(threads.at);
}

static struct tasks look_again(const struct tasks *tasks)
{
	struct tasks fresh = { 0 };

	EACH (task, tasks->list)
		if (!task->is_gone && !tasks_have(&fresh, task->thread))
			tasks_add(&fresh, task->process);
	return fresh;
}

/* A thread that begins before its parent has the events would never get them. */
static void follow_again(struct samplers *samplers)
{
	struct tasks before = look_again(samplers->tasks);
	bool has_newcomers = true;

	for (int tries = 0; has_newcomers && tries < MOST_TRIES; tries++) {
		samplers_close(samplers);
		open_on_tasks(samplers, &before, false);

		struct tasks after = look_again(&before);

		has_newcomers = false;
		EACH (task, after.list)
			has_newcomers |= !tasks_have(&before, task->thread);
		tasks_free(&before);
		before = after;
	}
	tasks_free(&before);
}

static void take_burst(struct samplers *samplers, double most_seconds)
{
	samplers->taker.forget_burst(samplers->taker.context);

	double before = proc_own_cpu_seconds();

	open_on_tasks(samplers, samplers->tasks, true);
	samplers->opening_seconds = proc_own_cpu_seconds() - before;
	samplers->burst_at = proc_now();
	samplers->burst_samples = 0;
	do {
		usleep(BURST_DRAIN_MICROSECONDS);
		samplers->burst_seconds = proc_now() - samplers->burst_at;
		samplers_drain(samplers);
	} while (samplers->burst_samples < BURST_SAMPLES && samplers->burst_seconds < most_seconds);
	samplers_close(samplers);
}

/* A burst gets no sample if another program holds the CPU meanwhile. The next then comes soon. */
static void burst_if_due(struct samplers *samplers, double load)
{
	double wanted = load < LINGERING_LOAD || !samplers->burst_samples
				? LEAST_BURST_PERIOD
				: LINGERING_BURST_PERIOD * load / LINGERING_LOAD,
	       period = fmin(fmax(wanted, samplers->opening_seconds / OPENING_LOAD),
			     MOST_BURST_PERIOD);

	if (samplers->paced_at > samplers->burst_at + period)
		take_burst(samplers, fmin(BURST_SHARE * period, MOST_BURST_SECONDS));
}

/* All is closed first, as an ordinary user may lock no memory for a second set of buffers. */
static void change_over(struct samplers *samplers)
{
	double before = proc_now();

	samplers_close(samplers);
	samplers->is_in_bursts = !samplers->is_in_bursts;
	if (!samplers->is_in_bursts)
		follow_again(samplers);
	samplers->not_before = before + (proc_now() - before) / OPENING_LOAD;
	if (samplers->is_in_bursts)
		take_burst(samplers, FIRST_BURST_SECONDS);
}

/* A load of 1 is ruinous. Bursts end at once, or they would stand for other code. */
static bool needs_bursts(const struct samplers *samplers, double load)
{
	bool can_reopen = samplers->tasks->list.count * samplers->cpus <= MOST_REOPENED;

	if (samplers->is_in_bursts)
		return load >= 0.5;
	return !samplers->births && load >= 1 && can_reopen &&
	       samplers->paced_at >= samplers->not_before;
}

static void close_resting_faults(struct samplers *samplers)
{
	struct sampling **faults = &samplers->of[SAMPLED_FAULTS];
	size_t events = (samplers->births ? 1 : samplers->tasks->list.count) * samplers->cpus;

	if (!*faults || !(sampling_rests_until(*faults) > 0) || events > MOST_OFTEN_REOPENED)
		return;
	samplers->faults_closed_until = sampling_rests_until(*faults);
	sampling_close(*faults);
	*faults = NULL;
}

/* If it fails, as when the only known thread has just ended, the next call tries again. */
static void reopen_faults(struct samplers *samplers)
{
	struct threads threads =
		samplers->births ? (struct threads){ 0 } : living_threads(samplers->tasks);

	if (samplers->births || threads.count)
		samplers->of[SAMPLED_FAULTS] = sampling_open(
			SAMPLED_FAULTS,
			&(struct target){ threads.at, threads.count, false, !samplers->births },
			false);
	if (samplers->of[SAMPLED_FAULTS])
		samplers->faults_closed_until = 0;
	free(threads.at);
}

double samplers_most_missed(const struct samplers *samplers)
{
	return samplers->is_allowed && !samplers->births
		       ? (double)samplers->tasks->ended_processes * MOST_MISSED_SECONDS
		       : 0;
}

void samplers_pace(struct samplers *samplers)
{
	const struct tasks *tasks = samplers->tasks;
	double now = proc_now(), passed = now - samplers->paced_at,
	       fading = exp(-passed / RECENT_SECONDS), switches = 0;

	if (!samplers->is_allowed)
		return;
	EACH (task, tasks->list)
		switches += task->turns_a_second;
	samplers->busy_cpus = samplers->busy_cpus * fading +
			      (tasks->run_seconds - samplers->cpu_seconds) / RECENT_SECONDS;
	samplers->cpu_seconds = tasks->run_seconds;
	samplers->polled_faults += tasks->seen.faults - samplers->faults;
	samplers->faults = tasks->seen.faults;
	samplers->paced_at = now;
	if (samplers->is_in_bursts) {
		samplers->taker.repeat_burst(samplers->taker.context,
					     passed / samplers->burst_seconds);
		samplers->longest_pause = fmax(samplers->longest_pause, now - samplers->burst_at);
	}

	double load = switches / fmax(samplers->busy_cpus, 1) / RUINOUS_SWITCHES_A_SECOND;
	bool in_bursts = needs_bursts(samplers, load), follows = !in_bursts && !samplers->births;
	double costs[] = { [SAMPLED_CLOCK] = follows ? switches / DEAR_SWITCHES_A_SECOND : 0,
			   [SAMPLED_FAULTS] =
				   fmax(samplers->sampled_faults, samplers->polled_faults) /
				   RECENT_SECONDS / DEAR_FAULTS_A_SECOND };

	if (in_bursts != samplers->is_in_bursts)
		change_over(samplers);
	else if (in_bursts)
		burst_if_due(samplers, load);
	if (samplers->faults_closed_until > 0 && now > samplers->faults_closed_until)
		reopen_faults(samplers);
	for (size_t event = 0; event < SAMPLED_EVENT_COUNT; event++)
		if (samplers->of[event])
			sampling_pace(samplers->of[event], costs[event],
				      tasks->run_seconds - tasks->seen.faults * FAULT_SECONDS);
	if (costs[SAMPLED_FAULTS] >= RUINOUS_FAULT_COST)
		close_resting_faults(samplers);
	samplers->sampled_faults *= fading;
	samplers->polled_faults *= fading;
}
