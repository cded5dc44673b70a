/*
 * Rust's library is linked into the program, so its futex calls are the only sign of it: they have
 * a bitset and the monotonic clock even without a timeout, where glibc names the realtime clock.
 * The writers of an RwLock wait on a count, as a Condvar does, and its readers on the value of a
 * parked thread.
 */
#include "stacks/runtimes/runtime.h"

static void classify_futex(const struct futex_wait *futex, struct wait *wait)
{
	if (futex->has_bitset && !futex->is_realtime && !futex->is_timed)
		wait->may_be_lock = wait->is_passive;
}

const struct runtime rust_runtime = {
	.classify_futex = classify_futex,
	.lock_functions = "lock_contended read_contended write_contended",
	.passive_functions = "Condvar ::park",
};
