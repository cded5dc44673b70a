/*
 * Waits of microseconds, as for a fast disk. On the poll's own CPU, one is over before the poll has
 * read the thread's state, so they are known by the many turns between them.
 */
#ifndef COLLECT_BRIEF_WAITS_H
#define COLLECT_BRIEF_WAITS_H

#include "collect/tasks.h"

/* Zeroed, it knows of none. */
struct brief_waits {
	struct wait latest; /* of a thread with many turns */
	double found_at, tried_at;
	double run_ns,
		queued_ns; /* of such threads, summed over the polls. The owner resets them */
	double for_disk; /* the number of waits for the disk so far, brief or not */
};

/* After each poll, which came that long after the one before. */
void brief_waits_note(struct brief_waits *brief, struct tasks *tasks, double seconds);
/* What they have been for of late, if that is known. */
struct wait brief_waits_kind(const struct brief_waits *brief, double now);

#endif
