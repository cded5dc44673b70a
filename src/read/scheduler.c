#include "read/scheduler.h"

#include <math.h>

/* perf dates the sums that it writes at the end from here on. */
#define SYNTHETIC_TIME (UINT64_MAX << 33)
#define NOTABLE_SHARE 0.1

enum phase { UNSEEN, ON_CPU, QUEUED, BLOCKED, GONE };

struct task {
	enum phase phase;
	uint32_t pid, tid, cpu;
	struct wait wait; /* the one it is in */
	uint32_t frame, next_frame;
	struct wait next_wait; /* what the sample before its switch record told */
	enum prev_state prev_state;
	bool is_explained;
	uint64_t since; /* it has been in this phase */
	uint64_t ran; /* on a CPU so far */
	double mark; /* its clock when it was last charged */
	double off_cpu, peer_wait; /* the sum of its offcpu-time, and how much of it was idle */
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
static struct task *task_of(struct scheduler *scheduler, const struct sample_id *at)
{
	uint32_t number = machine_thread(&scheduler->sampler->machine, at->tid);

	EXTEND(scheduler->tasks, (size_t)number + 1);
	scheduler->tasks.at[number].pid = at->pid;
	scheduler->tasks.at[number].tid = at->tid;
	return &scheduler->tasks.at[number];
}

static void charge_frame(struct scheduler *scheduler, uint32_t frame, enum wall_column state,
			 double ns)
{
	if (frame == NO_FRAME)
		frame = calls_frame(scheduler->sampler->calls, &(struct stack){ 0 });
	part_sums_at(&scheduler->of_frames, frame, state)->value += ns;
}

/* Which code was runnable is left to the samples of a clock. */
static void charge_task(struct scheduler *scheduler, const struct task *task,
			enum wall_column state, double ns)
{
	struct sampler *sampler = scheduler->sampler;

