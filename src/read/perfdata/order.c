#include "read/perfdata/order.h"

#include <string.h>

#include "read/perfdata/attr.h"
#include "trace/windows.h"

/* Files without rounds would pile up whole. Past this, the older half goes out as it is. */
enum { MAX_QUEUED_BYTES = 20 << 20 };

static bool is_earlier(const struct head *a, const struct head *b)
{
	return a->time != b->time ? a->time < b->time : a->run < b->run;
}

/* Puts the head into the heap, at that place or below it. */
static inline void sift_down(struct head *heap, size_t count, size_t place, struct head sinking)
{
	for (size_t child; (child = 2 * place + 1) < count; place = child) {
		child += child + 1 < count && is_earlier(&heap[child + 1], &heap[child]);
		if (!is_earlier(&heap[child], &sinking))
			break;
		heap[place] = heap[child];
	}
	heap[place] = sinking;
}

static void find_runs(struct order *order)
{
	const struct queued_record *items = order->items.at;

	order->runs.count = order->heap.count = 0;
	for (uint32_t first = 0, end, count = (uint32_t)order->items.count; first < count;
	     first = end) {
		for (end = first + 1; end < count && items[end].time >= items[end - 1].time;)
			end++;
		*APPEND(order->runs) = (struct run){ first, end };
	}
	EACH (run, order->runs)
		*APPEND(order->heap) = (struct head){ items[run->next].time, run };
	for (size_t i = order->heap.count / 2; i-- > 0;)
		sift_down(order->heap.at, order->heap.count, i, order->heap.at[i]);
}

static void keep_the_rest(struct order *order)
{
	order->items.count = 0;
	EACH (run, order->runs) {
		memmove(order->items.at + order->items.count, order->items.at + run->next,
			(run->end - run->next) * sizeof(struct queued_record));
		order->items.count += run->end - run->next;
	}
}

/* The end of the window that the next sample, which has that time, will be in. */
static uint64_t window_end_for(struct order *order, uint64_t time)
{
	order->origin = order->origin ? order->origin : time;
	if (time > order->window_end)
		order->window_end = window_end_after(time, order->origin, order->window);
	return order->window_end;
}

/* As much of the earliest batch as is no later than that time and than that item, which may be
 * NULL. */
static int send_batch(struct order *order, uint64_t time, const struct queued_record *item,
		      struct error *error)
{
	const struct queued_record *batch = order->batches.heap.at;

	time = MIN(time, window_end_for(order, batch->time));
	if (item)
		time = MIN(time, item->time - (item->number < batch->number));
	if (order->is_exact)
		time = MIN(time, sample_batches_second_time(&order->batches));

	struct queued_record front = sample_batches_take(&order->batches, time);

	order->bytes -= front.size;
	return queue_send(order->queue, &front, error);
}

/* The earliest. */
static int send_item(struct order *order, const struct queued_record *item, struct error *error)
{
	struct head *heap = order->heap.at;
	struct run *run = heap->run;
	struct head next = ++run->next == run->end ? heap[--order->heap.count]
						   : (struct head){ item[1].time, run };

	sift_down(heap, order->heap.count, 0, next);
	if (item->column != NO_COLUMN)
		window_end_for(order, item->time);
	order->bytes -= sizeof(*item) + item->size;
	return queue_send(order->queue, item, error);
}

static int deliver_until(struct order *order, uint64_t time, size_t bytes_to_keep,
			 struct error *error)
{
	int status = 0;

	find_runs(order);
	for (bool within_read = false; !status && (within_read || order->bytes > bytes_to_keep);) {
		const struct queued_record *item =
			order->heap.count ? &order->items.at[order->heap.at->run->next] : NULL;
		const struct queued_record *batch =
			order->batches.heap.count ? order->batches.heap.at : NULL;

		if (item && item->time <= time &&
		    (!batch || queued_record_is_before(item, batch))) {
			within_read = !item->ends_read;
			status = send_item(order, item, error);
		} else if (batch && batch->time <= time) {
			status = send_batch(order, time, item, error);
		} else {
			break;
		}
	}
	keep_the_rest(order);
	return status;
}

static int keep_to_limit(struct order *order, struct error *error)
{
	return order->bytes + order->batches.heap.count * sizeof(struct queued_record) >
			       MAX_QUEUED_BYTES
		       ? deliver_until(order, UINT64_MAX, order->bytes / 2, error)
		       : 0;
}

int order_add(struct order *order, struct error *error)
{
	struct queued_record *item = &order->items.at[order->items.count];

	if (!item->time)
		return queue_send(order->queue, item, error);
	item->number = order->numbered++;
	order->items.count++;
	order->newest = MAX(order->newest, order->latest = item->time);
	order->bytes += sizeof(*item) + item->size;
	return item->ends_read ? keep_to_limit(order, error) : 0;
}

void order_close_batch(struct order *order)
{
	struct open_batch open = order->open;

	if (open.at == open.start)
		return;

	uint32_t size = (uint32_t)(open.at - open.start);

	sample_batches_add(
		&order->batches,
		&(struct queued_record){
			.time = ((const struct batched_sample *)(void *)open.start)->time,
			.last_time = open.last,
			.number = order->numbered++,
			.bytes = queue_bytes(order->queue, size),
			.size = size,
			.column = BATCH_COLUMN,
			.ends_read = true });
	order->newest = MAX(order->newest, order->latest = open.last);
	order->bytes += size;
	order->open = (struct open_batch){ 0 };
}

int order_open_batch(struct order *order, size_t least, struct error *error)
{
	order_close_batch(order);
	if (keep_to_limit(order, error))
		return -1;
	order->open.at = order->open.start = queue_room(order->queue, least, &order->open.end);
	return 0;
}

/* Only what is no newer than the round before this one is sure to have nothing older after it. */
int order_end_round(struct order *order, struct error *error)
{
	uint64_t safe = order->newest_of_last_round;

	order->newest_of_last_round = order->newest;
	return deliver_until(order, safe, 0, error);
}

int order_finish(struct order *order, struct error *error)
{
	order_close_batch(order);
	return deliver_until(order, UINT64_MAX, 0, error) ? -1 : queue_wait(order->queue, error);
}

void order_free(struct order *order)
{
	EACH (item, order->items)
		queue_drop_bytes(order->queue, item->bytes);
	sample_batches_free(&order->batches, order->queue);
	free(order->items.at);
	free(order->runs.at);
	free(order->heap.at);
}
