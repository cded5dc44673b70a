/* How many waits each tie has had. */
#ifndef COLLECT_WAIT_COUNTS_H
#define COLLECT_WAIT_COUNTS_H

#include "collect/task_list.h"
#include "counts/ties.h"

/* Zeroed, nothing was counted. */
struct wait_counts {
	struct last_wait {
		struct sent_so_far sent;
		unsigned brief_polls; /* since a wait last lasted from one poll to the next */
	} of_tie[MAX_TIES];
};

/* Adds those of a thread since the last poll to the tie of its latest wait. */
void wait_counts_add(struct wait_counts *counts, struct ties *ties, struct task *task);

#endif
