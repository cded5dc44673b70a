/*
 * From counters' running totals, unscaled, to slices: what perf stat record stores, perf script
 * prints of it, and the kernel gives to a live count.
 */
#ifndef READ_COUNTER_DELTAS_H
#define READ_COUNTER_DELTAS_H

#include "counts/batcher.h"
#include "counts/recording.h"

struct reading {
	uint64_t value, enabled, running;
};

/* One event on one CPU and thread. */
struct counter_key {
	uint32_t column; /* tells apart the openings of one event */
	uint32_t cpu; /* UINT32_MAX for any */
	uint32_t thread;
};

struct counter {
	struct counter_key key;
	uint32_t event, part;
	struct reading last, now;
	bool fresh;
};

/* Zero it and set the first three. */
struct counter_deltas {
	struct recording *recording;
	struct batcher *batcher;
	enum scope by;

	/* For live counters. */
	VECTOR(double) scales; /* by event: from a reading to the event's unit */
	VECTOR(struct count) unsupported; /* added to every slice */

	struct names index;
	VECTOR(struct counter) counters;
	VECTOR(struct counter *) order;
	VECTOR(struct count) counts;
	struct slice slice;
	bool pending;
};

int counter_deltas_add(struct counter_deltas *deltas, struct counter_key key, uint32_t event,
		       struct reading reading, struct error *error);
/* Emits what has changed since the last round. timed is false for the one round of a run without
 * -I. */
int counter_deltas_end(struct counter_deltas *deltas, double seconds, bool timed,
		       struct error *error);
/* The same without emitting anything. */
void counter_deltas_skip(struct counter_deltas *deltas, double seconds);
void counter_deltas_free(struct counter_deltas *deltas);

#endif
