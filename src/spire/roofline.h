/* The published roofline: a piecewise-linear upper bound on throughput, fitted to an envelope. */
#ifndef SPIRE_ROOFLINE_H
#define SPIRE_ROOFLINE_H

#include "spire/envelope.h"

/* The fit takes memory in the square of a front's size. Real fronts have under 100 points. */
enum { MAX_FRONT_POINTS = 2000 };

struct roofline {
	struct points knots; /* from the origin; level beyond the last */
	double unbounded; /* its height at infinite intensity */
	double peak; /* more events would help above this intensity, and fewer below it */
};

/* Replaces what the roofline held; a zeroed one holds nothing. */
void roofline_fit(struct roofline *roofline, const struct envelope *envelope);
void roofline_free(struct roofline *roofline);

static inline double roofline_at(const struct roofline *roofline, double intensity)
{
	size_t next = points_before(&roofline->knots, intensity);

	if (next == roofline->knots.count)
		return isinf(intensity) ? roofline->unbounded : LAST(roofline->knots).throughput;
	return next ? height_between(roofline->knots.at[next - 1], roofline->knots.at[next],
				     intensity)
		    : 0;
}

#endif
