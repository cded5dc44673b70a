/* What some sums say of the elapsed time, in seconds. What they do not say is NaN. */
#ifndef PROFILE_WALL_TIMES_H
#define PROFILE_WALL_TIMES_H

#include "counts/recording.h"
#include "profile/sums.h"

struct wall_times {
	double columns[WALL_COUNT];
	double task_clock, user, system;
	double faults, switches; /* counts */
};

struct wall_times wall_times_of(const struct recording *recording, const struct sums *sums);

#endif
