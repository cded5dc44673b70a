#include "collect/ring.h"

#include <errno.h>

#ifdef HAVE_PERF

#include <perf/core.h>
#include <perf/cpumap.h>
#include <perf/event.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_TRIES = 5, TRY_AGAIN_MICROSECONDS = 1000 };

struct ring {
	struct perf_evlist *list;
	struct perf_evsel *events[MOST_RING_EVENTS];
	struct perf_cpu_map *cpus;
	struct perf_thread_map *threads;
	VECTOR(struct perf_mmap *) buffers;
};

static int say_nothing(enum libperf_print_level level, const char *format, va_list args)
{
	(void)level, (void)format, (void)args;
	return 0;
}

/* Inherited events can be mapped only CPU by CPU. */
static struct ring *try_open(const struct perf_event_attr *events, size_t count,
			     struct threads threads, int kilobytes)
{
	struct ring *ring = xmalloc(sizeof(*ring));

	libperf_init(say_nothing);
	*ring = (struct ring){
		.list = allocated(perf_evlist__new()),
		.cpus = allocated(perf_cpu_map__new(NULL)),
		.threads = allocated(
			threads.count ? perf_thread_map__new_array((int)threads.count, threads.at)
				      : perf_thread_map__new_dummy()),
	};
	for (size_t i = 0; i < count; i++)
		perf_evlist__add(ring->list, ring->events[i] = allocated(perf_evsel__new(
						     (struct perf_event_attr *)&events[i])));
	perf_evlist__set_maps(ring->list, ring->cpus, ring->threads);

	int failure = -perf_evlist__open(ring->list);

	if (failure || perf_evlist__mmap(ring->list, MAX(kilobytes * 1024 / getpagesize(), 1))) {
		ring_close(ring);
		errno = failure ? failure : ENOMEM;
		return NULL;
	}
	for (struct perf_mmap *buffer = NULL;
	     (buffer = perf_evlist__next_mmap(ring->list, buffer, false));)
		*APPEND(ring->buffers) = buffer;
	return ring;
}

/* libperf gives up on all threads for one that has ended, or is ending and can still be found. */
struct ring *ring_open(const struct perf_event_attr *events, size_t count,
		       const struct target *target, int kilobytes)
{
	struct threads living = { 0 };
	struct ring *ring = NULL;
	int failure = ESRCH;

	for (int tries = 0; !ring && failure == ESRCH && tries < MOST_TRIES; tries++) {
		if (tries)
			usleep(TRY_AGAIN_MICROSECONDS);
		living.count = 0;
		for (size_t i = 0; i < target->thread_count; i++)
			if (sched_getscheduler(target->threads[i]) >= 0)
				*APPEND(living) = target->threads[i];
		if (target->thread_count && !living.count)
			break;
		ring = try_open(events, count, living, kilobytes);
		failure = errno;
	}
	free(living.at);
	errno = failure;
	return ring;
}

size_t ring_buffer_count(const struct ring *ring)
{
	return ring->buffers.count;
}

const struct perf_event_header *ring_read(struct ring *ring, size_t buffer)
{
	struct perf_mmap *map = ring->buffers.at[buffer];

	perf_mmap__consume(map);

	const union perf_event *record =
		perf_mmap__read_init(map) < 0 ? NULL : perf_mmap__read_event(map);

	return record ? &record->header : NULL;
}

void ring_enable(struct ring *ring, size_t event, bool is_enabled)
{
	(is_enabled ? perf_evsel__enable : perf_evsel__disable)(ring->events[event]);
}

void ring_close(struct ring *ring)
{
	if (!ring)
		return;
	perf_evlist__munmap(ring->list);
	perf_evlist__close(ring->list);
	perf_evlist__set_maps(ring->list, NULL, NULL);
	for (size_t i = 0; i < MOST_RING_EVENTS && ring->events[i]; i++) {
		perf_evlist__remove(ring->list, ring->events[i]);
		perf_evsel__delete(ring->events[i]);
	}
	perf_evlist__delete(ring->list);
	perf_cpu_map__put(ring->cpus);
	perf_thread_map__put(ring->threads);
	free(ring->buffers.at);
	free(ring);
}

#else

struct ring *ring_open(const struct perf_event_attr *events, size_t count,
		       const struct target *target, int kilobytes)
{
	(void)events, (void)count, (void)target, (void)kilobytes;
	errno = ENOSYS;
	return NULL;
}

size_t ring_buffer_count(const struct ring *ring)
{
	(void)ring;
	return 0;
}

const struct perf_event_header *ring_read(struct ring *ring, size_t buffer)
{
	(void)ring, (void)buffer;
	return NULL;
}

void ring_enable(struct ring *ring, size_t event, bool is_enabled)
{
	(void)ring, (void)event, (void)is_enabled;
}

void ring_close(struct ring *ring)
{
	(void)ring;
}

#endif
