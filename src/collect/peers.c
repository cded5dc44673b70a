/*
 * A descriptor leads to a process and not to a thread, so its busiest thread stands for it. The
 * polls know the threads of the recording. A stranger's are looked at when they are needed.
 */
#include "collect/peers.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "collect/task_look.h"

/* Searches may take this share of the time, and this much at once. So may looks at strangers, which
 * a slow search must not stop: /proc/locks alone takes up to 20 ms. */
#define PEERS_LOAD 0.01
#define MOST_ALLOWANCE 0.02
#define DEADLOCK_SECONDS 0.2

enum { MOST_STEPS = 8, MOST_FOLLOWED = 8, MOST_STRANGE_THREADS = 16, MOST_DEADLOCKED = 64 };

/* A thread on the chain, as it is now. */
struct step {
	struct far_end who;
	struct polled_wait
		found; /* its state is WALL_RUNNING if it can run, and WALL_NONE if it is gone */
	uint32_t frame;
};

void peers_start(struct peers *peers)
{
	peers->ends = (struct far_ends){ peers->tasks,
					 { .tasks = peers->tasks },
					 .allowance = MOST_ALLOWANCE };
	peers->allowance = MOST_ALLOWANCE;
}

static struct far_end end_of(const struct task *task)
{
	return (struct far_end){ task->process, task->thread };
}

/* A worker that awaits requests from ours, or a signal as well, waits for work. */
void peers_name(struct peers *peers, const struct task *task, struct awaited *awaited,
		struct thread_state *state)
{
	struct wait *wait = &state->wait;

	if (wait->state == WALL_DISK && !wait->is_sync && peers->memory_tie) {
		*state = (struct thread_state){ { .state = WALL_MEMORY },
						state->frame,
						peers->memory_tie };
		return;
	}
	if (wait->is_passive || wait->state < WALL_DISK || wait->state == WALL_MEMORY ||
	    wait->state == WALL_SLEEP || wait->state == WALL_OTHER || wait->state > WALL_IDLE)
		return;

	struct awaited_name name = far_ends_find(&peers->ends, end_of(task), *wait, awaited);

	if (wait->is_for_gil) {
		name = (struct awaited_name){ TIE_RUNTIME, "GIL" };
		*awaited = (struct awaited){ .is_timed = true, .far.process = task->process };
	}
	wait->is_inner = wait->state != WALL_LOCK && tasks_find(peers->tasks, awaited->far.process);
	if (wait->is_inner && wait->state == WALL_IDLE && name.kind == TIE_PROCESS)
		wait->is_inner = false;
	else if (wait->is_inner && wait->state == WALL_PIPE && awaited->can_be_woken)
		*wait = passive_wait(awaited->is_timed);
	else if (wait->state != WALL_IDLE)
		state->tie = ties_add(
			&peers->recording->ties,
			(struct tie_key){ wait->state, name.kind, wait->is_inner, name.text,
					  tasks_find(peers->tasks, task->process)->name });
}

static int rank_of(const struct step *step)
{
	struct wait wait = step->found.wait;

	if (wait.state <= WALL_RUNNING)
		return wait.state ? INT_MAX : 0;
	return wait.state == WALL_IDLE ? 1 : 1 + wait_rank(wait);
}

static struct step own_step(const struct task *task)
{
	struct step step = { end_of(task),
			     { task->wait.wait, .awaited = task->awaited },
			     task->wait.frame };

	if (!step.found.wait.state && !task->has_ended)
		step.found.wait.state = WALL_RUNNING;
	return step;
}

static struct step strange_step(struct peers *peers, struct far_end who)
{
	struct stranger *stranger = &peers->strangers[who.process % KNOWN_STRANGERS];
	char letter = task_summary_of(who.process, who.thread).state;
	struct step step = { who, .frame = NO_FRAME };

	if (stranger->process != who.process)
		*stranger = (struct stranger){ .process = who.process };
	if (letter == 'S' || letter == 'D')
		step.found = wait_of(&(struct waiter){ who.process, who.thread, letter == 'D',
						       false, &stranger->known });
	if (letter && letter != 'Z' && !step.found.wait.state)
		step.found.wait.state =
			letter == 'T' || letter == 't' ? WALL_STOPPED : WALL_RUNNING;
	return step;
}

static void keep_busier(struct step *best, struct step step)
{
	*best = rank_of(&step) > rank_of(best) ? step : *best;
}

static struct step step_at(struct peers *peers, struct far_end far)
{
	const struct tasks *tasks = peers->tasks;
	const struct task *own = tasks_find(tasks, far.thread ? far.thread : far.process);
	struct step best = { .frame = NO_FRAME };
	struct numbers threads = { 0 };

	if (own && (far.thread || own->polled_threads == 1))
		return own_step(own);
	EACH (task, tasks->list)
		if (own && task->process == far.process)
			keep_busier(&best, own_step(task));
	if (own || !far.process || !(peers->allowance > 0))
		return best;

	double start = proc_now();

	if (far.thread)
		*APPEND(threads) = far.thread;
	else
		proc_list(PROC_PATH("/proc/%d/task", (int)far.process), MOST_STRANGE_THREADS,
			  &threads);
	EACH (thread, threads)
		if (best.found.wait.state != WALL_RUNNING)
			keep_busier(&best,
				    strange_step(peers, (struct far_end){ far.process, *thread }));
	free(threads.at);
	peers->allowance -= proc_now() - start;
	return best;
}

static struct far_end next_of(struct peers *peers, struct step *step)
{
	struct polled_wait *found = &step->found;

