/*
 * What a recording could not see. Each limit is a flag for the methods and the next step to go by,
 * and a warning for people. A saved recording keeps those that a reader cannot work out again.
 */
#ifndef COUNTS_LIMITS_H
#define COUNTS_LIMITS_H

#include "base/span.h"

enum limit {
	LIMIT_NO_SAMPLES,
	LIMIT_NO_KERNEL_SAMPLES,
	LIMIT_LOST_SAMPLES,
	LIMIT_BRIEF_PROCESSES,
	LIMIT_BROKEN_STACKS,
	LIMIT_UNCHECKED_FILES,
	LIMIT_MOST_STACKS_BROKEN,
	LIMIT_WAITS_UNSEEN,
	LIMIT_WAITS_IN_POLL,
	LIMIT_MANY_THREADS,
	LIMIT_HIDDEN_FILES,
	LIMIT_MANY_SWITCHES,
	LIMIT_MANY_FORKS,
	LIMIT_RUNTIME_UNREAD,
	LIMIT_RUNTIME_WAITS,
	LIMIT_TORN_STACKS,
	LIMIT_RUNTIME_FLAGS,
	/* Only the recordings of earlier releases have these. */
	LIMIT_SAMPLES_INTERRUPTED,
	LIMIT_SAMPLES_IN_BURSTS,
	LIMIT_COUNT
};

/* The code of its warning. */
const char *limit_code(enum limit limit);
/* LIMIT_COUNT if no limit has that code. */
enum limit limit_of_code(struct span code);

#endif
