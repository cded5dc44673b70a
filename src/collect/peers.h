/* Follows each wait to a thread that runs, sleeps or syncs, and sums what it finds in the
 * recording's ties. */
#ifndef COLLECT_PEERS_H
#define COLLECT_PEERS_H

#include "collect/far_ends.h"
#include "collect/live_samples.h"
#include "collect/wait_counts.h"

enum { KNOWN_STRANGERS = 8 };

/* Zero it and set the first three, which it borrows. */
struct peers {
	struct recording *recording;
	struct tasks *tasks;
	struct live_samples *samples; /* NULL unless stacks are wanted */
	uint32_t memory_tie; /* the owner sets it while memory is short, and else 0 */

	struct far_ends ends;
	double allowance; /* the seconds that looks at strangers may still take */
	struct wait_counts counts;
	size_t next; /* the place in the list of tasks at which the next round begins */
	struct stranger {
		pid_t process;
		struct known_process known;
	} strangers[KNOWN_STRANGERS]; /* by ID modulo their number */
};

void peers_start(struct peers *peers);
/* Gives a wait that has been found its tie. A wait for a process of ours becomes an inner one. */
void peers_name(struct peers *peers, const struct task *task, struct awaited *awaited,
		struct thread_state *state);
/* Notes what the other end of that wait does, which stands for the period of the last poll. */
void peers_follow(struct peers *peers, const struct task *task, struct thread_state state,
		  const struct awaited *awaited);
/* After each poll, once the waits are up to date: counts them, and follows some. */
void peers_note_poll(struct peers *peers);
/* Looks for threads that have waited for each other for some time, unless it has found any. */
void peers_seek_deadlock(struct peers *peers);
void peers_free(struct peers *peers);

#endif