	if (found->wait.state <= WALL_DISK || found->wait.state >= WALL_IDLE)
		return (struct far_end){ 0 };
	if (!tasks_find(peers->tasks, step->who.thread))
		far_ends_find(&peers->ends, step->who, found->wait, &found->awaited);
	return far_ends_now(&peers->ends, step->who, found->wait, &found->awaited);
}

static bool leads_back(struct far_end far, const struct task *task)
{
	return far.thread ? far.thread == task->thread : far.process == task->process;
}

static void add_peer(struct peers *peers, uint32_t tie, const struct step *step, bool is_thread)
{
	const struct task *own = tasks_find(peers->tasks, step->who.thread),
			  *leader = tasks_find(peers->tasks, step->who.process);
	struct task_summary program =
		leader ? (struct task_summary){ 0 } : task_summary_of(step->who.process, 0);
	struct span name = span_of(leader ? leader->name : program.name);
	struct actors *all = &peers->recording->ties.at[tie - 1].peers;
	uint32_t number = actors_add(all, own && is_thread ? span_of(own->name) : name, name,
				     (uint32_t)step->who.process),
		 frame = step->frame;
	struct wait wait = step->found.wait;
	double ns = 1e9 * peers->tasks->period;

	all->at[number]
		.thread_ns[wait.is_passive && wait.state != WALL_SLEEP ? WALL_IDLE : wait.state] +=
		ns;
	if (peers->samples && wait.state == WALL_RUNNING)
		*APPEND(peers->samples->sought) =
			(struct sought_peer){ step->who.thread, tie, number };
	else if (peers->samples && !own && step->found.pc && wait.state != WALL_IDLE)
		frame = live_stacks_of_wait(peers->samples->stacks, step->who, &step->found);
	if (frame != NO_FRAME && wait.state != WALL_RUNNING)
		actor_add_frame(&all->at[number], frame, ns);
}

void peers_follow(struct peers *peers, const struct task *task, struct thread_state state,
		  const struct awaited *awaited)
{
	struct step last = { .frame = NO_FRAME };
	struct far_end first = state.tie ? far_ends_now(&peers->ends, end_of(task), state.wait,
							awaited)
					 : last.who,
		       far = first;

	for (int steps = 0; far.process && steps < MOST_STEPS && !(steps && leads_back(far, task));
	     steps++) {
		struct step step = step_at(peers, far);

		if (!step.found.wait.state)
			break;
		far = next_of(peers, &step);
		last = step;
	}
	if (last.found.wait.state)
		add_peer(peers, state.tie, &last, first.thread);
}

static void earn(double *allowance, double seconds)
{
	*allowance = fmin(*allowance + PEERS_LOAD * seconds, MOST_ALLOWANCE);
}

void peers_note_poll(struct peers *peers)
{
	const struct tasks *tasks = peers->tasks;
	struct ties *ties = &peers->recording->ties;
	size_t first = peers->next, followed = 0, woken = 0;
	double hand_overs = 0;

	earn(&peers->ends.allowance, tasks->period);
	earn(&peers->allowance, tasks->period);
	for (size_t i = 0; i < tasks->list.count; i++) {
		struct task *task = &tasks->list.at[(first + i) % tasks->list.count];

		wait_counts_add(&peers->counts, ties, task);
		if (task->wait.wait.is_passive && task->awaited.kind != AWAITS_CHILD &&
		    task->new_timeslices > task->is_new) {
			hand_overs += task->new_timeslices;
			woken++;
		}
		if (!task->wait.tie || task->wait.wait.state <= WALL_MEMORY ||
		    followed++ >= MOST_FOLLOWED)
			continue;
		peers_follow(peers, task, task->wait, &task->awaited);
		peers->next = first + i + 1;
	}
	ties->hand_overs += woken > 1 ? hand_overs : 0;
}

/* The one thread that alone could end its wait, if it has waited for long. What a socket awaits may
 * be on its way. */
static const struct task *sole_waker(const struct peers *peers, const struct task *task)
{
	const struct tasks *tasks = peers->tasks;
	struct wait wait = task->wait.wait;

	if (!wait.state || wait.state == WALL_NETWORK || wait.state >= WALL_IDLE ||
	    task->has_ended || task->awaited.is_timed || task->awaited.can_be_woken ||
	    tasks->polled_at < task->found_at + DEADLOCK_SECONDS)
		return NULL;

	struct far_end far = far_ends_now(&peers->ends, end_of(task), wait, &task->awaited);
	const struct task *waker = tasks_find(tasks, far.thread ? far.thread : far.process);

	return waker && (far.thread || waker->polled_threads == 1) ? waker : NULL;
}

/* Each cycle has a wait for a lock or a pipe, as no thread joins its own parent. */
void peers_seek_deadlock(struct peers *peers)
{
	struct ties *ties = &peers->recording->ties;
	size_t tried = 0;

	EACH (first, peers->tasks->list) {
		if (ties->deadlock.count || tried == MOST_DEADLOCKED)
			return;
		if (!first->wait.tie)
			continue;
		tried++;

		const struct task *task = first;

		do {
			struct deadlocked *thread = APPEND(ties->deadlock);

			*thread = (struct deadlocked){ (uint32_t)task->thread, task->wait.frame,
						       task->wait.wait.state, "" };
			memcpy(thread->name, task->name, sizeof(thread->name));
			task = sole_waker(peers, task);
		} while (task && task != first && ties->deadlock.count < MOST_STEPS);
		ties->deadlock.count = task == first ? ties->deadlock.count : 0;
	}
}

void peers_free(struct peers *peers)
{
	holders_free(&peers->ends.holders);
}
