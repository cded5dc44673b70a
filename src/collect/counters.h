/* Live counters as one more source of slices. */
#ifndef COLLECT_COUNTERS_H
#define COLLECT_COUNTERS_H

#include "collect/usage.h"
#include "pmu/trial.h"

struct counters;

/*
 * Opens what can be opened: the rest is reported as not supported, and a group that does not fit
 * is split. Without perf events, the CPU time, the faults and the switches are those of the usage.
 * NULL if the kernel refuses, or nothing can be counted. The specs must outlive it.
 */
struct counters *counters_open(struct specs *specs, const struct target *target,
			       struct recording *recording, const struct sink *sink,
			       struct error *error);
void counters_enable(struct counters *counters);
/* Emits the slices since the last call, unless they are to be discarded. */
int counters_read(struct counters *counters, const struct usage *usage, bool discard,
		  struct error *error);
void counters_close(struct counters *counters);

#endif
