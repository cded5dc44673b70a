/* What a live recording could not see: as its limits, each with a warning that says what would show
 * it. */
#ifndef COLLECT_BLIND_SPOTS_H
#define COLLECT_BLIND_SPOTS_H

#include "collect/live_samples.h"
#include "collect/usage.h"

/* refused is a process whose system calls may not be read, or 0. */
void blind_spots_of_polls(struct recording *recording, const struct tasks *tasks, pid_t refused,
			  const struct live_samples *samples);
void blind_spots_of_runtimes(struct recording *recording, const struct live_samples *samples,
			     bool misses_parked);
/* It also gives the trace the CPU time that no sample saw, so that this goes to no function. */
int blind_spots_of_samples(struct trace *trace, const struct live_samples *samples,
			   const struct usage *used, struct error *error);

#endif
