/* On whom a program waited: each tie sums the waits of one program, in one state, for one thing. */
#ifndef COUNTS_TIES_H
#define COUNTS_TIES_H

#include "counts/actors.h"

/* Further ones lose their names. */
enum { MAX_TIES = 512 };

enum tie_kind {
	TIE_THREAD,
	TIE_PROCESS,
	TIE_SOCKET,
	TIE_FILE,
	TIE_CGROUP,
	TIE_RUNTIME,
	TIE_HYPERVISOR,
	TIE_KINDS
};

struct tie_key {
	enum wall_column state;
	enum tie_kind kind;
	bool is_inner; /* the other end is a process of the recording */
	const char *name; /* a path or an address; empty where the peers' names serve, or none is
			     known */
	const char *waiter; /* its program */
};

struct tie {
	struct tie_key of;
	double elapsed, thread_ns; /* as in struct actor */
	double waits,
		answers; /* how many there were, and those of them that may be for an answer */
	double limit; /* of a cgroup, in bytes or CPUs; or 0 */
	struct actors peers; /* who was at the end of the chain of waits, and what they did */
};

/* Zeroed, it has none. It owns the names. */
struct ties {
	struct tie *at;
	size_t count, room;
	struct names index;
	double hand_overs; /* how often one of several threads was woken by another, for no known
			      reason */
	VECTOR(struct deadlocked {
		uint32_t tid, frame;
		enum wall_column state;
		char name[17];
	}) deadlock; /* each waits for the next, and the last for the first */
};

/* Returns its number + 1, which is what a thread's state has. */
uint32_t ties_add(struct ties *ties, struct tie_key key);
/* The one of that state that has most of its time; NULL if there is none. */
const struct tie *ties_largest(const struct ties *ties, enum wall_column state);
/* NULL if none was seen. */
const struct actor *tie_peer(const struct tie *tie);
const char *tie_kind_name(enum tie_kind kind);
void ties_free(struct ties *ties);

#endif
