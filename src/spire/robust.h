/*
 * The robust roofline. In nine samples of ten, a unit of Work takes at least base + cost × (events
 * for each unit of Work). One wrong sample cannot lift it, and it goes on sensibly where training
 * ends. A core hides a few events behind other work and not many, so there may be a second,
 * steeper line for those.
 */
#ifndef SPIRE_ROBUST_H
#define SPIRE_ROBUST_H

#include "spire/envelope.h"

struct cost_line {
	double base; /* Time for a unit of Work with no events; NaN if there was nothing to fit */
	double cost; /* Time for each event; never negative */
};

/* The higher of the two lines holds. They may be the same. */
struct robust {
	struct cost_line few, many;
};

/* Quantile regressions. most_cost keeps a rare event from being blamed for what merely goes with
 * it. */
struct robust robust_fit(const struct points *points, double most_cost);

static inline double robust_ceiling(struct robust robust, double events_per_work)
{
	return 1 / fmax(robust.few.base + robust.few.cost * events_per_work,
			robust.many.base + robust.many.cost * events_per_work);
}

/* The share of the ceiling's Time that the events account for. */
static inline double robust_weight(struct robust robust, double events_per_work)
{
	return 1 - robust_ceiling(robust, events_per_work) / robust_ceiling(robust, 0);
}

#endif
