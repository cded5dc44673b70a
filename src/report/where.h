/* Where in the code a workload is: its hotspots, and those in which its verdict's cause arises. */
#ifndef REPORT_WHERE_H
#define REPORT_WHERE_H

#include "report/workload.h"

/*
 * The workload has its verdict and its parts. With sums_cores, which is for the kind of core that
 * leads a hybrid CPU's report, it gets the hotspots of all kinds.
 */
void where_find(struct workload *workload, bool sums_cores, struct arena *arena);
/* Those of the running code, unless the verdict's method says otherwise. */
struct cause_samples where_samples(const struct verdict *verdict);

#endif
