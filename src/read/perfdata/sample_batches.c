#include "read/perfdata/sample_batches.h"

void sample_batches_add(struct sample_batches *batches, const struct queued_record *batch)
{
	size_t place = batches->heap.count;

	(void)APPEND(batches->heap);
	for (; place && queued_record_is_before(batch, &batches->heap.at[(place - 1) / 2]);
	     place = (place - 1) / 2)
		batches->heap.at[place] = batches->heap.at[(place - 1) / 2];
	batches->heap.at[place] = *batch;
}

static void replace_earliest(struct sample_batches *batches, struct queued_record sinking)
{
	struct queued_record *heap = batches->heap.at;
	size_t place = 0, count = batches->heap.count;

	for (size_t child; (child = 2 * place + 1) < count; place = child) {
		child += child + 1 < count &&
			 queued_record_is_before(&heap[child + 1], &heap[child]);
		if (!queued_record_is_before(&heap[child], &sinking))
			break;
		heap[place] = heap[child];
	}
	heap[place] = sinking;
}

uint64_t sample_batches_second_time(const struct sample_batches *batches)
{
	uint64_t time = UINT64_MAX;

	for (size_t i = 1; i < MIN(batches->heap.count, 3); i++)
		time = MIN(time, batches->heap.at[i].time);
	return time;
}

struct queued_record sample_batches_take(struct sample_batches *batches, uint64_t time)
{
	struct queued_record front = *batches->heap.at, rest = front;

	if (front.last_time <= time) {
		replace_earliest(batches, batches->heap.at[--batches->heap.count]);
		return front;
	}

	const struct batched_sample *sample = (const void *)front.bytes;

	while (sample->time <= time)
		sample = batched_sample_next(sample);
	front.size = (uint32_t)((const char *)sample - front.bytes);
	rest.time = sample->time;
	rest.bytes += front.size;
	rest.size -= front.size;
	queue_share_bytes(rest.bytes);
	replace_earliest(batches, rest);
	return front;
}

void sample_batches_free(struct sample_batches *batches, struct queue *queue)
{
	EACH (batch, batches->heap)
		queue_drop_bytes(queue, batch->bytes);
	free(batches->heap.at);
}
