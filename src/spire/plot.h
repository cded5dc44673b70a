/* The points of one metric's samples in a batch. */
#ifndef SPIRE_PLOT_H
#define SPIRE_PLOT_H

#include "spire/sample.h"

struct plot {
	double intensity[BATCH_ROWS], throughput[BATCH_ROWS]; /* by row */
	struct point least, most; /* of each by itself */
	const struct event_samples *last; /* most metrics share Time and Work with the last */
};

typedef void plot_fn(void *context, const struct event_samples *samples, const struct plot *plot);

/* Plots each metric's samples. */
void plot_each(const struct paired *paired, plot_fn *take, void *context);

static inline struct point plot_point(const struct plot *plot, size_t row)
{
	return (struct point){ plot->intensity[row], plot->throughput[row] };
}

#endif
