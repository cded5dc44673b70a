#include "read/perfdata/bundles.h"

void bundles_add(struct bundles *bundles, const struct item *bundle)
{
	size_t place = bundles->heap.count;

	(void)APPEND(bundles->heap);
	for (; place && item_is_before(bundle, &bundles->heap.at[(place - 1) / 2]);
	     place = (place - 1) / 2)
		bundles->heap.at[place] = bundles->heap.at[(place - 1) / 2];
	bundles->heap.at[place] = *bundle;
}

static void replace_earliest(struct bundles *bundles, struct item sinking)
{
	struct item *heap = bundles->heap.at;
	size_t place = 0, count = bundles->heap.count;

	for (size_t child; (child = 2 * place + 1) < count; place = child) {
		child += child + 1 < count && item_is_before(&heap[child + 1], &heap[child]);
		if (!item_is_before(&heap[child], &sinking))
			break;
		heap[place] = heap[child];
	}
	heap[place] = sinking;
}

uint64_t bundles_second_time(const struct bundles *bundles)
{
	uint64_t time = UINT64_MAX;

	for (size_t i = 1; i < MIN(bundles->heap.count, 3); i++)
		time = MIN(time, bundles->heap.at[i].time);
	return time;
}

struct item bundles_take(struct bundles *bundles, uint64_t time)
{
	struct item front = *bundles->heap.at, rest = front;

	if (front.address <= time) {
		replace_earliest(bundles, bundles->heap.at[--bundles->heap.count]);
		return front;
	}

	const struct bundled *sample = (const void *)front.bytes;

	while (sample->time <= time)
		sample = bundled_next(sample);
	front.size = (uint32_t)((const char *)sample - front.bytes);
	rest.time = sample->time;
	rest.bytes += front.size;
	rest.size -= front.size;
	courier_share_bytes(rest.bytes);
	replace_earliest(bundles, rest);
	return front;
}

void bundles_free(struct bundles *bundles, struct courier *courier)
{
	EACH (bundle, bundles->heap)
		courier_drop_bytes(courier, bundle->bytes);
	free(bundles->heap.at);
}
