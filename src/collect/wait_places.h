/* Gives the waits that a poll has found their stacks, and looks for those that are too brief for
 * it. */
#ifndef COLLECT_WAIT_PLACES_H
#define COLLECT_WAIT_PLACES_H

#include "collect/peers.h"
#include "stacks/locks.h"

enum { KNOWN_PLACE_BITS = 10 };

/* Zero it and set the first three. It borrows them. */
struct wait_places {
	struct live_stacks *stacks; /* NULL unless any are wanted */
	struct peers *peers;
	bool is_of_machine;
	struct locks locks;
	struct known_place {
		uint64_t key; /* of the thread, its stack pointer and its instruction */
		struct thread_state state;
	} known[1 << KNOWN_PLACE_BITS]; /* the last waits whose stacks were read, by their keys */
	bool misses_parked; /* a runtime had too many waits of its own to look at */
	pid_t refused; /* a process whose system calls could not be read, or 0 */
};

/* After each poll: brings the waits of the tasks up to date. */
void wait_places_find(struct wait_places *places, struct tasks *tasks);

#endif
