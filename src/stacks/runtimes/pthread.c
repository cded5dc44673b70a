/*
 * POSIX threads, as glibc has them. A mutex waits on the value "contended", and a read-write lock
 * on that or the next one. A robust mutex, and any of musl's, waits on a thread's ID or a small
 * count with bit 31 set. A join waits on a thread's ID. A condition waits on 0 or, from glibc 2.41,
 * on a count that may look like a lock's value; but it always has a bitset.
 */
#include <linux/futex.h>

#include "stacks/runtimes/runtime.h"

/* As in the kernel's linux/threads.h. */
enum { PID_MAX_LIMIT = 1 << 22 };

static void classify_futex(const struct futex_wait *futex, struct wait *wait)
{
	uint32_t owner = futex->value & FUTEX_TID_MASK;

	if (futex->has_bitset &&
	    (futex->value == FUTEX_CONTENDED || futex->value == FUTEX_CONTENDED + 1))
		*wait = (struct wait){ .state = WALL_LOCK,
				       .is_timed = futex->is_timed,
				       .may_be_condition = true };
	else if (futex->value == FUTEX_CONTENDED ||
		 (futex->value & FUTEX_WAITERS && owner && owner < PID_MAX_LIMIT))
		*wait = (struct wait){ .state = WALL_LOCK };
}

const struct runtime pthread_runtime = {
	.classify_futex = classify_futex,
	.lock_functions = "lll_lock_wait pthread_mutex_lock pthread_mutex_timedlock "
			  "pthread_mutex_clocklock pthread_rwlock_",
	.passive_functions = "pthread_cond_ pthread_join pthread_timedjoin pthread_clockjoin "
			     "pthread_barrier_ sem_wait sem_timedwait",
};
