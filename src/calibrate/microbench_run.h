/* Counts one built-in workload through all its levels, as a source of slices. */
#ifndef CALIBRATE_MICROBENCH_RUN_H
#define CALIBRATE_MICROBENCH_RUN_H

#include "calibrate/microbench.h"
#include "collect/counters.h"

struct microbench_run {
	const struct microbench *microbench;
	double seconds;
	bool software_work; /* see bench_new() */
	void (*progress)(void *context, double share); /* between slices; may be NULL */
	void *context;
};

int microbench_run(const struct microbench_run *run, struct specs *specs,
		   struct recording *recording, const struct sink *sink, struct error *error);

#endif
