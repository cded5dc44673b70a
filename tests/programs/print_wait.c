/*
 * Prints all that is made of one wait, in words, which a report only shows summed.
 *   print_wait stack [MODULE FUNCTION]...     from a stack, as in a perf.data
 *   print_wait POLLS [MODULE FUNCTION]...     from polls of thread 100 in the replayed /proc, a
 *                                             line each; the stack settles those in doubt
 * POLLS is a list of seconds with commas. D after one is the thread's state, and ! says that it
 * wakes often.
 */
#include "collect/proc.h"
#include "collect/waits.h"
#include "stacks/wait_clues.h"

enum { THREAD = 100 };

static void print(struct wait wait, bool is_refused)
{
	printf("%s%s%s%s%s%s\n", wait.state ? wall_name(wait.state) + strlen("wall.") : "none",
	       wait.is_passive ? " passive" : "", wait.is_timed ? " timed" : "",
	       wait.is_sync ? " sync" : "", wait.is_unsure ? " unsure" : "",
	       is_refused ? " refused" : "");
}

static void print_polls(struct span polls, struct code *code, const struct stack *stack)
{
	struct known_process known = { 0 };
	struct locks locks = { 0 };

	for (double start = proc_now(); polls.length;) {
		struct span poll = span_cut(&polls, ',');

		proc_seconds_until(start + strtod(poll.at, NULL));

		struct polled_wait found =
			wait_of(&(struct waiter){ .process = THREAD,
						  .thread = THREAD,
						  .is_uninterruptible = span_find(poll, "D"),
						  .wakes_often = span_find(poll, "!"),
						  .known = &known });

		if (stack->count && locks_in_doubt(&locks, code, &found.wait))
			locks_settle(code, stack, &found.wait);
		print(found.wait, found.is_refused);
	}
}

int main(int count, char **arguments)
{
	struct code code;
	struct stack stack = { 0 };
	struct wait_clues clues = { 0 };

	code_init(&code, (struct symbol_search){ 0 });
	for (int i = 2; i + 1 < count; i += 2) {
		struct named_frame frame = { .function = span_of(arguments[i + 1]) };
		struct named_location named = { .module_path = span_of(arguments[i]),
						.frames = { &frame, 1, 1 } };

		*APPEND(stack) = code_locate_by_names(&code, &named);
	}
	if (!strcmp(arguments[1], "stack"))
		print(wait_clues_explain(&clues, &code, &stack), false);
	else
		print_polls(span_of(arguments[1]), &code, &stack);
	wait_clues_free(&clues);
	free(stack.at);
	code_free(&code);
	return 0;
}
