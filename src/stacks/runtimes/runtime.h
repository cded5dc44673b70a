/* What is known of one language's runtime or C library. Each has a file here, and a row in
 * table.c. */
#ifndef STACKS_RUNTIMES_RUNTIME_H
#define STACKS_RUNTIMES_RUNTIME_H

#include <stdint.h>

#include "stacks/runtimes/remote.h"
#include "stacks/unwind.h"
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

/* In the order in which they outweigh each other within one stack. */
enum function_waits { WAITS_UNKNOWN, WAITS_PASSIVELY, WAITS_ASLEEP, WAITS_FOR_LOCK };

/* One look at a thread that stands still. The caller sets the first five, and empties the rest. */
struct walk {
	pid_t own_id; /* the thread's, in its own PID namespace */
	bool is_first; /* of its process */
	const char *name;
	const struct snapshot *snapshot; /* of a thread that waits, no register is known for sure */
	uint64_t futex; /* that it waits on, or 0 */

	struct stack frames; /* in the runtime's language, from the leaf outwards */
	bool is_whole; /* they reach the thread's first */
	enum function_waits waits; /* what they show, if it waits on a futex */
	bool is_for_gil;
};

/* A wait of what the runtime schedules by itself, as a goroutine. */
struct parked {
	enum wall_column state;
	struct stack stack;
};

/* The caller frees the stacks. */
struct parked_list {
	struct parked *at;
	size_t count, room;
	size_t looked_at;
	bool is_partial; /* there were too many to look at */
};

/* Reads a runtime's own frames from a process of x86-64. */
struct walker {
	/* Whether that file is the runtime itself. */
	bool (*is_in)(const struct module *module);
	/* Its state, for close(). NULL if the version is unknown. */
	void *(*open)(struct remote *remote);
	void (*walk)(void *state, struct remote *remote, struct walk *walk);
	/* How many of the native frames, from the leaf on, stay below the runtime's. It may correct
	 * the walk. */
	size_t (*native_depth)(struct code *code, const uint32_t *native, size_t count,
			       struct walk *walk);
	void (*find_parked)(void *state, struct remote *remote,
			    struct parked_list *list); /* may be NULL */
	void (*close)(void *state);
};

/* What a runtime does for a program. */
enum service { SERVICE_COLLECTOR, SERVICE_COMPILER, SERVICE_COUNT };

struct runtime {
	const char *name; /* for people, where it has a walker */
	const struct walker *walker; /* or NULL */
	struct {
		const char *functions; /* as below; all that they call is of the service too */
		const char *advice;
	} services[SERVICE_COUNT];
	/* NULL if no file's name gives the runtime away, so that any process may have it. */
	bool (*detect)(const struct mapped_file *file);
	/* Corrects what the rows before this one have made of the wait. May be NULL. */
	void (*classify_futex)(const struct futex_wait *futex, struct wait *wait);
	/* Parts of the names of functions, with blanks between them. Each may be NULL. */
	const char *lock_functions, *passive_functions;
	bool locks_with_conditions; /* so only the stack tells a lock from a wait for work */
};

extern const struct runtime pthread_runtime, musl_runtime, static_musl_runtime, rust_runtime,
	python_runtime, java_runtime, node_runtime, go_runtime;

#endif
