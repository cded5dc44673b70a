#include "collect/states.h"

#include <math.h>

/* A wait on a pipe, a lock or another thread is mostly for a thread that waits for something else.
 */
static int rank_of(const struct wait *wait)
{
	static const int ranks[WALL_COUNT] = {
		[WALL_DISK] = 6,  [WALL_NETWORK] = 5, [WALL_SLEEP] = 5, [WALL_IDLE] = 5,
		[WALL_OTHER] = 4, [WALL_PIPE] = 3,    [WALL_LOCK] = 2
	};

	return wait->is_passive ? wait->state == WALL_SLEEP : ranks[wait->state];
}

struct suspect {
	const struct task *task;
	const struct wait *wait;
	uint32_t label;
};

/* tee waits for a program that sleeps, but a program does not wait for a timer of its own. */
static int pipe_against_sleep(struct suspect piped, struct suspect sleeper)
{
	if (piped.wait->state != WALL_PIPE || sleeper.wait->state != WALL_SLEEP)
		return 0;
	if (piped.task->process != sleeper.task->process)
		return -1;
	return piped.task->run_ns > WALL_MAIN_WORKER * sleeper.task->run_ns;
}

static int compare_ranks(struct suspect first, struct suspect second)
{
	int order = pipe_against_sleep(first, second) - pipe_against_sleep(second, first);

	return order ? order : COMPARE(rank_of(first.wait), rank_of(second.wait));
}

static void consider(struct suspect *best, struct suspect other)
{
	if (!other.wait->state)
		return;

	int order = best->task ? compare_ranks(other, *best) : 1;

	if (order > 0 || (!order && other.task->run_ns > best->task->run_ns))
		*best = other;
}

static void charge(struct states *states, struct suspect suspect, enum wall_column state,
		   double seconds, double *sums)
{
	sums[state] += seconds;
	states->charge(states->context, suspect.task, suspect.label, state, seconds);
}

static enum wall_column gap_state(struct wait wait)
{
	return wait.is_timed ? WALL_SLEEP : wait.state;
}

static void charge_gap(struct states *states, struct suspect suspect)
{
	charge(states, suspect, gap_state(*suspect.wait), states->gap, states->gaps);
}

/* With a free CPU, it would be running but for that wait. */
static bool is_held_up(const struct task *task)
{
	return task->wait.state == WALL_LOCK || task->wait.state == WALL_DISK;
}

static bool is_contender(const struct task *task, bool has_workers)
{
	return task_is_runnable(task) && !(task->is_launcher && has_workers);
}

void states_advance(struct states *states, const struct tasks *tasks, double now)
{
	double seconds = now - states->counted_to, cpu_count = fmax(states->quota.affinity, 1),
	       runnable = 0, held_up = 0, alive = 0;
	bool has_workers = false;

	states->counted_to = now;
	EACH (task, tasks->list)
		has_workers |= task_is_runnable(task) && !task->is_launcher;
	EACH (task, tasks->list) {
		runnable += is_contender(task, has_workers);
		held_up += is_held_up(task);
		alive += !task->is_gone;
	}
	if (alive > 0 && runnable == 0) {
		states->gap += seconds;
		return;
	}

	double lost =
		runnable > 0 ? seconds * fmax(1 - runnable / fmin(runnable + held_up, cpu_count), 0)
			     : 0;

	states->active += seconds - lost;
	states->runnable += seconds * runnable;
	states->crowded += runnable > 0 ? seconds * fmax(1 - cpu_count / runnable, 0) : 0;
	EACH (task, tasks->list) {
		if (is_contender(task, has_workers))
			states->charge(states->context, task, task->label, WALL_RUNNING,
				       (seconds - lost) / runnable);
		else if (is_held_up(task) && lost > 0)
			charge(states, (struct suspect){ task, &task->wait, task->label },
			       task->wait.state, lost / held_up, states->held_up);
	}
}

/* A timer in the background wakes too, while the main thread still waits. */
void states_note_wakings(struct states *states, const struct tasks *tasks)
{
	struct suspect woken = { 0 }, waiting = { 0 };

	EACH (task, tasks->list)
		consider(task->has_run ? &woken : &waiting,
			 (struct suspect){ task, &task->wait_before, task->label_before });
	if (!woken.task || !(states->gap > 0))
		return;
	if (waiting.task && compare_ranks(waiting, woken) >= 0 &&
	    (woken.wait->is_passive ||
	     waiting.task->run_ns > WALL_MAIN_WORKER * woken.task->run_ns))
		woken = waiting;
	charge_gap(states, woken);
	states->gap = 0;
}

static void settle_gap(struct states *states, const struct tasks *tasks)
{
	struct suspect likely = { 0 };

	EACH (task, tasks->list)
		consider(&likely, (struct suspect){ task, &task->wait, task->label });
	if (likely.task && states->gap > 0)
		charge_gap(states, likely);
	else
		states->gaps[WALL_OTHER] += states->gap;
	states->gap = 0;
}

