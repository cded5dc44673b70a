/* What this machine can count, and in which groups, found by trying. */
#ifndef PMU_TRIAL_H
#define PMU_TRIAL_H

#include "pmu/group.h"

/*
 * Marks what is not supported, and splits a group that does not fit; each piece keeps the group's
 * cycles and instructions. Fails if the kernel refuses.
 */
int specs_fit(struct specs *specs, const struct target *target, struct error *error);
/* Whether this process could count all of these, as one group if they are written as one. */
bool events_can_open(const char *text);

/* 0 if we may have any perf event, of our own or of all CPUs; else the errno. */
int counting_refusal(bool all_cpus);

/* Both say why it cannot be counted, and are always -1. The second is of a software event. */
int trial_explain(const struct spec *spec, int code, const struct target *target,
		  struct error *error);
int counting_explain_refusal(struct error *error);

#endif
