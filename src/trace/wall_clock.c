/*
 * Thread-seconds are not elapsed seconds, and a thread that has nothing to do is no cause. So each
 * moment is shared equally by the threads that are runnable then, and by those that a lock or a
 * disk holds up, as far as CPUs are free for them. A moment in which no thread can run belongs to a
 * gap. A gap is blamed on the wait that ends it, unless that is only a timer in the background.
 *
 * All threads of one kind get the same share of a moment, so two running sums of those shares are
 * kept, and a thread is charged the difference when its state changes.
 */
#include "trace/wall_clock.h"

#include <math.h>
#include <stdlib.h>

/* The wait of a thread that has run this many times as long as another counts before that one's
 * timer. */
#define MAIN_WORKER_RATIO 10

enum { PASSIVE_SLEEP = WALL_STATE_END, PASSIVE_WAIT, INNER_WAIT };

struct wall_thread {
	uint32_t pid, tid;
	struct thread_state state;
	uint64_t since; /* it has been in this state */
	uint64_t ran; /* on a CPU so far */
	double mark; /* the running sum of its shares, when the state began */
};

static int kind_of(struct wait wait)
{
	return !wait.is_passive		  ? (wait.is_inner ? INNER_WAIT : (int)wait.state)
	       : wait.state == WALL_SLEEP ? PASSIVE_SLEEP
					  : PASSIVE_WAIT;
}

int wait_rank(struct wait wait)
{
	static const int ranks[WAIT_KINDS] = {
		[WALL_MEMORY] = 10, [WALL_DISK] = 10,	[WALL_NETWORK] = 9, [WALL_SLEEP] = 9,
		[WALL_IDLE] = 9,    [WALL_STOPPED] = 8, [WALL_OTHER] = 7,   [PASSIVE_SLEEP] = 6,
		[WALL_PIPE] = 5,    [WALL_LOCK] = 4,	[INNER_WAIT] = 3,   [WALL_UNOBSERVED] = 2,
		[PASSIVE_WAIT] = 1
	};

	return ranks[kind_of(wait)];
}

static bool is_runnable(struct wait wait)
{
	return wait.state && wait.state < WALL_DISK;
}

static bool is_held_up(struct wait wait)
{
	return wait.state >= WALL_DISK && wait.state <= WALL_LOCK;
}

static struct wall_thread *find_thread(const struct wall_clock *wall, uint32_t tid)
{
	uint32_t number = keys_find(&wall->index, tid);

	return number == NO_NAME ? NULL : &wall->threads.at[number];
}

static int open_columns(struct wall_clock *wall, struct wait wait, struct error *error)
{
	struct windows *windows = wall->folds->windows;

	return windows_open(windows, wait.state, wait.state, error) ||
			       (wait.is_timed &&
				windows_open(windows, WALL_SLEEP, WALL_SLEEP, error)) ||
			       (wait.is_sync &&
				windows_open(windows, WALL_SYNC, WALL_SYNC, error)) ||
			       (wait.is_unsure &&
				windows_open(windows, WALL_UNSURE, WALL_UNSURE, error))
		       ? -1
		       : 0;
}

static void add_to_totals(struct wall_clock *wall, const double *shares, double ns)
{
	struct windows *windows = wall->folds->windows;

	for (int column = WALL_TIME; column <= WALL_UNSURE; column++) {
		double amount = column == WALL_TIME ? ns : ns * shares[column];

		if (!(amount > 0))
			continue;
		wall->totals[column] += amount;
		if (windows->length)
			windows->columns.at[windows->wall_columns[column] - 1].value += amount;
	}
}

/* The window in hand gets what lies before its end, and the next one the rest. */
static int charge(struct wall_clock *wall, uint64_t time, const double *shares, struct error *error)
{
	struct windows *windows = wall->folds->windows;

	while (wall->charged < time) {
		uint64_t end = windows->end > wall->charged ? MIN(windows->end, time) : time;

		if (windows->length && windows_reach(windows, end, error))
			return -1;
		add_to_totals(wall, shares, (double)(end - wall->charged));
		wall->charged = end;
	}
	return 0;
}

