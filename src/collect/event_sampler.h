/*
 * Perf events that sample where a running program is and where it faults, and the kernel's records
 * of its maps and forks. Any event that follows a thread slows its context switches, so whole CPUs
 * are sampled where that is allowed, and what is not the program's is passed over.
 */
#ifndef COLLECT_EVENT_SAMPLER_H
#define COLLECT_EVENT_SAMPLER_H

#include "collect/live_samples.h"
#include "collect/proc.h"
#include "collect/rate_control.h"
#include "read/perfdata/attr.h"

enum ring_kind { RING_CLOCK, RING_FAULTS, RING_SIDE_BAND, RING_KINDS };

/* Zero it and set the samples, which it borrows. */
struct event_sampler {
	struct live_samples *samples;

	struct rate_control controls[RING_KINDS]; /* it owns their rings; any may be NULL */
	struct attrs attrs; /* by ring */
	VECTOR(struct ring_head) heads;
	double drained_at;
	double buffered_seconds; /* what a CPU's buffer holds of the clock */
	double fork_seconds; /* of system time, that the events add to each new thread */
	struct numbers unpolled; /* sampled processes that no poll found; the owner clears it */
	double spot_event_seconds; /* that its samples have stood for */
	double recent_spots, paced_spots,
		paced_at; /* the spots' CPU seconds of late, and so far as of then */
};

void event_sampler_open(struct event_sampler *events, const struct target *target);
/* Adds the samples that have come since the last call. */
int event_sampler_drain(struct event_sampler *events, struct error *error);
/* Call after each poll, once the samples are drained. */
void event_sampler_pace(struct event_sampler *events);
void event_sampler_close(struct event_sampler *events);

static inline bool event_sampler_is_open(const struct event_sampler *events)
{
	return events->controls[RING_CLOCK].ring;
}

#endif
