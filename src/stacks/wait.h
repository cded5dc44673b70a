/* What a blocked thread waits for, whether its system call or its stack has told. */
#ifndef STACKS_WAIT_H
#define STACKS_WAIT_H

#include <stdbool.h>

#include "counts/wall.h"

struct wait {
	enum wall_column state; /* WALL_NONE if the thread does not wait, or nothing tells why */
	bool is_passive; /* it waits for other threads or children to finish, or to hand it work */
	bool is_inner; /* it waits for a process of the same recording, whose time that is */
	bool is_timed; /* a lock with a timeout: it is a sleep unless another thread runs */
	bool is_sync; /* it waits for the disk to write, as in fsync, and not to read */
	bool is_unsure; /* the state is a guess, as when the system call may not be read */
	bool is_on_futex;
	bool is_for_gil; /* the lock is that of Python's interpreter */
	bool may_be_condition; /* it is taken for a lock, but only its stack can tell */
	bool may_be_lock; /* it is taken for passive, but only its stack can tell */
};

/* With a timeout, a passive wait may be the way that the thread sleeps. */
static inline struct wait passive_wait(bool has_timeout)
{
	return (struct wait){ .state = has_timeout ? WALL_SLEEP : WALL_OTHER, .is_passive = true };
}

#endif
