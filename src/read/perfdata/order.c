#include "read/perfdata/order.h"

#include <string.h>

#include "read/perfdata/attr.h"
#include "read/sampler.h"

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
	const struct item *items = order->items.at;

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
			(run->end - run->next) * sizeof(struct item));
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

/* As much of the earliest bundle as is no later than that time and than that item, which may be
 * NULL. */
static int send_bundle(struct order *order, uint64_t time, const struct item *item,
		       struct error *error)
{
	const struct item *bundle = order->bundles.heap.at;

	time = MIN(time, window_end_for(order, bundle->time));
	if (item)
		time = MIN(time, item->time - (item->number < bundle->number));
	if (order->is_exact)
		time = MIN(time, bundles_second_time(&order->bundles));

	struct item front = bundles_take(&order->bundles, time);

	order->bytes -= front.size;
	return courier_send(order->courier, &front, error);
}

/* The earliest. */
static int send_item(struct order *order, const struct item *item, struct error *error)
{
	struct head *heap = order->heap.at;
	struct run *run = heap->run;
	struct head next = ++run->next == run->end ? heap[--order->heap.count]
						   : (struct head){ item[1].time, run };

	sift_down(heap, order->heap.count, 0, next);
	if (item->column != NO_COLUMN)
		window_end_for(order, item->time);
	order->bytes -= sizeof(*item) + item->size;
	return courier_send(order->courier, item, error);
}

static int deliver_until(struct order *order, uint64_t time, size_t bytes_to_keep,
			 struct error *error)
{
	int status = 0;

	find_runs(order);
	for (bool within_read = false; !status && (within_read || order->bytes > bytes_to_keep);) {
		const struct item *item =
			order->heap.count ? &order->items.at[order->heap.at->run->next] : NULL;
		const struct item *bundle =
			order->bundles.heap.count ? order->bundles.heap.at : NULL;

		if (item && item->time <= time && (!bundle || item_is_before(item, bundle))) {
			within_read = !item->ends_read;
			status = send_item(order, item, error);
		} else if (bundle && bundle->time <= time) {
			status = send_bundle(order, time, item, error);
		} else {
			break;
		}
	}
	keep_the_rest(order);
	return status;
}

static int keep_to_limit(struct order *order, struct error *error)
{
	return order->bytes + order->bundles.heap.count * sizeof(struct item) > MAX_QUEUED_BYTES
		       ? deliver_until(order, UINT64_MAX, order->bytes / 2, error)
		       : 0;
}

int order_add(struct order *order, struct error *error)
{
	struct item *item = &order->items.at[order->items.count];

	if (!item->time)
		return courier_send(order->courier, item, error);
	item->number = order->numbered++;
	order->items.count++;
	order->newest = MAX(order->newest, order->latest = item->time);
	order->bytes += sizeof(*item) + item->size;
	return item->ends_read ? keep_to_limit(order, error) : 0;
}

void order_close_bundle(struct order *order)
{
	struct open_bundle open = order->open;

	if (open.at == open.start)
		return;

	uint32_t size = (uint32_t)(open.at - open.start);

	bundles_add(&order->bundles,
		    &(struct item){ .time = ((const struct bundled *)(void *)open.start)->time,
				    .address = open.last,
				    .number = order->numbered++,
				    .bytes = courier_bytes(order->courier, size),
				    .size = size,
				    .column = BUNDLE_COLUMN,
				    .ends_read = true });
	order->newest = MAX(order->newest, order->latest = open.last);
	order->bytes += size;
	order->open = (struct open_bundle){ 0 };
}

int order_open_bundle(struct order *order, size_t least, struct error *error)
{
	order_close_bundle(order);
	if (keep_to_limit(order, error))
		return -1;
	order->open.at = order->open.start = courier_room(order->courier, least, &order->open.end);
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
	order_close_bundle(order);
	return deliver_until(order, UINT64_MAX, 0, error) ? -1
							  : courier_wait(order->courier, error);
}

void order_free(struct order *order)
{
	EACH (item, order->items)
		courier_drop_bytes(order->courier, item->bytes);
	bundles_free(&order->bundles, order->courier);
	free(order->items.at);
	free(order->runs.at);
	free(order->heap.at);
}