	if (!(ns > 0) || !sampler->by)
		return;
	if (sampler->by == BY_THREAD || sampler->by == BY_PROCESS)
		part_sums_at(&scheduler->of_threads,
			     machine_thread(&sampler->machine,
					    sampler->by == BY_THREAD ? task->tid : task->pid),
			     state)
			->value += ns;
	if (state >= WALL_DISK)
		charge_frame(scheduler, task->frame, state, ns);
}

static int open_column(struct scheduler *scheduler, enum wall_column column, struct error *error)
{
	struct sampler *sampler = scheduler->sampler;

	if (scheduler->columns[column])
		return 0;
	if (sampler_column(sampler, span_of(wall_name(column)), 0, error))
		return -1;
	scheduler->columns[column] = (uint32_t)sampler->columns.count;
	return 0;
}

static int open_reasons(struct scheduler *scheduler, struct error *error)
{
	for (enum wall_column reason = WALL_DISK; reason <= WALL_IDLE; reason++)
		if (open_column(scheduler, reason, error))
			return -1;
	return 0;
}

static void add_to_window(struct scheduler *scheduler, enum wall_column state, double ns)
{
	struct count *columns = scheduler->sampler->columns.at;

	if (!(ns > 0))
		return;
	columns[scheduler->columns[state] - 1].value += ns;
	columns[scheduler->columns[WALL_TIME] - 1].value += ns;
	scheduler->totals[state] += ns;
}

/* The window in hand gets what lies before its end, and the next one the rest. */
static int charge_windows(struct scheduler *scheduler, uint64_t time, const double *shares,
			  struct error *error)
{
	while (scheduler->charged < time) {
		uint64_t end = scheduler->sampler->window_end;

		if (end <= scheduler->charged || end > time)
			end = time;
		if (sampler_reach(scheduler->sampler, end, error))
			return -1;
		for (enum wall_column state = WALL_RUNNING; state <= WALL_IDLE; state++)
			add_to_window(scheduler, state,
				      shares[state] * (double)(end - scheduler->charged));
		scheduler->charged = end;
	}
	return 0;
}

static uint32_t runnable_count(const struct scheduler *scheduler)
{
	return scheduler->counts[WALL_RUNNING] + scheduler->counts[WALL_RUNQUEUE];
}

/* While nothing can run, the time stays open until it is known which wait ends the gap. */
static int advance(struct scheduler *scheduler, uint64_t time, struct error *error)
{
	const uint32_t *counts = scheduler->counts;
	double runnable = runnable_count(scheduler), held = counts[WALL_DISK] + counts[WALL_LOCK];

	scheduler->now = MAX(scheduler->now, time);
	if (!(runnable > 0) || time <= scheduler->charged)
		return 0;

	double could_run = fmin(held, fmax(scheduler->cpus - runnable, 0));
	double each = 1 / (runnable + could_run), each_held = each * could_run / fmax(held, 1);
	double shares[WALL_COUNT] = { [WALL_RUNNING] = each * counts[WALL_RUNNING],
				      [WALL_RUNQUEUE] = each * counts[WALL_RUNQUEUE],
				      [WALL_DISK] = each_held * counts[WALL_DISK],
				      [WALL_LOCK] = each_held * counts[WALL_LOCK] };

	scheduler->runnable_clock += each * (double)(time - scheduler->charged);
	scheduler->held_clock += each_held * (double)(time - scheduler->charged);
	return charge_windows(scheduler, time, shares, error);
}

static int end_gap(struct scheduler *scheduler, const struct task *task, enum wall_column state,
		   uint64_t time, struct error *error)
{
	double shares[WALL_COUNT] = { 0 };

	if (time <= scheduler->charged)
		return 0;
	shares[state] = 1;
	if (state == WALL_NETWORK && task->wait.is_unsure)
		scheduler->in_polls += (double)(time - scheduler->charged);
	charge_task(scheduler, task, state, (double)(time - scheduler->charged));
	return charge_windows(scheduler, time, shares, error);
}

/* The state in which it has a claim on the time while others run, or WALL_NONE. */
static enum wall_column claim_of(const struct task *task)
{
	if (task->phase == ON_CPU || task->phase == QUEUED)
		return task->phase == ON_CPU ? WALL_RUNNING : WALL_RUNQUEUE;
	return task->phase == BLOCKED &&
			       (task->wait.state == WALL_DISK || task->wait.state == WALL_LOCK)
		       ? task->wait.state
		       : WALL_NONE;
}

static double clock_of(const struct scheduler *scheduler, enum wall_column claim)
{
	return claim >= WALL_DISK ? scheduler->held_clock : scheduler->runnable_clock;
}

static void add_to_lane(const struct scheduler *scheduler, struct task *task)
{
	const struct sampler *sampler = scheduler->sampler;
	struct thread_timeline *lanes = &sampler->source->recording->lanes;
	uint64_t since = MAX(task->since, sampler->origin);

	task->since = scheduler->now;
	if (task->phase == UNSEEN || task->phase == GONE || scheduler->now <= since)
		return;

	struct lane *lane = thread_timeline_lane(lanes, task->tid);

	thread_timeline_add(lanes, lane,
			    task->phase != BLOCKED  ? claim_of(task)
			    : task->wait.is_passive ? WALL_IDLE
						    : task->wait.state,
			    (double)(since - sampler->origin) / 1e9,
			    (double)(scheduler->now - sampler->origin) / 1e9, 1);
}

static void set_phase(struct scheduler *scheduler, struct task *task, enum phase phase)
{
	enum wall_column claim = claim_of(task);

	task->ran += task->phase == ON_CPU ? scheduler->now - task->since : 0;
	add_to_lane(scheduler, task);
	if (claim) {
		scheduler->counts[claim]--;
		charge_task(scheduler, task, claim, clock_of(scheduler, claim) - task->mark);
	}
	task->phase = phase;
	claim = claim_of(task);
	scheduler->counts[claim] += claim != WALL_NONE;
	task->mark = clock_of(scheduler, claim);
}

/* A thread that joins one that has just ended has nothing left to wait for but a CPU. */
static enum wall_column gap_state(const struct scheduler *scheduler, const struct task *task,
				  bool is_arrival)
{
	if (task->phase != BLOCKED)
		return is_arrival ? WALL_OTHER : WALL_RUNNING;
	return task->wait.is_passive && scheduler->follows_exit ? WALL_RUNQUEUE : task->wait.state;
}

/* A timer in the background ends a gap too, while the thread that does the work still waits. */
static const struct task *holder_of_gap(const struct scheduler *scheduler, const struct task *woken)
{
	static const enum wall_column reasons[] = { WALL_DISK, WALL_NETWORK, WALL_IDLE, WALL_SLEEP,
						    WALL_PIPE };
	bool is_timeout = woken->wait.is_passive && !scheduler->follows_exit;

	if (woken->phase != BLOCKED || !(is_timeout || woken->wait.state == WALL_SLEEP))
		return woken;
	for (size_t i = 0; i < ARRAY_SIZE(reasons); i++) {
		uint32_t number = scheduler->last_blocked[reasons[i]];
		const struct task *other = number ? &scheduler->tasks.at[number - 1] : woken;

		if (other->phase == BLOCKED && other->wait.state == reasons[i] &&
		    (reasons[i] != WALL_PIPE || other->pid == woken->pid) &&
		    (is_timeout || other->ran > WALL_MAIN_WORKER * woken->ran))
			return other;
	}
	return woken;
}

static int make_runnable(struct scheduler *scheduler, struct task *task, enum phase phase,
			 uint64_t time, bool is_arrival, struct error *error)
{
	scheduler->now = MAX(scheduler->now, time);
	if (task->phase == UNSEEN)
		task->frame = NO_FRAME;

	const struct task *holder = holder_of_gap(scheduler, task);

	if (runnable_count(scheduler)
		    ? advance(scheduler, time, error)
		    : end_gap(scheduler, holder, gap_state(scheduler, holder, is_arrival), time,
			      error))
		return -1;
	set_phase(scheduler, task, phase);
	return 0;
}

/* A thread that ends has no switch record, so without its exit only its successor tells. */
static void occupy(struct scheduler *scheduler, const struct task *task, uint32_t cpu)
{
	uint32_t own = (uint32_t)(task - scheduler->tasks.at) + 1;

	if (cpu >= MAX_CPUS)
		return;
	EXTEND(scheduler->occupants, (size_t)cpu + 1);

	uint32_t before = scheduler->occupants.at[cpu];
	struct task *other = before && before != own ? &scheduler->tasks.at[before - 1] : NULL;

	scheduler->cpus += !before;
	scheduler->occupants.at[cpu] = own;
	if (other && other->phase == ON_CPU && other->cpu == cpu)
		set_phase(scheduler, other, GONE);
}

static int put_on_cpu(struct scheduler *scheduler, const struct sample_id *at, bool is_arrival,
		      struct error *error)
{
	struct task *task = task_of(scheduler, at);