int wall_clock_advance(struct wall_clock *wall, uint64_t time, struct error *error)
{
	const uint32_t *claims = wall->claims;
	double runnable = wall_clock_runnable(wall),
	       held = claims[WALL_DISK] + claims[WALL_MEMORY] + claims[WALL_LOCK];

	wall->now = MAX(wall->now, time);
	if (!(runnable > 0) || time <= wall->charged)
		return 0;

	double could_run = MIN(held, MAX(wall->cpus - runnable, 0));
	double each = 1 / (runnable + could_run), each_held = each * could_run / MAX(held, 1);
	double shares[WALL_UNSURE + 1] = { 0 };

	for (int column = WALL_RUNNING; column <= WALL_UNSURE; column++)
		shares[column] = claims[column] * (column < WALL_DISK ? each : each_held);
	wall->most_running = MAX(wall->most_running, claims[WALL_RUNNING]);
	wall->cpu_ns += claims[WALL_RUNNING] * (double)(time - wall->charged);
	wall->runnable_share += each * (double)(time - wall->charged);
	wall->held_share += each_held * (double)(time - wall->charged);
	return charge(wall, time, shares, error);
}

static struct trace_row row_of(const struct wall_clock *wall, const struct wall_thread *thread,
			       uint64_t from, uint64_t to)
{
	return (struct trace_row){ from - wall->origin,
				   to - wall->origin,
				   thread->pid,
				   thread->tid,
				   NO_CPU,
				   thread->state.frame,
				   thread->state.wait.state,
				   .tie = thread->state.tie,
				   .is_passive = thread->state.wait.is_passive &&
						 thread->state.wait.state != WALL_SLEEP };
}

/* With no thread alive, nothing was observed. */
static int blame(struct wall_clock *wall, const struct wall_thread *thread, uint64_t time,
		 struct error *error)
{
	struct wait wait = thread ? thread->state.wait : (struct wait){ .state = WALL_UNOBSERVED };
	double shares[WALL_UNSURE + 1] = {
		[WALL_SYNC] = wait.is_sync, [WALL_UNSURE] = wait.is_unsure
	};

	if (time <= wall->charged)
		return 0;
	wait.state = wait.is_timed ? WALL_SLEEP : wait.state;
	shares[wait.state] = 1;
	if (open_columns(wall, wait, error))
		return -1;
	if (thread) {
		struct trace_row row = row_of(wall, thread, wall->charged, time);

		row.state = wait.state;
		row.value = (double)(time - wall->charged);
		if (folds_add(wall->folds, &row, error))
			return -1;
	}
	return charge(wall, time, shares, error);
}

/* The last thread that began a wait of that kind, if it is still in it. */
static const struct wall_thread *last_blocked(const struct wall_clock *wall, int kind)
{
	const struct wall_thread *thread = find_thread(wall, wall->last_blocked[kind]);

	return thread && kind_of(thread->state.wait) == kind ? thread : NULL;
}

static bool is_likelier(const struct wall_thread *thread, const struct wall_thread *other)
{
	int order =
		other ? COMPARE(wait_rank(thread->state.wait), wait_rank(other->state.wait)) : 1;

	return order ? order > 0 : thread->ran > other->ran;
}

/* NULL if no thread is known to be blocked. */
static const struct wall_thread *likeliest(const struct wall_clock *wall)
{
	const struct wall_thread *best = NULL;

	for (int kind = WALL_DISK; kind < WAIT_KINDS; kind++) {
		const struct wall_thread *thread = last_blocked(wall, kind);

		best = thread && is_likelier(thread, best) ? thread : best;
	}
	return best;
}

/*
 * A timer in the background ends a gap too, while the thread that does the work still waits. But
 * tee waits on its pipe for a program that sleeps, and a lock's holder may sleep. A passive wait
 * that ends a gap has timed out.
 */
static const struct wall_thread *holder_of_gap(const struct wall_clock *wall,
					       const struct wall_thread *woken)
{
	static const int states[] = {
		WALL_STOPPED, WALL_MEMORY, WALL_DISK, WALL_NETWORK, WALL_IDLE,
		WALL_SLEEP,   WALL_OTHER,  WALL_PIPE, WALL_LOCK,    INNER_WAIT
	};

	bool is_for_others = woken && (woken->state.wait.is_passive || woken->state.wait.is_inner);

	if (!woken || !(is_for_others || woken->state.wait.state == WALL_SLEEP))
		return woken;
	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		const struct wall_thread *other = last_blocked(wall, states[i]);

		if (!other || (states[i] == WALL_PIPE && other->pid != woken->pid) ||
		    (states[i] == INNER_WAIT &&
		     !(woken->state.wait.is_passive && woken->state.wait.state == WALL_OTHER)))
			continue;
		if (is_for_others ||
		    (states[i] != WALL_LOCK && other->ran > MAIN_WORKER_RATIO * woken->ran))
			return other;
	}
	return woken;
}

static void count_claim(struct wall_clock *wall, struct wait wait, uint32_t step)
{
	if (!is_runnable(wait) && !is_held_up(wait))
		return;
	wall->claims[wait.state] += step;
	wall->claims[WALL_SYNC] += step * wait.is_sync;
	wall->claims[WALL_UNSURE] += step * wait.is_unsure;
}

