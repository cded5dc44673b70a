#include "collect/wait_places.h"

#include <inttypes.h>
#include <string.h>

#include "collect/task_look.h"

enum { LOOKS_FOR_A_BRIEF_WAIT = 3 };

static bool is_still_there(const struct task *task, const struct polled_wait *found)
{
	char text[256], end[48];

	snprintf(end, sizeof(end), " 0x%" PRIx64 " 0x%" PRIx64 "\n", found->sp, found->pc);
	return span_find(proc_start(TASK_PATH(task->process, task->thread, "syscall"), NULL, text,
				    sizeof(text)),
			 end);
}

/*
 * A thread that has woken before its stack is copied may have overwritten it. The wait then gets
 * the stack that was last read at that very place, or else its leaf alone. Returns whether it read
 * any.
 */
static bool read_stack(struct live_stacks *stacks, const struct task *task,
		       const struct polled_wait *found)
{
	const struct architecture *architecture = live_architecture;
	char copy[PROC_MOST_MEMORY];
	struct sample_id id = task_id(task);
	struct snapshot snapshot = { .stack = { copy, proc_memory(task->thread, found->sp, copy,
								  sizeof(copy)) } };

	if (is_still_there(task, found))
		snapshot.known = 1ULL << architecture->pc | 1ULL << architecture->sp;
	else if (task->place.sp == found->sp && task->place.pc == found->pc)
		return false;
	snapshot.registers[architecture->pc] = found->pc;
	snapshot.registers[architecture->sp] = found->sp;
	stacks->stack.count = 0;
	live_stacks_read(stacks, &id, snapshot, found->pc);
	return true;
}

/* A wait for other threads gets no stack, unless only that can tell it from a lock. */
static struct thread_state place(struct wait_places *places, struct task *task,
				 const struct polled_wait *found)
{
	struct thread_state state = { found->wait, NO_FRAME };

	places->refused = found->is_refused ? task->process : places->refused;
	if (!places->stacks || !live_architecture || !found->pc)
		return state;

	struct calls *calls = places->stacks->trace->calls;
	bool is_in_doubt = locks_in_doubt(&places->locks, &calls->code, &found->wait);

	if (!is_in_doubt && found->wait.is_passive && found->wait.state != WALL_SLEEP)
		return state;
	if (!read_stack(places->stacks, task, found))
		return is_in_doubt ? task->place.state
				   : (struct thread_state){ found->wait, task->place.state.frame };
	if (is_in_doubt)
		locks_settle(&calls->code, &places->stacks->stack, &state.wait);
	state.frame = calls_frame(calls, &places->stacks->stack);
	task->place.sp = found->sp;
	task->place.pc = found->pc;
	return task->place.state = state;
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
	if (busiest && found.wait.state && found.wait.state != WALL_OTHER && !found.is_refused)
		busiest->latest_wait = busiest->gap_wait = place(places, busiest, &found);
}

void wait_places_find(struct wait_places *places, struct tasks *tasks)
{
	EACH (task, tasks->list) {
		task->wait_before = task->wait;
		if (task->has_run)
			task->wait = place(places, task, &task->found);
		if (task->has_run && task->wait.wait.state && task->wait.wait.state != WALL_STOPPED)
			task->latest_wait = task->wait;
	}
	catch_brief_wait(places, tasks);
}
