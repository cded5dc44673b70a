/*
 * Stands in for src/collect/ring.c and landing.c, by files of the replayed /proc.
 *
 * ring/CONFIG/CPU has a line for each record: its time, the number of its event, and its bytes in
 * hex. One whose event is disabled by then is dropped.
 *
 * ring/refusals has the errno, or 0, for whole CPUs, for the kernel and for user mode; and the
 * kilobytes of the largest buffer that can be locked.
 *
 * If ring/lands_elsewhere has any text, samples do not land behind stalls.
 */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "collect/landing.h"
#include "collect/proc.h"
#include "collect/ring.h"

struct buffer {
	char *text, *rest;
	uint64_t record[64];
};

struct ring {
	bool is_enabled[MOST_RING_EVENTS];
	VECTOR(struct buffer) buffers;
};

struct ring *ring_open(const struct perf_event_attr *events, size_t count,
		       const struct target *target, int kilobytes)
{
	char text[64], *rest = text;
	long refusals[4];

	proc_start("ring/refusals", NULL, text, sizeof(text));
	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++)
		refusals[i] = strtol(rest, &rest, 10);
	errno = (int)refusals[!target->thread_count ? 0 : events->exclude_kernel ? 2 : 1];
	errno = !errno && kilobytes > refusals[3] ? ENOMEM : errno;
	if (errno)
		return NULL;

	struct ring *ring = xcalloc(1, sizeof(*ring));

	for (size_t i = 0; i < count; i++)
		ring->is_enabled[i] = !events[i].disabled;
	for (char *records; (records = proc_text(PROC_PATH("ring/%d/%zu", (int)events->config,
							   ring->buffers.count)));)
		*APPEND(ring->buffers) = (struct buffer){ records, records, { 0 } };
	return ring;
}

size_t ring_buffer_count(const struct ring *ring)
{
	return ring->buffers.count;
}

const struct perf_event_header *ring_read(struct ring *ring, size_t buffer)
{
	struct buffer *own = &ring->buffers.at[buffer];
	char *rest;

	while (*own->rest && strtod(own->rest, &rest) <= proc_now()) {
		size_t event = strtoul(rest, &rest, 10), size = strcspn(++rest, "\n") / 2;

		own->rest = rest + 2 * size + 1;
		for (size_t i = 0; i < MIN(size, sizeof(own->record)); i++)
			((char *)own->record)[i] =
				(char)strtol((char[]){ rest[2 * i], rest[2 * i + 1], 0 }, NULL, 16);
		if (event < MOST_RING_EVENTS && ring->is_enabled[event])
			return (const void *)own->record;
	}
	return NULL;
}

void ring_enable(struct ring *ring, size_t event, bool is_enabled)
{
	ring->is_enabled[event] = is_enabled;
}

bool samples_land_behind_stalls(void)
{
	char text[8];

	return !proc_start("ring/lands_elsewhere", NULL, text, sizeof(text)).length;
}

void ring_close(struct ring *ring)
{
	if (!ring)
		return;
	EACH (buffer, ring->buffers)
		free(buffer->text);
	free(ring->buffers.at);
	free(ring);
}
