#include "stacks/locks.h"

#include "stacks/runtimes/table.h"

enum { DEEPEST_FRAME = 8 };

bool locks_in_doubt(struct locks *locks, const struct code *code, const struct wait *wait)
{
	for (; locks->modules_seen < code->modules.count; locks->modules_seen++)
		locks->runtimes |= runtimes_of_file(
			span_of(code->modules.at[locks->modules_seen]->path), false);
	return wait->may_be_condition || wait->may_be_lock ||
	       (wait->is_on_futex && wait->is_passive &&
		runtimes_lock_with_conditions(locks->runtimes));
}

/*
 * A lock's function outweighs a condition's, as a thread that a condition has woken takes the mutex
 * again from within that function. Generated code is not asked for its names: its map is read only
 * once, and is not complete before the end.
 */
static enum function_waits waits_of_stack(struct code *code, const struct stack *stack)
{
	enum function_waits most = WAITS_UNKNOWN;

	for (size_t i = 0, depth = 0; i < stack->count && depth < DEEPEST_FRAME; i++) {
		enum module_kind kind = code_module_of(code, stack->at[i])->kind;

		depth += kind != MODULE_KERNEL;
		if (kind == MODULE_GENERATED || kind == MODULE_KERNEL)
			continue;

		enum function_waits waits =
			runtimes_function_waits(code_function(code, stack->at[i])->name);

		most = MAX(most, waits);
	}
	return most;
}

void locks_settle_as(enum function_waits waits, struct wait *wait)
{
	bool is_timed = wait->is_timed || wait->state == WALL_SLEEP;

	if (waits == WAITS_FOR_LOCK)
		*wait = (struct wait){ .state = WALL_LOCK, .is_timed = wait->state == WALL_SLEEP };
	else if (waits == WAITS_ASLEEP)
		*wait = (struct wait){ .state = WALL_SLEEP };
	else if (waits == WAITS_PASSIVELY)
		*wait = passive_wait(is_timed);
	wait->is_on_futex = true;
	wait->is_unsure = waits == WAITS_UNKNOWN;
}

void locks_settle(struct code *code, const struct stack *stack, struct wait *wait)
{
	locks_settle_as(waits_of_stack(code, stack), wait);
}
