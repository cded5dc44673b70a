/*
 * A goroutine that waits for a mutex would run on a thread that now has nothing to do, so such a
 * thread stands for it. So does one for a sleep. The thread that polls the sockets has the right
 * wait already, and only gets a goroutine's stack.
 */
#include "collect/parked_waits.h"

#include <stdlib.h>

/* More than a few goroutines are looked at no more often than this. */
#define LOOK_SECONDS 0.02

enum { FEW_GOROUTINES = 24 };

static const struct walked_process *scheduler_of(struct live_stacks *stacks,
						 const struct task *task)
{
	const struct walked_process *process =
		walkers_find(&stacks->walkers, (uint32_t)task->process);

	return process && process->runtime->walker->find_parked ? process : NULL;
}

bool parked_waits_replace(struct live_stacks *stacks, const struct task *task,
			  const struct polled_wait *found)
{
	const struct walked_process *process = scheduler_of(stacks, task);
	const struct map *map =
		process ? maps_find(machine_maps(&stacks->trace->machine, (uint32_t)task->process),
				    found->pc)
			: NULL;

	return map && map->module == process->module->number &&
	       (found->wait.is_on_futex || found->wait.state == WALL_SLEEP);
}

static bool has_users_frame(struct code *code, const struct stack *stack)
{
	EACH (location, *stack)
		if (code_function(code, *location)->owner >= OWNER_USER)
			return true;
	return false;
}

/* Takes the next one in that state off the list, and returns its frame; or NO_FRAME. */
static uint32_t take(struct calls *calls, struct parked_list *list, enum wall_column state)
{
	EACH (parked, *list) {
		if (parked->state != state || !has_users_frame(&calls->code, &parked->stack))
			continue;
		parked->state = WALL_NONE;
		return calls_frame(calls, &parked->stack);
	}
	return NO_FRAME;
}

static struct thread_state state_of_idle(struct calls *calls, struct parked_list *list)
{
	static const enum wall_column states[] = { WALL_LOCK, WALL_SLEEP };

	for (size_t i = 0; i < ARRAY_SIZE(states); i++) {
		uint32_t frame = take(calls, list, states[i]);

		if (frame != NO_FRAME)
			return (struct thread_state){ { .state = states[i] }, .frame = frame };
	}
	return (struct thread_state){ passive_wait(false), .frame = NO_FRAME };
}

static void give(struct calls *calls, struct task *task, struct parked_list *list)
{
	struct thread_state state = task->wait;

	if (task->stands_in)
		state = state_of_idle(calls, list);
	else if (state.wait.state == WALL_NETWORK)
		state.frame = take(calls, list, WALL_NETWORK);
	if (state.frame == task->wait.frame || (!task->stands_in && state.frame == NO_FRAME))
		return;
	task->wait = task->latest_wait = task->gap_wait = state;
	task->has_run = task->has_blocked = true;
}

bool parked_waits_find(struct live_stacks *stacks, struct tasks *tasks)
{
	bool is_partial = false;

	for (size_t i = 0; i < stacks->walkers.index.count; i++) {
		const struct task *leader = tasks_find(tasks, (pid_t)stacks->walkers.index.at[i]);
		struct walked_process *process = &stacks->walkers.processes.at[i];
		struct parked_list list = { 0 };

		process->has_run |= leader && leader->process_has_run;
		if (!leader || !scheduler_of(stacks, leader) || !process->has_run ||
		    (tasks->polled_at < process->parked_at + LOOK_SECONDS &&
		     process->parked_count > FEW_GOROUTINES))
			continue;
		process->parked_at = tasks->polled_at;
		process->has_run = false;
		walkers_find_parked(&stacks->walkers, leader, &list);
		process->parked_count = list.looked_at;
		EACH (task, tasks->list)
			if (task->process == leader->process && task->wait.wait.state &&
			    !task->has_ended)
				give(stacks->trace->calls, task, &list);
		EACH (parked, list)
			free(parked->stack.at);
		free(list.at);
		is_partial |= list.is_partial;
	}
	return is_partial;
}
