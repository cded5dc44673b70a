/*
 * A poll shows each thread's state at one moment, and is biased, since it needs a CPU itself. The
 * scheduler's sums tell exactly how long a thread ran and queued, but not when, nor why it did not.
 * So the sums give the lengths and the polls the reasons. Each period between two polls is laid out
 * as a gap, in which no thread can run, and then a window with one slot for each thread that ran.
 * The slots lie end to end and wrap around, in a window so long that as many overlap as the polls
 * find runnable at a time.
 *
 * The sums lag, by a tick for a running thread and by its whole wait for a queued one. So each
 * thread has a credit for either sum, which may be overdrawn while it is known not to have blocked.
 */
#include "collect/schedule.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Each poll weighs this much less than the next in a recent sum. */
#define FADING 0.8
/* A credit that has not fitted into the periods so far is kept up to this. */
#define MOST_CREDIT_SECONDS 0.05

enum { DISK_POLLS = 32 };

struct slot {
	struct task *task;
	double queued, running; /* in seconds, and in that order */
	struct thread_state in_gap, in_window, after; /* its states outside the slot */
};

struct change {
	double time;
	size_t order;
	const struct task *task;
	struct thread_state state;
};

static double clamp(double value, double most)
{
	return fmax(fmin(value, most), 0);
}

static struct thread_state plain(enum wall_column state)
{
	return (struct thread_state){ { .state = state }, .frame = NO_FRAME };
}

static struct thread_state either(struct thread_state first, struct thread_state second)
{
	return first.wait.state ? first : second;
}

static bool is_runnable(const struct task *task)
{
	return !task->has_ended && !task->wait.wait.state;
}

/* Its children do the work. While it is queued behind one of them, it only waits for that child. */
static bool is_launcher(const struct task *task)
{
	return task->reaped.seconds > task->own.seconds;
}

/* Of a thread that has not blocked, whatever its run time leaves was a wait for a CPU, or
 * stolen. */
static void divide_period(struct slot *slot, double seconds, double lag)
{
	struct task *task = slot->task;
	bool may_have_blocked = task->has_blocked || is_launcher(task);

	task->queue_credit = may_have_blocked ? fmax(task->queue_credit, 0) : task->queue_credit;

	double runnable =
		may_have_blocked ? clamp(task->run_credit + task->queue_credit, seconds) : seconds;

	slot->running = clamp(task->run_credit + (is_runnable(task) ? lag : 0),
			      runnable - clamp(task->queue_credit, runnable));
	slot->queued = runnable - slot->running;
	task->run_credit = fmin(task->run_credit - slot->running, MOST_CREDIT_SECONDS);
	task->queue_credit = fmin(task->queue_credit - slot->queued, MOST_CREDIT_SECONDS);
}

/*
 * What a poll finds holds until the next one. A thread that blocked unseen had its latest wait. A
 * gap among processes that come and go may be a wait of theirs that no poll saw.
 */
static struct slot slot_of(struct task *task, enum wall_column meanwhile)
{
	struct thread_state unknown = task->is_new || task->has_ended
					      ? plain(WALL_UNOBSERVED)
					      : (struct thread_state){ { WALL_OTHER,
									 .is_unsure = true },
								       .frame = NO_FRAME },
			    wait = either(task->wait_before, either(task->latest_wait, unknown));
	struct slot slot = { .task = task,
			     .in_gap = either(task->gap_wait, wait),
			     .in_window = wait,
			     .after = either(task->wait, wait) };

	/* Workers that take turns at the disk are mostly found waiting for work. */
	if (task->disk_polls && task->new_timeslices > 1 && slot.in_gap.wait.is_passive &&
	    slot.in_gap.wait.state == WALL_OTHER)
		slot.in_gap = task->disk_wait;
	if (task->has_reaped && slot.in_gap.wait.state == WALL_OTHER)
		slot.in_gap = plain(WALL_UNOBSERVED);
	if (task->wait_before.wait.state == WALL_STOPPED ||
	    (meanwhile && task->wait.wait.state == WALL_STOPPED))
		slot.in_gap = slot.in_window = plain(WALL_STOPPED);
	else if (meanwhile)
		slot.in_gap = slot.in_window = plain(meanwhile);
	if (task->is_new || (task->has_ended && !task->wait_before.wait.state))
		slot.in_window = plain(WALL_NONE);
	if (task->has_ended)
		slot.after = plain(WALL_NONE);
	return slot;
}

static double seconds_of(const struct slot *slot)
{
	return slot->queued + slot->running;
}

