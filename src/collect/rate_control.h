/* Keeps a sampling event at a rate that the program can bear, and that still finds its code. */
#ifndef COLLECT_RATE_CONTROL_H
#define COLLECT_RATE_CONTROL_H

#include "collect/ring.h"

/* Zero it and set the first three. It borrows the ring. */
struct rate_control {
	struct ring *ring;
	double costly_rate; /* of switches or faults a second: the event then takes 1% of the time
			     */
	double boosted_after; /* the CPU seconds of a sample, if the ring's second event is a faster
				 one; else 0 */

	double rate, count,
		counted_at; /* the recent rate of those, and their number at that time */
	double sampled, ran; /* the recent CPU seconds: that samples stand for, which the owner
				adds, and all */
	double cpu_seconds; /* so far */
	bool is_boosted, is_resting;
	double rest_ratio; /* the rest after this stretch of sampling, as a multiple of it */
	double since,
		length; /* when the stretch or the rest began, and how long it lasts at least */
};

/* Call after each poll, with the switches or faults so far, and the CPU time so far outside
 * faults. */
void rate_control_pace(struct rate_control *control, double count, double cpu_seconds);

/* How many periods a sample stands for, as the event rests after it. */
static inline double rate_control_weight(const struct rate_control *control)
{
	return 1 + control->rest_ratio;
}

#endif
