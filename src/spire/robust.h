/*
 * The robust roofline. A unit of Work takes at least base + cost × (events per unit of Work) in
 * nine samples of ten, so throughput stays under 1 / (base + cost / intensity). One wrong sample
 * cannot lift it, and it goes on sensibly where training ends.
 */
#ifndef SPIRE_ROBUST_H
#define SPIRE_ROBUST_H

#include "spire/envelope.h"

struct robust {
	double base; /* Time per unit of Work with no events; NaN if there was nothing to fit */
	double cost; /* Time per event; never negative */
	double top; /* the throughput that a tenth of all samples exceed, whatever their intensity
		     */
};

/* A quantile regression. most_cost keeps a rare event from being blamed for what merely goes with
 * it. */
struct robust robust_fit(const struct points *points, double most_cost);

static inline double robust_ceiling(struct robust robust, double events_per_work)
{
	return 1 / (robust.base + robust.cost * events_per_work);
}

#endif
