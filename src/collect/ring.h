/* Sampling events, and the ring buffer that they share on each CPU. The tests link a replay in its
 * place. */
#ifndef COLLECT_RING_H
#define COLLECT_RING_H

#include <linux/perf_event.h>

#include "pmu/group.h"

enum { MOST_RING_EVENTS = 3 };

struct ring;

/*
 * NULL with errno, which is ENOMEM if the buffers may not be locked in memory, and ENOSYS in a
 * build without libperf. A target without threads is every CPU.
 */
struct ring *ring_open(const struct perf_event_attr *events, size_t count,
		       const struct target *target, int kilobytes);
size_t ring_buffer_count(const struct ring *ring);
/* The next record, or NULL for now. It lasts until the next call for that buffer. */
const struct perf_event_header *ring_read(struct ring *ring, size_t buffer);
void ring_enable(struct ring *ring, size_t event, bool is_enabled);
void ring_close(struct ring *ring);

#endif
