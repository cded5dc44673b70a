/* Counts one built-in workload through all its levels, as a source of slices. */
#ifndef COLLECT_SWEEP_H
#define COLLECT_SWEEP_H

#include "collect/counters.h"
#include "collect/pressure.h"

struct sweep {
	const struct pressure *pressure;
	double seconds;
	bool software_work; /* see bench_new() */
	void (*progress)(void *context, double share); /* between slices; may be NULL */
	void *context;
};

int sweep_run(const struct sweep *sweep, struct specs *specs, struct recording *recording,
	      const struct sink *sink, struct error *error);

#endif
