#include "trace/history.h"

#include <stdio.h>

/* A block is about a millisecond, or at most a 512th of the time so far. */
enum { LEAST_BLOCK_BITS = 20, STEP_BITS = 10 };

void history_add(struct history *history, const struct trace_row *row, const char *name)
{
	int bits = MAX(64 - __builtin_clzll(row->from | 1) - STEP_BITS, LEAST_BLOCK_BITS);
	uint64_t key[] = { row->from >> bits << bits, key_of_pair(row->tid, row->frame),
			   key_of_pair(row->state << 1 | row->is_passive, row->column) };
	uint32_t number = names_add(&history->index, KEY(key)),
		 own = keys_add(&history->thread_index, row->tid);

	EXTEND(history->threads, (size_t)own + 1);

	struct history_thread *thread = &history->threads.at[own];

	thread->pid = row->pid;
	thread->tid = row->tid;
	if (*name)
		snprintf(thread->name, sizeof(thread->name), "%s", name);
	if (number == history->rows.count) {
		*APPEND(history->rows) = *row;
		return;
	}

	struct trace_row *sum = &history->rows.at[number];

	sum->to = MAX(sum->to, row->to);
	sum->value += row->value;
	sum->thread_ns += row->thread_ns;
}

void history_free(struct history *history)
{
	free(history->rows.at);
	free(history->threads.at);
	names_free(&history->index);
	keys_free(&history->thread_index);
}
