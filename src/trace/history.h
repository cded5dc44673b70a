/*
 * The rows of a trace by thread and by block of time, for the formats of other viewers. Only those
 * keep it, as it takes more memory than all the other folds. The blocks grow with the run.
 */
#ifndef TRACE_HISTORY_H
#define TRACE_HISTORY_H

#include "base/keys.h"
#include "trace/row.h"

struct history_thread {
	uint32_t pid, tid;
	char name[17];
};

/* Zeroed, it has nothing, and keeps nothing. */
struct history {
	bool is_kept;
	VECTOR(struct trace_row) rows; /* numbered by the index; each begins with its first part */
	struct names index;
	VECTOR(struct history_thread) threads;
	struct keys thread_index;
	uint32_t clock; /* the column whose samples share the running time; or NO_NAME */
};

/* The name is the thread's, and may be empty. */
void history_add(struct history *history, const struct trace_row *row, const char *name);
void history_free(struct history *history);

static inline const struct history_thread *history_thread(const struct history *history,
							  uint32_t tid)
{
	return &history->threads.at[keys_find(&history->thread_index, tid)];
}

#endif