static double sum_of(const double *states)
{
	double sum = 0;

	for (int state = 0; state < WALL_COUNT; state++)
		sum += states[state];
	return sum;
}

/* Something could run only for as long as all threads together could. */
static void add_brief_gaps(struct states *states, double runnable_seconds, double now)
{
	double unseen = fmax(states->active - runnable_seconds, 0);

	states->active -= unseen;
	states->columns[gap_state(brief_waits_kind(&states->brief, now))] += unseen;
}

/* A poll reads one thread after another, and so may find each of them waiting for the next. */
static void explain_hand_overs(struct states *states, double now)
{
	double unexplained = states->gaps[WALL_OTHER];

	states->gaps[WALL_OTHER] = 0;
	states->gaps[gap_state(brief_waits_kind(&states->brief, now))] += unexplained;
}

/*
 * A poll may have to wait until the program blocks, or be woken by the same interrupt, and so finds
 * too many gaps or too few. The scheduler's sums are exact, but for threads that no poll saw.
 */
static void correct_gaps(struct states *states, double runnable_seconds, bool saw_all)
{
	double gaps = sum_of(states->gaps), seen = states->active + sum_of(states->held_up);
	double threads = seen > 0 ? fmax(states->runnable / seen, 1) : 1,
	       least = saw_all && gaps > 0 ? -states->active : 0,
	       missed = fmin(fmax(runnable_seconds / threads - seen, least), gaps);

	states->active += missed;
	for (int state = 0; state < WALL_COUNT; state++) {
		states->columns[state] +=
			states->held_up[state] +
			(gaps > 0 ? states->gaps[state] * (1 - missed / gaps) : 0);
		states->held_up[state] = states->gaps[state] = 0;
	}
}

static bool has_launcher(const struct tasks *tasks)
{
	EACH (task, tasks->list)
		if (task->is_launcher)
			return true;
	return false;
}

/* Brief children take their time in the queue with them. But they ran only for their CPU time. */
static double unseen_queueing(struct states *states, const struct tasks *tasks, double running,
			      double cpu_seconds)
{
	double spare = has_launcher(tasks) ? states->spare_cpu_seconds + cpu_seconds - running : 0;

	states->spare_cpu_seconds = fmin(fmax(spare, -REAPED_LAG_SECONDS), REAPED_LAG_SECONDS);
	return fmax(-REAPED_LAG_SECONDS - spare, 0);
}

/* A poll cannot tell a thread on a CPU from one that waits for it, but the scheduler's sums can. */
void states_settle(struct states *states, const struct tasks *tasks, struct quota quota, double now)
{
	double run = tasks->run_seconds - states->run_seconds,
	       queued = tasks->queued_seconds - tasks->excused_seconds - states->queued_seconds,
	       so_far = fmax(tasks_totals(tasks).seconds, states->cpu_seconds),
	       cpu_seconds = fmax(run, so_far - states->cpu_seconds);
	bool saw_all = tasks->comings_and_goings == states->comings_and_goings && run > 0;
	bool was_throttled = quota.throttlings > states->quota.throttlings;
	struct brief_waits *brief = &states->brief;
	bool has_brief_waits = brief->run_ns > 0 && !was_throttled;

	states_advance(states, tasks, now);
	settle_gap(states, tasks);
	states->comings_and_goings = tasks->comings_and_goings;
	if (has_brief_waits) {
		explain_hand_overs(states, now);
		if (saw_all && !(sum_of(states->gaps) > 0))
			add_brief_gaps(states, run + queued, now);
	}
	correct_gaps(states, (saw_all ? run : cpu_seconds) + queued, saw_all);
	if (has_brief_waits && has_launcher(tasks))
		add_brief_gaps(states,
			       cpu_seconds +
				       fmax(queued, cpu_seconds * brief->queued_ns / brief->run_ns),
			       now);

	double waited = fmax(run + queued > 0 ? states->active * queued / (run + queued) : 0,
			     states->crowded);

	waited += unseen_queueing(states, tasks, fmax(states->active - waited, 0), cpu_seconds);
	states->quota = quota.affinity > 0 ? quota : states->quota;
	states->columns[WALL_RUNNING] += fmax(states->active - waited, 0);
	states->columns[was_throttled ? WALL_THROTTLED : WALL_RUNQUEUE] += waited;
	states->columns[WALL_TIME] += now - states->settled_at;
	states->columns[WALL_CPUS] +=
		(now - states->settled_at) * fmin(states->quota.affinity, states->quota.limit);
	states->run_seconds = tasks->run_seconds;
	states->queued_seconds += queued;
	states->cpu_seconds = so_far;
	states->active = states->crowded = states->runnable = 0;
	brief->run_ns = brief->queued_ns = 0;
	states->settled_at = now;
}
