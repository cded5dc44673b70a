/* What was measured of a selection, before any method explains it. What is unknown is NaN or
 * NULL. */
#ifndef PROFILE_TOTALS_H
#define PROFILE_TOTALS_H

#include "profile/selection.h"

struct event_row {
	const struct event *event;
	double total;
	double running; /* the mean share of the time in which it had a counter */
	uint64_t not_counted, not_supported, samples;
};

enum machine_use { MACHINE_BUSY, MACHINE_MOSTLY_IDLE, MACHINE_IDLE };

struct totals {
	const char *pmu;
	const char *time, *work, *time_unit;
	const char *throughput_name; /* "IPC", "page-faults/s" */
	double throughput; /* Work / Time */
	double throughput_scale; /* from that to what its name says */
	bool is_ipc;
	double seconds, start, end;
	double cpu_seconds; /* of the program; of the whole machine, that is unknown */
	bool is_of_machine; /* CPUs were counted, not a program, so the clock has idle time too */
	enum machine_use machine_use;
	double machine_hertz; /* the cycles of a second, summed over those CPUs */
	enum privilege privilege; /* of the hardware's counts */
	struct footer times;
	bool idle; /* in all its intervals */
	uint64_t intervals;
	uint32_t runs;
	bool timed, sampled;
	enum counting counting;
	VECTOR(struct event_row) events;
};

/* Its strings are the recording's or the arena's. The caller frees .events. */
struct totals totals_of(const struct selection *selection, struct arena *arena);

#endif
