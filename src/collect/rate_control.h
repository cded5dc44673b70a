/* Keeps a sampling event at a rate that the program can bear, and that still finds its code. */
#ifndef COLLECT_RATE_CONTROL_H
#define COLLECT_RATE_CONTROL_H

#include "collect/ring.h"

/* Zero it and set the first three. It borrows the ring. */
struct rate_control {
	struct ring *ring;
	double costly_rate; /* the switches or faults a second at which it takes 1% of the time */
	double boosted_after; /* a sample's CPU seconds, if the ring has a faster event too; or 0 */

	double rate; /* the recent switches or faults a second */
	double count, counted_at; /* their number so far, and when that was */
	double cpu_seconds; /* so far */
	double ran; /* the recent CPU seconds */
	double sampled; /* those of them that samples stand for; the owner adds to it */
	bool is_boosted, is_resting;
	double rest_ratio; /* the rest after this stretch of sampling, as a multiple of it */
	double since, length; /* when the stretch or the rest began, and its least length */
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
