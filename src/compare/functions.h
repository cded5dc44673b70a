/* How much of the sampled time each function had in a run, under names that two builds share. */
#ifndef COMPARE_FUNCTIONS_H
#define COMPARE_FUNCTIONS_H

#include "report/report.h"

/* Of an event in one run of the workload, in the unit that it sets. */
double amount_of_a_run(const struct workload *workload, const struct event *event,
		       const char **unit);
/* What one sample stands for, in the unit of the event that the parts are weighed by. */
double amount_of_a_sample(const struct workload *workload);

/* Two builds may have different names, so a function is known by its own, without its module's. */
struct function_names {
	struct names shared; /* by several functions on either side */
};

void function_names_init(struct function_names *names, const struct report *const sides[2]);
/* With its signature where the name alone is not enough. */
const char *function_names_key(const struct function_names *names, const struct workload *workload,
			       uint32_t function);
void function_names_free(struct function_names *names);

struct function_amounts {
	struct names names;
	VECTOR(double) amounts; /* numbered like those */
	const char *unit; /* "ms", or an event */
	double whole, sample;
};

/*
 * Summed over those workloads. A function has what its hotspot has: also the time in the kernel and
 * the libraries that it calls. With --by function it has its own samples alone, as its part does.
 */
struct function_amounts function_amounts_of(const struct function_names *names,
					    const struct workload *first,
					    const struct workload *end);
void function_amounts_free(struct function_amounts *functions);

#endif
