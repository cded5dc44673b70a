#include "calibrate/microbench_run.h"

#include <math.h>

#include "base/input.h"

/* The clock is read about once a millisecond, which adds next to nothing to the counts. */
enum { SLICES_A_LEVEL = 5, CYCLES_AT_A_TIME = 2000000 };

static int run_levels(const struct microbench_run *run, struct bench *bench,
		      struct counters *counters, struct error *error)
{
	const unsigned slices = PRESSURE_LEVELS * SLICES_A_LEVEL;
	double start = monotonic_seconds();

	counters_enable(counters);
	for (unsigned slice = 0; slice < slices; slice++) {
		unsigned level = slice / SLICES_A_LEVEL;

		if (run->progress)
			run->progress(run->context, (double)slice / slices);
		/* What reporting and reading cost, and the caches that they disturbed, are not the
		 * workload's. */
		bench_run(bench, level, CYCLES_AT_A_TIME / 4);
		if (counters_read(counters, &USAGE_UNKNOWN(monotonic_seconds() - start), true,
				  error))
			return -1;
		do
			bench_run(bench, level, CYCLES_AT_A_TIME);
		while (monotonic_seconds() < start + run->seconds * (slice + 1) / slices);
		if (counters_read(counters, &USAGE_UNKNOWN(monotonic_seconds() - start), false,
				  error))
			return -1;
	}
	return 0;
}

/* Of those that it may run on, so that taskset chooses the kind of core. */
static char *first_cpu(void)
{
	cpu_set_t allowed;

	for (size_t cpu = 0; cpu < CPU_SETSIZE && !sched_getaffinity(0, sizeof(allowed), &allowed);
	     cpu++)
		if (CPU_ISSET(cpu, &allowed))
			return xasprintf("%zu", cpu);
	return NULL;
}

int microbench_run(const struct microbench_run *run, struct specs *specs,
		   struct recording *recording, const struct sink *sink, struct error *error)
{
	struct counters *counters = counters_open(specs, &target_self, recording, sink, error);

	if (!counters)
		return -1;

	/* A move would empty the caches, and on a hybrid CPU change the kind of core. */
	cpu_set_t before;
	char *cpu = first_cpu();
	bool has_moved = thread_move_to(cpu, &before);
	struct bench *bench = bench_new(run->microbench, host_cache_sizes(), run->software_work);
	int status = run_levels(run, bench, counters, error);

	if (has_moved)
		sched_setaffinity(0, sizeof(before), &before);
	free(cpu);
	bench_free(bench);
	counters_close(counters);
	return status;
}
