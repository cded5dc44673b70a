/*
 * The samples that wait for a fit to the run itself. Of a long run, only those of a fair choice of
 * its intervals are kept, so that a pipe of any length needs bounded memory and no file. Zeroed, it
 * is empty.
 */
#ifndef SPIRE_KEPT_SAMPLES_H
#define SPIRE_KEPT_SAMPLES_H

#include "spire/sample.h"

struct kept_sample {
	double time, intensity;
	uint64_t interval;
	uint32_t part;
	uint16_t event, pmu;
};

struct kept_samples {
	struct kept_sample *at;
	size_t count, room;
	unsigned halvings;
};

/* Keeps those of some rows, and drops earlier ones to make room. */
void kept_samples_add(struct kept_samples *kept, const struct paired *paired);
/* By interval. */
void kept_samples_sort(struct kept_samples *kept);

#endif
