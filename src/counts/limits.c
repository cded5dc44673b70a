#include "counts/limits.h"

static const char *const codes[LIMIT_COUNT] = {
	[LIMIT_NO_SAMPLES] = "no-samples",
	[LIMIT_NO_KERNEL_SAMPLES] = "no-kernel-samples",
	[LIMIT_LOST_SAMPLES] = "lost-samples",
	[LIMIT_BRIEF_PROCESSES] = "brief-processes",
	[LIMIT_BROKEN_STACKS] = "stacks-not-unwound",
	[LIMIT_UNCHECKED_FILES] = "symbols-unchecked",
	[LIMIT_MOST_STACKS_BROKEN] = "stacks-mostly-broken",
	[LIMIT_WAITS_UNSEEN] = "waits-unseen",
	[LIMIT_WAITS_IN_POLL] = "waits-in-poll",
	[LIMIT_MANY_THREADS] = "many-threads",
	[LIMIT_HIDDEN_FILES] = "proc-hidden",
	[LIMIT_MANY_SWITCHES] = "many-switches",
	[LIMIT_MANY_FORKS] = "many-forks",
	[LIMIT_RUNTIME_UNREAD] = "runtime-unread",
	[LIMIT_RUNTIME_WAITS] = "runtime-waits-unseen",
	[LIMIT_TORN_STACKS] = "torn-stacks",
	[LIMIT_RUNTIME_FLAGS] = "runtime-flags",
	[LIMIT_SAMPLES_INTERRUPTED] = "samples-interrupted",
	[LIMIT_SAMPLES_IN_BURSTS] = "samples-in-bursts",
};

const char *limit_code(enum limit limit)
{
	return codes[limit];
}

enum limit limit_of_code(struct span code)
{
	enum limit limit = 0;

	while (limit < LIMIT_COUNT && !span_is(code, codes[limit]))
		limit++;
	return limit;
}