/* Returns the mean number of threads that are runnable while any is. */
static double note_poll(struct schedule *schedule, struct tasks *tasks)
{
	double runnable = 0;
	bool is_gap = true;

	schedule->new_ran *= FADING;
	schedule->new_queued *= FADING;
	EACH (task, tasks->list) {
		runnable += is_runnable(task) && !is_launcher(task);
		is_gap &= !is_runnable(task);
		schedule->has_seen_an_end |= task->has_ended || task->has_reaped;
		schedule->new_ran += task->is_new ? task->ran : 0;
		schedule->new_queued += task->is_new ? task->queued : 0;
		task->disk_polls -= task->disk_polls > 0;
		if (task->latest_wait.wait.state == WALL_DISK) {
			schedule->disk_waits += task->new_timeslices;
			task->disk_wait = task->latest_wait;
			task->disk_polls = DISK_POLLS;
		}
	}
	EACH (task, tasks->list)
		if (is_gap && task->wait.wait.state != WALL_STOPPED)
			task->gap_wait = either(task->wait, task->gap_wait);
	schedule->gap_share = FADING * schedule->gap_share + (1 - FADING) * is_gap;
	if (runnable > 0) {
		schedule->busy_polls = FADING * schedule->busy_polls + 1;
		schedule->runnable_threads = FADING * schedule->runnable_threads + runnable;
	}
	return fmax(schedule->runnable_threads / fmax(schedule->busy_polls, 1), 1);
}

static bool has_credit(const struct task *task)
{
	return !task->has_ended && task->run_credit + task->queue_credit > 1e-6;
}

/*
 * Returns one of the threads that have ended, best a blocked one, to be the stand-in; or NULL. One
 * that only waited for its children is nothing like them.
 */
static struct task *make_slots(struct schedule *schedule, struct tasks *tasks, double seconds,
			       enum wall_column meanwhile)
{
	double lag = tasks->lacks_schedstat ? MOST_CREDIT_SECONDS : proc_tick_seconds(),
	       running = 0;
	struct task *ended = NULL;

	schedule->slots.count = 0;
	EACH (task, tasks->list) {
		task->run_credit += task->ran;
		task->queue_credit += task->queued + task->ran * schedule->steal_ratio;
		running += task->ran;
		if (task->has_ended && task->has_run && (*task->name || task->run_ns) &&
		    !is_launcher(task) && task->awaited.kind != AWAITS_CHILD &&
		    (!ended || task->wait_before.wait.state >= ended->wait_before.wait.state))
			ended = task;
	}
	EACH (task, tasks->list) {
		if (is_launcher(task))
			task->queue_credit -=
				clamp(task->queue_credit,
				      running - task->ran + fmax(schedule->run_credit, 0));
		if (task == ended || !(task->has_run || has_credit(task)))
			continue;
		/* A stop that began during the last poll was counted by that one. */
		task->has_blocked |= !task->has_run || meanwhile;
		*APPEND(schedule->slots) = slot_of(task, meanwhile);
		divide_period(&LAST(schedule->slots), seconds, lag);
		schedule->run_credit += task->has_ended ? task->run_credit : 0;
	}
	return ended;
}

/*
 * The time that no poll saw takes the room that the others leave. A stand-in that was last seen
 * blocked leaves it for one that was seen running. Until something has ended, a little of it is
 * only the lag of the sums behind the totals.
 */
static void add_stand_in(struct schedule *schedule, const struct task *ended, double seconds,
			 double room, enum wall_column meanwhile)
{
	struct task *stand_in = &schedule->stand_in;

	if (ended)
		*stand_in = *ended;
	else if (!stand_in->thread)
		*stand_in = (struct task){ (pid_t)UNPOLLED_TID, (pid_t)UNPOLLED_TID,
					   .has_ended = true };

	struct slot slot = slot_of(stand_in, meanwhile);
	double kept = stand_in->wait_before.wait.state || !schedule->has_seen_an_end
			      ? MOST_CREDIT_SECONDS / 2
			      : 0;

	slot.running = ended ? clamp(ended->run_credit, seconds) : 0;
	slot.queued = ended ? clamp(ended->queue_credit, seconds - slot.running) : 0;
	schedule->run_credit += ended ? ended->run_credit - slot.running : 0;
	room = fmin(room, seconds) - seconds_of(&slot);

	double running = clamp(schedule->run_credit - kept, room),
	       queued = clamp(schedule->queue_credit - kept, room - running);

	slot.running += running;
	slot.queued += queued;
	schedule->run_credit = fmin(schedule->run_credit - running, MOST_CREDIT_SECONDS);
	schedule->queue_credit = fmin(schedule->queue_credit - queued, MOST_CREDIT_SECONDS);
	if (ended || seconds_of(&slot) > 0)
		*APPEND(schedule->slots) = slot;
}