	if (make_runnable(scheduler, task, ON_CPU, at->time, is_arrival, error))
		return -1;
	if (at->cpu != UINT32_MAX)
		task->cpu = at->cpu;
	occupy(scheduler, task, at->cpu);
	return 0;
}

/* With no switch so far, the first thread has been running since it was first seen. */
static int start_following(struct scheduler *scheduler, const struct sample_id *at,
			   struct error *error)
{
	const struct sample_id *first = scheduler->first.time ? &scheduler->first : at;

	if (scheduler->follows)
		return 0;
	scheduler->follows = true;
	scheduler->charged = first->time;
	/* The charges so far are of offcpu-time, which tells less. */
	part_sums_free(&scheduler->of_threads);
	part_sums_free(&scheduler->of_frames);
	if (open_column(scheduler, WALL_TIME, error) ||
	    open_column(scheduler, WALL_RUNNING, error) ||
	    open_column(scheduler, WALL_RUNQUEUE, error) ||
	    open_column(scheduler, WALL_OTHER, error) ||
	    (!scheduler->sampler->pending && sampler_reach(scheduler->sampler, first->time, error)))
		return -1;
	return task_of(scheduler, first)->phase == GONE
		       ? 0
		       : put_on_cpu(scheduler, first, false, error);
}

int scheduler_see(struct scheduler *scheduler, const struct sample_id *at, struct error *error)
{
	if (!scheduler->follows) {
		if (!scheduler->first.time)
			scheduler->first = *at;
		/* Only a recording of whole CPUs has the idle task. */
		scheduler->sampler->is_of_machine |= !at->tid && at->cpu != UINT32_MAX;
		return 0;
	}
	return task_of(scheduler, at)->phase == GONE ? advance(scheduler, at->time, error)
						     : put_on_cpu(scheduler, at, false, error);
}

/* Slices that are cut at group reads hold only the counts of the group. */
static bool can_follow(const struct scheduler *scheduler, const struct sample_id *at)
{
	return at->time && at->tid && !scheduler->sampler->by_reads;
}

int scheduler_switch_in(struct scheduler *scheduler, const struct sample_id *at,
			struct error *error)
{
	if (!can_follow(scheduler, at))
		return 0;
	return start_following(scheduler, at, error) || put_on_cpu(scheduler, at, true, error) ? -1
											       : 0;
}

static int block(struct scheduler *scheduler, struct task *task, struct error *error)
{
	struct wait wait = task->is_explained ? task->next_wait : (struct wait){ 0 };
	task->frame = task->is_explained ? task->next_frame : NO_FRAME;

	if ((wait.state && open_reasons(scheduler, error)) ||
	    (task->prev_state && open_column(scheduler, WALL_DISK, error)))
		return -1;
	if (!wait.state)
		wait.state =
			task->prev_state == PREV_STATE_UNINTERRUPTIBLE ? WALL_DISK : WALL_OTHER;
	task->wait = wait;
	scheduler->last_blocked[wait.state] = (uint32_t)(task - scheduler->tasks.at) + 1;
	set_phase(scheduler, task, BLOCKED);
	return 0;
}

int scheduler_switch_out(struct scheduler *scheduler, const struct sample_id *at, bool is_preempted,
			 struct error *error)
{
	if (!can_follow(scheduler, at))
		return 0;
	if (start_following(scheduler, at, error) || scheduler_see(scheduler, at, error))
		return -1;

