/*
 * All that a roofline depends on: the upper hull left of the peak, and the Pareto front right of
 * it. It depends only on the set of points that were added, not on their order, which is what
 * lets training stream and models merge exactly. A zeroed envelope is empty.
 */
#ifndef SPIRE_ENVELOPE_H
#define SPIRE_ENVELOPE_H

#include <string.h>

#include "base/memory.h"
#include "spire/sample.h"

struct points {
	struct point *at;
	size_t count, room;
};

struct envelope {
	/* Both have finite, rising intensities. The hull starts at the origin, which is left
	 * out. */
	struct points hull, front;
	bool has_unbounded; /* some point had infinite intensity */
	double unbounded; /* the highest throughput among those */
	/*
	 * For a range of intensities, a throughput below which no point matters. Most samples
	 * are turned away by this one comparison.
	 */
	struct floor {
		uint16_t range;
		float throughput;
	} * floors;
};

void envelope_insert(struct envelope *envelope, struct point point);
/* The same for many, of which few will matter. */
void envelope_add(struct envelope *envelope, const struct point *points, size_t count);
void envelope_merge(struct envelope *into, const struct envelope *from);
void envelope_free(struct envelope *envelope);

/* How many of the points lie left of that intensity. */
static inline size_t points_before(const struct points *points, double intensity)
{
	size_t first = 0, count = points->count;

	if (!count)
		return 0;
	/* No branch depends on the data, which the predictor could not guess. */
	for (; count > 1; count -= count / 2)
		first += points->at[first + count / 2 - 1].intensity < intensity ? count / 2 : 0;
	return first + (points->at[first].intensity < intensity);
}

/* The height at that intensity of the straight line through two points. */
static inline double height_between(struct point left, struct point right, double intensity)
{
	return left.throughput +
	       (right.throughput - left.throughput) *
		       ((intensity - left.intensity) / (right.intensity - left.intensity));
}

#endif