/* The thread whose wait is the likeliest cause of the gap ends it. */
static int compare_slots(const void *a, const void *b)
{
	const struct slot *first = a, *second = b;
	int order = COMPARE(wait_rank(second->in_gap.wait), wait_rank(first->in_gap.wait));

	order = order ? order : COMPARE(second->task->new_timeslices, first->task->new_timeslices);
	order = order ? order
		      : COMPARE(second->in_gap.wait.state == WALL_SLEEP,
				first->in_gap.wait.state == WALL_SLEEP);
	return order ? order : COMPARE(first->task->thread, second->task->thread);
}

static void add_change(struct schedule *schedule, const struct slot *slot, double time,
		       struct thread_state state)
{
	size_t order = schedule->changes.count;

	/* No rounding may put it after the change that ends the slot. */
	time = fmin(time, schedule->counted_to);

	*APPEND(schedule->changes) = (struct change){ time, order, slot->task, state };
}

/* The part of the slot from that offset into it, and up to that one, begins at that time. */
static void add_piece(struct schedule *schedule, const struct slot *slot, double time, double from,
		      double to)
{
	if (from < slot->queued)
		add_change(schedule, slot, time,
			   plain(schedule->is_throttled ? WALL_THROTTLED : WALL_RUNQUEUE));
	if (to >= slot->queued)
		add_change(schedule, slot, time + fmax(slot->queued - from, 0),
			   plain(WALL_RUNNING));
}

static void lay_out(struct schedule *schedule, double now, double window)
{
	double start = schedule->counted_to, opens = fmax(now - window, start), at = 0;

	schedule->counted_to = now;
	schedule->changes.count = 0;
	EACH (slot, schedule->slots)
		add_change(schedule, slot, start, opens > start ? slot->in_gap : slot->in_window);
	EACH (slot, schedule->slots) {
		double length = seconds_of(slot), wrapped = fmax(at + length - window, 0);

		if (at > 0)
			add_change(schedule, slot, opens, slot->in_window);
		if (wrapped > 0) {
			add_piece(schedule, slot, opens, 0, wrapped);
			add_change(schedule, slot, opens + fmin(wrapped, at), slot->in_window);
		}
		add_piece(schedule, slot, opens + at, wrapped, length);
		add_change(schedule, slot, fmin(opens + at + length, now),
			   slot->task->is_new || slot->task->has_ended ? slot->after
								       : slot->in_window);
		add_change(schedule, slot, now, slot->after);
		at = at + length < window ? at + length : wrapped;
	}
}

static int compare_changes(const void *a, const void *b)
{
	const struct change *first = a, *second = b;

	return first->time != second->time ? COMPARE(first->time, second->time)
					   : COMPARE(first->order, second->order);
}

/* Threads that no poll saw are taken to queue as the new ones do that it finds. */
static void credit_unpolled(struct schedule *schedule, const struct tasks *tasks)
{
	double more =
		fmax(tasks->totals.seconds - tasks->run_seconds - schedule->unpolled_seconds, 0);

	schedule->unpolled_seconds += more;
	schedule->run_credit += more;
	schedule->queue_credit += more * schedule->new_queued / fmax(schedule->new_ran, DBL_MIN);
}

static double seconds_of_all(const struct schedule *schedule)
{
	double all = 0;

	EACH (slot, schedule->slots)
		all += seconds_of(slot);
	return all;
}

/*
 * Threads that hand over to each other all look runnable. But they leave no gap for a poll to find,
 * so a gap is at most twice what the polls find, unless the slots cannot fill the period.
 */
static double window_of(const struct schedule *schedule, double seconds, double overlap)
{
	double all = seconds_of_all(schedule),
	       window = fmax(all / overlap, fmin(all, seconds * (1 - 2 * schedule->gap_share)));

	EACH (slot, schedule->slots)
		window = fmax(window, seconds_of(slot));
	return fmin(window, seconds);
}

int schedule_period(struct schedule *schedule, struct tasks *tasks, double now,
		    enum wall_column meanwhile, struct error *error)
{
	double seconds = now - schedule->counted_to, overlap = note_poll(schedule, tasks);

	credit_unpolled(schedule, tasks);

	const struct task *ended = make_slots(schedule, tasks, seconds, meanwhile);

	add_stand_in(schedule, ended, seconds, overlap * seconds - seconds_of_all(schedule),
		     meanwhile);
	SORT(schedule->slots, compare_slots);
	lay_out(schedule, now, window_of(schedule, seconds, overlap));
	SORT(schedule->changes, compare_changes);
	EACH (change, schedule->changes) {
		struct sample_id id = { (uint64_t)(1e9 * change->time),
					(uint32_t)change->task->process,
					(uint32_t)change->task->thread, NO_CPU };

		if (trace_observe(
			    schedule->trace,
			    &(struct observation){ OBSERVED_STATE, id, .state = change->state },
			    error))
			return -1;
	}
	return 0;
}

void schedule_free(struct schedule *schedule)
{
	free(schedule->slots.at);
	free(schedule->changes.at);
}
