/*
 * Stops running threads with ptrace, each for as long as it takes to copy its registers and its
 * stack. The tests link a replay in its place.
 */
#ifndef COLLECT_STOPS_H
#define COLLECT_STOPS_H

#include "collect/proc.h"
#include "stacks/unwind.h"

enum { MOST_STOPS = 32 };

enum stop_place {
	STOP_IN_USER_MODE,
	STOP_IN_CALL,
	STOP_AT_REPEAT, /* before an instruction that began: it had a page fault, or is a string's
			 */
	STOP_IN_WAIT, /* or in the rest of a call that an earlier stop cut short; it is no sample */
};

struct stop {
	pid_t thread;
	enum stop_place place;
	struct snapshot snapshot; /* it has no maps */
};

/* It is called while the thread still stands, and must be quick. The stop lasts until the next
 * stops_take(). */
struct stop_taker {
	void (*take)(void *context, const struct stop *stop);
	void *context;
};

struct stops;

/*
 * NULL on an architecture where a stop could do harm. SIGCHLD must be blocked, and comes when
 * stops_take() has work. The command, unless 0, is our child, and is left for its owner to reap.
 */
struct stops *stops_open(pid_t command);
/* Asks the thread to stop. Returns 0, or an errno, which is EAGAIN if this is no time for it. */
int stops_ask(struct stops *stops, pid_t process, pid_t thread);
/* Whether it has been asked, and has not been let go yet. */
bool stops_hold(const struct stops *stops, pid_t thread);
/* Gives the taker, unless it is NULL, all that have stopped by now, and lets them go on. */
void stops_take(struct stops *stops, const struct stop_taker *taker);
void stops_close(struct stops *stops);

#endif