	struct task *task = task_of(scheduler, at);

	if (task->phase == GONE)
		return 0;
	/* Before Linux 4.17 a switch record does not say. */
	if (task->prev_state ? task->prev_state == PREV_STATE_RUNNABLE : is_preempted)
		set_phase(scheduler, task, QUEUED);
	else if (block(scheduler, task, error))
		return -1;
	task->prev_state = PREV_STATE_UNTOLD;
	task->is_explained = false;
	scheduler->follows_exit = false;
	return 0;
}

int scheduler_wake(struct scheduler *scheduler, uint64_t time, uint32_t tid, struct error *error)
{
	uint32_t number = keys_find(&scheduler->sampler->machine.thread_index, tid);

	if (number >= scheduler->tasks.count || scheduler->tasks.at[number].phase != BLOCKED)
		return 0;
	return make_runnable(scheduler, &scheduler->tasks.at[number], QUEUED, time, true, error);
}

int scheduler_exit(struct scheduler *scheduler, const struct sample_id *at, struct error *error)
{
	if (scheduler->follows && scheduler_see(scheduler, at, error))
		return -1;
	set_phase(scheduler, task_of(scheduler, at), GONE);
	scheduler->has_exits = scheduler->follows_exit = true;
	return 0;
}

void scheduler_explain(struct scheduler *scheduler, const struct sample_id *at,
		       enum prev_state prev_state, const struct stack *stack)
{
	struct task *task = task_of(scheduler, at);

