/*
 * musl's joins and conditions wait on the value that is a contended mutex in glibc. A wait on -1 is
 * for a read-write lock that a writer holds, or for a semaphore.
 */
#include "stacks/runtimes/runtime.h"

/* The library is also the loader. Debian has it as libc.so, in a directory for musl. */
static bool detect(const struct mapped_file *file)
{
	return span_starts(file->name, "ld-musl-") ||
	       (span_is(file->name, "libc.so") && span_find(file->path, "musl"));
}

static void classify_futex(const struct futex_wait *futex, struct wait *wait)
{
	if (futex->has_bitset)
		return;
	if (futex->value == FUTEX_CONTENDED)
		*wait = passive_wait(futex->is_timed);
	wait->may_be_lock = futex->value == UINT32_MAX;
}

const struct runtime musl_runtime = { .detect = detect, .classify_futex = classify_futex };

static bool detect_static(const struct mapped_file *file)
{
	return file->is_static_without_glibc;
}

/* Not every linker marks a program that has glibc in it, so this may be glibc's mutex after all. */
static void classify_static_futex(const struct futex_wait *futex, struct wait *wait)
{
	classify_futex(futex, wait);
	wait->may_be_lock |= !futex->has_bitset && futex->value == FUTEX_CONTENDED;
}

const struct runtime static_musl_runtime = { .detect = detect_static,
					     .classify_futex = classify_static_futex };
