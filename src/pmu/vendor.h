/* The vendors' own event names, by our table of codes and through libpfm4. */
#ifndef PMU_VENDOR_H
#define PMU_VENDOR_H

#include <linux/perf_event.h>

#include "base/memory.h"
#include "counts/cpu.h"

/* Sets type and config for one of this machine's events, such as idq.ms_uops. pmu may be NULL. */
bool vendor_encode(const char *name, const char *pmu, struct perf_event_attr *attr);

struct vendor_events {
	VECTOR(struct vendor_event {
		const char *name;
		unsigned long long config;
	}) list;
};

/*
 * Every core event of a CPU, or of this machine's for NULL, that a plain counter can count. None
 * if libpfm4 does not know it. After a call for another CPU, vendor_encode() is of no use.
 */
struct vendor_events vendor_list(const struct cpu *cpu, struct arena *arena);

#endif