	task->next_wait =
		wait_clues_explain(&scheduler->waits, &scheduler->sampler->calls->code, stack);
	task->next_frame = calls_frame(scheduler->sampler->calls, stack);
	task->prev_state = prev_state;
	task->is_explained = scheduler->has_switch_samples = true;
}

uint64_t scheduler_add_off_cpu(struct scheduler *scheduler, const struct sample_id *at, double ns,
			       const struct stack *stack)
{
	if (!scheduler->follows && ns > 0) {
		struct task *task = task_of(scheduler, at);

		task->wait = wait_clues_explain(&scheduler->waits, &scheduler->sampler->calls->code,
						stack);
		task->frame = calls_frame(scheduler->sampler->calls, stack);
		task->off_cpu += ns;

		enum wall_column state = task->wait.state ? task->wait.state : WALL_OTHER;

		if (task->wait.is_passive) {
			task->peer_wait += ns;
		} else {
			scheduler->off_cpu[state] += ns;
			scheduler->in_polls += task->wait.is_unsure ? ns : 0;
			charge_task(scheduler, task, state, ns);
		}
	}
	return at->time >= SYNTHETIC_TIME || !at->time ? scheduler->sampler->latest : at->time;
}

static void charge_runnable(const struct scheduler *scheduler, struct part_sums *sums,
			    uint32_t part, double share)
{
	for (enum wall_column state = WALL_RUNNING; state <= WALL_RUNQUEUE; state++)
		if (scheduler->totals[state] > 0)
			part_sums_at(sums, part, state)->value += share * scheduler->totals[state];
}

static double clock_total(const struct sampler *sampler, uint32_t clock)
{
	return clock == NO_NAME ? 0 : sampler->totals.at[clock] + sampler->columns.at[clock].value;
}

static void share_runnable_among_frames(struct scheduler *scheduler)
{
	struct calls *calls = scheduler->sampler->calls;
	uint32_t clock = sampler_clock(scheduler->sampler);
	double all = clock_total(scheduler->sampler, clock);

	EACH (weight, calls->weights)
		if (weight->column == clock && all > 0)
			charge_runnable(scheduler, &scheduler->of_frames, weight->frame,
					weight->value / all);
	if (!(all > 0) && scheduler->sampler->by)
		charge_runnable(scheduler, &scheduler->of_frames,
				calls_frame(calls, &(struct stack){ 0 }), 1);
}

static void share_runnable_among_threads(struct scheduler *scheduler)
{
	uint32_t clock = sampler_clock(scheduler->sampler);
	double all = clock_total(scheduler->sampler, clock);

	EACH (sum, scheduler->sampler->parts)
		if (sum->column == clock && all > 0)
			charge_runnable(scheduler, &scheduler->of_threads, sum->part,
					sum->value / all);
}

static void warn(struct scheduler *scheduler, const char *code, const char *text)
{
	warnings_add(&scheduler->sampler->source->recording->warnings, code, "%s", text);
}

static void finish_following(struct scheduler *scheduler)
{
	size_t seen = 0;

	EACH (task, scheduler->tasks) {
		seen += task->phase != UNSEEN;
		set_phase(scheduler, task, GONE);
	}
	EACH (lane, scheduler->sampler->source->recording->lanes) {
		uint32_t number = machine_thread(&scheduler->sampler->machine, (*lane)->thread);

		lane_name(*lane, scheduler->sampler->machine.threads.at[number].name);
	}
	if (seen > 1 && !scheduler->has_exits && scheduler->may_lack_exits)
		warn(scheduler, "no-exits",
		     "the text does not tell when threads end, so one that has ended may count as "
		     "running. Use perf script --show-switch-events --show-task-events");
}

/* The elapsed time is at least what the samples span, and what any one thread was off the CPU. */
static double off_cpu_scale(const struct scheduler *scheduler, double thread_ns)
{
	double elapsed = (double)(scheduler->sampler->latest - scheduler->sampler->origin);
	size_t threads = 0;

	EACH (task, scheduler->tasks) {
		threads += task->off_cpu > 0;
		elapsed = fmax(elapsed, task->off_cpu);
	}
	return threads > 1 ? fmin(elapsed / thread_ns, 1) : 1;
}

static const char *unit_of(const struct sampler *sampler, uint32_t column)
{
	const char *unit =
		sampler->source->recording->events.at[sampler->columns.at[column].event].unit;

	return unit ? unit : "";
}

/* Without a clock in ns, what the longest wait leaves of the samples' span. */
static double running_ns(const struct scheduler *scheduler)
{
	const struct sampler *sampler = scheduler->sampler;
	uint32_t clock = sampler_clock(sampler);
	double longest = 0;

	if (clock != NO_NAME && !strcmp(unit_of(sampler, clock), "ns"))
		return clock_total(sampler, clock);
	EACH (task, scheduler->tasks)
		longest = fmax(longest, task->off_cpu - task->peer_wait);
	return fmax((double)(sampler->latest - sampler->origin) - longest, 0);
}

/* The sums have no times, so the last window gets them all. */
static int finish_off_cpu(struct scheduler *scheduler, struct error *error)
{
	double *sums = scheduler->off_cpu, all = 0;

	sums[WALL_RUNNING] = running_ns(scheduler);
	for (enum wall_column state = WALL_RUNNING; state <= WALL_IDLE; state++)
		all += sums[state];

	double scale = off_cpu_scale(scheduler, all);

	scheduler->in_polls *= scale;
	if (open_column(scheduler, WALL_TIME, error) ||
	    open_column(scheduler, WALL_RUNNING, error) || open_reasons(scheduler, error))
		return -1;
	for (enum wall_column state = WALL_RUNNING; state <= WALL_IDLE; state++)
		add_to_window(scheduler, state, scale * sums[state]);
	EACH (sum, scheduler->of_threads)
		sum->value *= scale;
	EACH (sum, scheduler->of_frames)
		sum->value *= scale;
	if (!scope_is_place(scheduler->sampler->by))
		share_runnable_among_threads(scheduler);
	warn(scheduler, "off-cpu-sums",
	     "offcpu-time does not tell which waits overlap or when they were, so with several "
	     "threads the shares are estimates. Record with -e sched:sched_switch --switch-events "
	     "-g");
	return 0;
}

static bool has_off_cpu(const struct scheduler *scheduler)
{
	EACH (task, scheduler->tasks)
		if (task->off_cpu > 0)
			return !scheduler->sampler->is_of_machine && !scheduler->sampler->by_reads;
	return false;
}

/* Each state is a part of wall.time too. */
static void hand_over(const struct scheduler *scheduler)
{
	struct sampler *sampler = scheduler->sampler;
	const uint32_t *columns = scheduler->columns;

	EACH (sum, scheduler->of_threads) {
		part_sums_at(&sampler->parts, sum->part, columns[sum->column] - 1)->value +=
			sum->value;
		part_sums_at(&sampler->parts, sum->part, columns[WALL_TIME] - 1)->value +=
			sum->value;
	}
	EACH (sum, scheduler->of_frames) {
		bool is_wait = sum->column >= WALL_DISK;

		calls_weight(sampler->calls, sum->part, columns[sum->column] - 1, is_wait)->value +=
			sum->value;
		calls_weight(sampler->calls, sum->part, columns[WALL_TIME] - 1, is_wait)->value +=
			sum->value;
	}
}

static void warn_of_polls(struct scheduler *scheduler)
{
	double all = 0;

	for (enum wall_column state = WALL_RUNNING; state <= WALL_IDLE; state++)
		all += scheduler->totals[state];
	if (scheduler->in_polls > fmax(scheduler->totals[WALL_NETWORK] / 2, NOTABLE_SHARE * all))
		RECORDING_LIMIT(
			scheduler->sampler->source->recording, LIMIT_WAITS_IN_POLL,
			"most of the wait for the network is in poll, select or epoll, whose "
			"stacks "
			"are the same for a pipe or a timeout. spire-perf record tells them apart");
}

int scheduler_finish(struct scheduler *scheduler, struct error *error)
{
	if (scheduler->follows) {
		finish_following(scheduler);
	} else if (has_off_cpu(scheduler)) {
		if (finish_off_cpu(scheduler, error))
			return -1;
	} else {
		if (scheduler->has_switch_samples)
			warn(scheduler, "waits-not-timed",
			     "sched:sched_switch alone tells where threads left the CPU, not for "
			     "how long. Record the command, without -a, with perf record -e "
			     "sched:sched_switch --switch-events -g, and give perf script "
			     "--show-switch-events --show-task-events");
		return 0;
	}
	warn_of_polls(scheduler);
	share_runnable_among_frames(scheduler);
	hand_over(scheduler);
	return 0;
}

void scheduler_free(struct scheduler *scheduler)
{
	wait_clues_free(&scheduler->waits);
	part_sums_free(&scheduler->of_threads);
	part_sums_free(&scheduler->of_frames);
	free(scheduler->tasks.at);
	free(scheduler->occupants.at);
}
