/* perf's event syntax, turned into what the kernel takes. A zeroed list is empty. */
#ifndef PMU_SPEC_H
#define PMU_SPEC_H

#include <linux/perf_event.h>
#include <stdint.h>

#include "base/error.h"
#include "counts/event.h"

struct spec {
	const char *name; /* as perf stat would print it */
	const char *unit; /* or NULL */
	double scale;
	struct perf_event_attr attr;
	uint32_t group; /* members are adjacent */
	const char *cpus; /* where its PMU is, as a list; NULL for everywhere */
	enum timer timer; /* TIMER_ELAPSED and after are measured here, and have no attr */
	bool is_uncore; /* counts only on those CPUs, and for no single task */
	bool has_slots; /* its PMU has Intel's metrics register */
	bool is_unsupported; /* as pmu/trial.h found */
};

struct specs {
	VECTOR(struct spec) list;
	uint32_t groups; /* the next one's number */
	struct arena arena;
};

/* Adds the events of one -e argument. */
int specs_parse(struct specs *specs, const char *text, struct error *error);
/* The place after the last member of the group that begins there. */
size_t specs_group_end(const struct specs *specs, size_t first);
/* The kernel counts it itself, so it always runs, and in any group counts the same. */
bool spec_is_plain_software(const struct spec *spec);
bool specs_have(const struct specs *specs, const char *name);
void specs_free(struct specs *specs);

#endif
