/* CPython's interpreter lock is a condition, whose waiters time out every 5 ms by default. */
#include "stacks/runtimes/runtime.h"

#define MOST_SWITCH_SECONDS 0.01

/* As python3.11 or libpython3.6m.so.1.0. A free-threaded python3.13t has no such lock. */
static bool detect(const struct mapped_file *file)
{
	struct span rest =
		span_skip(file->name, span_starts(file->name, "lib") ? strlen("lib") : 0);

	if (!span_starts(rest, "python"))
		return false;
	rest = span_skip(rest, strlen("python"));
	while (rest.length && strchr("0123456789.dm", *rest.at) && !span_starts(rest, ".so"))
		rest = span_skip(rest, 1);
	return !rest.length || span_starts(rest, ".so");
}

static void classify_futex(const struct futex_wait *futex, struct wait *wait)
{
	if (futex->seconds_left < MOST_SWITCH_SECONDS)
		*wait = (struct wait){ .state = WALL_LOCK, .is_timed = true };
}

const struct runtime python_runtime = { .detect = detect, .classify_futex = classify_futex };
