#include "stacks/locks.h"

enum { DEEPEST = 8 };

/* HotSpot builds the monitor of synchronized from conditions. */
bool locks_in_doubt(struct locks *locks, const struct code *code, const struct wait *wait)
{
	for (; locks->modules_seen < code->modules.count; locks->modules_seen++)
		locks->has_java |=
			!strcmp(basename(code->modules.at[locks->modules_seen]->path), "libjvm.so");
	return wait->may_be_condition || (locks->has_java && wait->is_on_futex && wait->is_passive);
}

/* The map of generated code is read only once, and is not complete before the end. */
static bool passes_through(struct code *code, const struct stack *stack, const char *name)
{
	for (size_t i = 0; i < MIN(stack->count, DEEPEST); i++)
		if (code_module_of(code, stack->at[i])->kind != MODULE_GENERATED &&
		    strstr(code_function(code, stack->at[i])->name, name))
			return true;
	return false;
}

/* One that a condition has woken takes the mutex again, from within the condition's function. */
void locks_settle(struct code *code, const struct stack *stack, struct wait *wait)
{
	if (passes_through(code, stack, "ObjectMonitor::enter") ||
	    passes_through(code, stack, "lock_contended")) {
		wait->state = WALL_LOCK;
		wait->is_passive = false;
	} else if (wait->may_be_condition && (passes_through(code, stack, "pthread_cond_") ||
					      passes_through(code, stack, "Condvar"))) {
		wait->state = WALL_OTHER;
		wait->is_passive = true;
	}
}
