/* What the kernel tells of its counters in sysfs and tracefs. SYSFS_PATH moves sysfs, as for
 * perf. */
#ifndef PMU_PMU_H
#define PMU_PMU_H

#include <linux/perf_event.h>

#include "base/error.h"
#include "base/span.h"

struct pmu_names {
	VECTOR(char *) list;
};

/* All PMUs, sorted. */
struct pmu_names pmu_list(void);
/* The kinds of core of a hybrid CPU, the largest first as far as their names tell; else none. */
struct pmu_names pmu_kinds(void);
/* The first PMU of the cores, for the caller to free; NULL if there is none. */
char *pmu_of_cores(void);
bool pmu_has_event(const char *pmu, struct span name);
void pmu_names_free(struct pmu_names *names);
/* The first line of one of a PMU's files, for the caller to free; NULL if there is none. */
char *pmu_file(const char *pmu, const char *format, ...) PRINTF_LIKE(2, 3);
/* Applies TERM=VALUE,... to the attr. A term may be the name of one of the PMU's events. */
int pmu_apply_terms(const char *pmu, struct span terms, struct perf_event_attr *attr,
		    struct error *error);
int tracepoint_id(struct span system, struct span name, __u64 *id, struct error *error);

#endif