static double share_so_far(const struct wall_clock *wall, struct wait wait)
{
	return is_runnable(wait) ? wall->runnable_share : is_held_up(wait) ? wall->held_share : 0;
}

static int change_state(struct wall_clock *wall, struct wall_thread *thread,
			struct thread_state state, struct error *error)
{
	struct trace_row row = row_of(wall, thread, thread->since, wall->now);

	row.thread_ns = (double)(wall->now - thread->since);
	row.value = share_so_far(wall, thread->state.wait) - thread->mark;
	thread->ran += row.state == WALL_RUNNING ? wall->now - thread->since : 0;
	count_claim(wall, thread->state.wait, UINT32_MAX);
	count_claim(wall, state.wait, 1);
	thread->state = state;
	thread->since = wall->now;
	thread->mark = share_so_far(wall, state.wait);
	wall->last_blocked[kind_of(state.wait)] = thread->tid;
	return row.state && row.thread_ns > 0 ? folds_add(wall->folds, &row, error) : 0;
}

static bool is_same(struct thread_state a, struct thread_state b)
{
	return kind_of(a.wait) == kind_of(b.wait) && a.frame == b.frame && a.tie == b.tie &&
	       a.wait.is_timed == b.wait.is_timed && a.wait.is_sync == b.wait.is_sync &&
	       a.wait.is_unsure == b.wait.is_unsure;
}

int wall_clock_set(struct wall_clock *wall, const struct sample_id *id, struct thread_state state,
		   struct error *error)
{
	struct wall_thread *thread = find_thread(wall, id->tid);

	if (wall_clock_advance(wall, id->time, error))
		return -1;
	if (thread ? is_same(thread->state, state) : !state.wait.state)
		return 0;
	if ((state.wait.state && open_columns(wall, state.wait, error)) ||
	    (!wall_clock_runnable(wall) &&
	     blame(wall, holder_of_gap(wall, thread ? thread : likeliest(wall)), wall->now, error)))
		return -1;
	if (!thread) {
		keys_add(&wall->index, id->tid);
		*(thread = APPEND(wall->threads)) =
			(struct wall_thread){ id->pid, id->tid, .since = wall->now };
	}
	if (change_state(wall, thread, state, error))
		return -1;
	if (!state.wait.state) {
		keys_remove(&wall->index, (uint32_t)(thread - wall->threads.at));
		*thread = wall->threads.at[--wall->threads.count];
	}
	return 0;
}

void wall_clock_explain(struct wall_clock *wall, uint32_t tid, uint32_t tie)
{
	struct wall_thread *thread = find_thread(wall, tid);

	if (thread)
		thread->state.tie = tie;
}

int wall_clock_settle(struct wall_clock *wall, uint64_t time, struct error *error)
{
	if (wall_clock_advance(wall, time, error))
		return -1;
	if (wall_clock_runnable(wall))
		return 0;
	EACH (thread, wall->threads)
		if (is_likelier(thread, last_blocked(wall, kind_of(thread->state.wait))))
			wall->last_blocked[kind_of(thread->state.wait)] = thread->tid;
	return blame(wall, holder_of_gap(wall, likeliest(wall)), wall->now, error);
}

int wall_clock_start(struct wall_clock *wall, uint64_t time, struct error *error)
{
	struct windows *windows = wall->folds->windows;

	wall->has_started = true;
	wall->now = wall->charged = time;
	if (windows_open(windows, WALL_TIME, WALL_RUNQUEUE, error) ||
	    windows_open(windows, WALL_OTHER, WALL_OTHER, error) ||
	    (windows->length && !windows->pending && windows_reach(windows, time, error)))
		return -1;
	wall->origin = MIN(windows->origin, time);
	return 0;
}

int wall_clock_add_sum(struct wall_clock *wall, const struct trace_row *row, struct wait wait,
		       struct error *error)
{
	double shares[WALL_UNSURE + 1] = {
		[WALL_SYNC] = wait.is_sync, [WALL_UNSURE] = wait.is_unsure
	};

	if (open_columns(wall, wait, error))
		return -1;
	shares[wait.state] = 1;
	add_to_totals(wall, shares, row->value);
	return folds_add(wall->folds, row, error);
}

int wall_clock_finish(struct wall_clock *wall, struct error *error)
{
	EACH (thread, wall->threads)
		if (change_state(wall, thread, (struct thread_state){ 0 }, error))
			return -1;
	return 0;
}

void wall_clock_free(struct wall_clock *wall)
{
	free(wall->threads.at);
	keys_free(&wall->index);
}
