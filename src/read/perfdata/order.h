/*
 * Puts records back in order of time. perf writes each CPU's buffer in turn, so the file is made
 * of runs that are sorted already, and these are merged. Batches are cut only where that matters:
 * at any other item, and at the end of a window.
 */
#ifndef READ_PERFDATA_ORDER_H
#define READ_PERFDATA_ORDER_H

#include "read/perfdata/sample_batches.h"

/* Zero it and set the first two. It borrows the queue. */
struct order {
	struct queue *queue;
	uint64_t window; /* the trace's, in ns */
	bool is_exact; /* no sample may overtake another */
	VECTOR(struct queued_record) items;
	struct sample_batches batches;
	struct open_batch {
		char *start, *at, *end;
		uint64_t last; /* the time of its last sample */
	} open;
	uint64_t numbered, latest; /* how many were queued, and the time of the last of them */
	uint64_t origin, window_end; /* as the trace will have them */
	size_t bytes;
	uint64_t newest, newest_of_last_round;
	VECTOR(struct run { uint32_t next, end; }) runs;
	VECTOR(struct head {
		uint64_t time;
		struct run *run;
	}) heap;
};

/* Room for an item, which order_add() then queues. One with no time is sent on at once. */
static inline struct queued_record *order_next(struct order *order)
{
	RESERVE(order->items, order->items.count + 1);
	return &order->items.at[order->items.count];
}

int order_add(struct order *order, struct error *error);
/* Closes the open batch, and opens one with room for that many bytes. */
int order_open_batch(struct order *order, size_t least, struct error *error);
/* Call before any other item is made. */
void order_close_batch(struct order *order);
/* At a FINISHED_ROUND record. */
int order_end_round(struct order *order, struct error *error);
/* Returns once all has been delivered. */
int order_finish(struct order *order, struct error *error);
void order_free(struct order *order);

#endif
