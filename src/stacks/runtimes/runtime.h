/* What is known of one language's runtime or C library. Each has a file here, and a row in
 * table.c. */
#ifndef STACKS_RUNTIMES_RUNTIME_H
#define STACKS_RUNTIMES_RUNTIME_H

#include <stdint.h>

#include "base/span.h"
#include "stacks/wait.h"

/* A program or a library that a process has mapped. */
struct mapped_file {
	struct span path, name; /* the name is the path's end */
	bool is_static_without_glibc; /* as far as its ELF header tells */
};

/* The arguments of a FUTEX_WAIT or a FUTEX_WAIT_BITSET. */
struct futex_wait {
	uint32_t value; /* the thread sleeps while the futex word has this value */
	bool has_bitset, is_realtime, is_timed;
	double seconds_left; /* until the timeout, for a thread that wakes often; else INFINITY */
};

/* The value of a contended mutex in glibc and in Rust. */
enum { FUTEX_CONTENDED = 2 };

struct runtime {
	/* NULL if no file's name gives the runtime away, so that any process may have it. */
	bool (*detect)(const struct mapped_file *file);
	/* Corrects what the rows before this one have made of the wait. May be NULL. */
	void (*classify_futex)(const struct futex_wait *futex, struct wait *wait);
	/* Parts of the names of functions, with blanks between them. Each may be NULL. */
	const char *lock_functions, *passive_functions;
	bool locks_with_conditions; /* so only the stack tells a lock from a wait for work */
};

extern const struct runtime pthread_runtime, musl_runtime, static_musl_runtime, rust_runtime,
	python_runtime, java_runtime;

#endif
