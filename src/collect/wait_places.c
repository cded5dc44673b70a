#include "collect/wait_places.h"

#include <string.h>

#include "collect/parked_waits.h"
#include "collect/task_look.h"

enum { LOOKS_FOR_A_BRIEF_WAIT = 3 };

/*
 * A wait for other threads gets no stack, unless only that can tell it from a lock. One that ends
 * before its stack is copied gets the stack that was last read at that very place.
 */
static struct thread_state place(struct wait_places *places, struct task *task,
				 const struct polled_wait *found)
{
	struct thread_state state = { found->wait, .frame = NO_FRAME };

	task->stands_in = false;
	if (found->is_refused && !strchr("ZX", task_summary_of(task->process, task->thread).state))
		places->refused = task->process;
	if (!places->stacks || !live_architecture || !found->pc)
		return state;

	struct calls *calls = places->stacks->trace->calls;
	const struct walk *walk = &places->stacks->walk;
	bool is_in_doubt = locks_in_doubt(&places->locks, &calls->code, &found->wait) ||
			   (found->wait.is_on_futex && found->wait.is_passive &&
			    walkers_find(&places->stacks->walkers, (uint32_t)task->process));

	task->stands_in = parked_waits_replace(places->stacks, task, found);
	if (task->stands_in)
		return (struct thread_state){ passive_wait(false), .frame = NO_FRAME };

	if (!is_in_doubt && found->wait.is_passive && found->wait.state != WALL_SLEEP)
		return state;

	uint64_t key =
		hash_mix(hash_mix(hash_mix(1, (uint64_t)task->thread), found->sp), found->pc);
	struct known_place *known = &places->known[key >> (64 - KNOWN_PLACE_BITS)];

	if (!live_stacks_read_wait(places->stacks, (struct far_end){ task->process, task->thread },
				   found, known->key == key))
		return is_in_doubt
			       ? known->state
			       : (struct thread_state){ found->wait, .frame = known->state.frame };
	if (is_in_doubt && walk->waits) {
		locks_settle_as(walk->waits, &state.wait);
		state.wait.is_for_gil = walk->is_for_gil;
	} else if (is_in_doubt && !walk->frames.count) {
		locks_settle(&calls->code, &places->stacks->stack, &state.wait);
	}
	state.frame = calls_frame(calls, &places->stacks->stack);
	*known = (struct known_place){ key, state };
	return state;
}

/* On a whole machine, most threads wait for what is never to come. */
static struct thread_state explain(struct wait_places *places, struct task *task,
				   struct polled_wait *found)
{
	enum wall_column state = found->wait.state;

	if (places->is_of_machine && (state > WALL_LOCK || found->awaited.kind == AWAITS_FILE_LOCK))
		return (struct thread_state){ { .state = WALL_IDLE }, .frame = NO_FRAME };

	struct thread_state placed = place(places, task, found);

	peers_name(places->peers, task, &found->awaited, &placed);
	task->awaited = placed.wait.state ? found->awaited : task->awaited;
	return placed;
}

/*
 * A wait of microseconds on our own CPU, as for a fast disk, is over before a poll has read the
 * thread's state. But after a yield we have the CPU back as soon as the thread waits.
 */
static void catch_brief_wait(struct wait_places *places, struct tasks *tasks)
{
	struct task *busiest = NULL;
	struct polled_wait found = { 0 };

	EACH (task, tasks->list)
		if (task->new_waits > (busiest ? busiest->new_waits : 1))
			busiest = task;
	for (int i = 0; busiest && i < LOOKS_FOR_A_BRIEF_WAIT && !found.wait.state; i++) {
		proc_yield();
		found = task_look_again(tasks, busiest);
	}
	if (!busiest || !found.wait.state || found.wait.state == WALL_OTHER || found.is_refused)
		return;
	busiest->latest_wait = busiest->gap_wait = explain(places, busiest, &found);
	peers_follow(places->peers, busiest, busiest->latest_wait, &found.awaited);
}

void wait_places_find(struct wait_places *places, struct tasks *tasks)
{
	EACH (task, tasks->list) {
		task->wait_before = task->wait;
		if (task->has_run)
			task->wait = explain(places, task, &task->found);
		if (task->has_run && task->wait.wait.state && task->wait.wait.state != WALL_STOPPED)
			task->latest_wait = task->wait;
	}
	catch_brief_wait(places, tasks);
	if (places->stacks)
		places->misses_parked |= parked_waits_find(places->stacks, tasks);
	peers_note_poll(places->peers);
}
