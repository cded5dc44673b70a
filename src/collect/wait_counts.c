/*
 * A thread's voluntary switches count its waits. But Go and Java wake threads several times for one
 * request, so a TCP socket is taken to get no more answers than it has sent segments of data.
 */
#include "collect/wait_counts.h"

#include <math.h>

#include "collect/task_look.h"

enum { MOST_BRIEF_POLLS = 8 };

/* Where waits are shorter than a poll, connections may come and go unseen. */
static double most_answers(const struct last_wait *last, struct sent_so_far sent)
{
	if (!sent.segments)
		return INFINITY;
	if (sent.socket == last->sent.socket)
		return sent.segments - last->sent.segments;
	return last->brief_polls < MOST_BRIEF_POLLS ? (double)sent.segments : INFINITY;
}

void wait_counts_add(struct wait_counts *counts, struct ties *ties, struct task *task)
{
	if (!task->latest_wait.tie || task->has_ended)
		return;

	struct tie *tie = &ties->at[task->latest_wait.tie - 1];
	struct last_wait *last = &counts->of_tie[task->latest_wait.tie % MAX_TIES];
	double waits = task->has_blocked && task->has_run ? task_new_blocks(task) : 0;

	if (task->wait.tie && task->awaited.is_for_answer) {
		waits = task->has_run ? fmin(waits, most_answers(last, task->awaited.sent)) : 0;
		*last = (struct last_wait){ task->awaited.sent,
					    waits > 0 ? last->brief_polls + 1 : 0 };
	}
	/* Before its first wait, the thread blocked on other things. */
	waits = tie->waits > 0 ? waits : 1;
	tie->waits += waits;
	tie->answers += task->awaited.is_for_answer ? waits : 0;
}
