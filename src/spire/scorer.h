/* A metric's roofline as a table, for holding millions of samples against it. */
#ifndef SPIRE_SCORER_H
#define SPIRE_SCORER_H

#include <float.h>

#include "profile/sums.h"
#include "spire/model.h"

/* Over a piece, the roofline is straight and all else that a score tells is the same. */
struct piece {
	double end; /* the highest intensity in it */
	struct point start; /* of the line */
	double rise, run;
	double left, outside; /* 0 or 1 */
};

/* Intensities fall into ranges by their first bits, eight to each doubling. */
enum { SCORER_RANGES = 256, SCORER_RANGE_SHIFT = 49 };

/* Zeroed, it has no table. */
struct scorer {
	struct piece *pieces; /* the last one ends at infinity */
	int64_t first_range;
	uint8_t skips[SCORER_RANGES]; /* how many pieces surely end before each range */
};

/* The metric is fitted. */
void scorer_init(struct scorer *scorer, const struct metric *metric);
void scorer_free(struct scorer *scorer);

/* The same for a single sample, with no table. */
struct scores score_sample(const struct metric *metric, double time, double intensity);

static inline int64_t scorer_range(double intensity)
{
	int64_t bits;

	memcpy(&bits, &intensity, sizeof(bits));
	return bits >> SCORER_RANGE_SHIFT;
}

/* The number of that intensity's piece or, seldom, of one before it. No branch depends on it. */
static inline size_t scorer_guess(const struct scorer *scorer, double intensity)
{
	int64_t range = MAX(scorer_range(intensity) - scorer->first_range, 0);
	size_t number = scorer->skips[MIN(range, SCORER_RANGES - 1)];

	number += scorer->pieces[number].end < intensity;
	return number + (scorer->pieces[number].end < intensity);
}

static inline struct scores scorer_from(const struct scorer *scorer, size_t guess, double time,
					double intensity)
{
	const struct piece *piece = &scorer->pieces[guess];

	while (piece->end < intensity)
		piece++;

	double along = (MIN(intensity, DBL_MAX) - piece->start.intensity) / piece->run;

	return (struct scores){ time, time * (piece->start.throughput + piece->rise * along),
				time * piece->left, time * piece->outside };
}

static inline struct scores scorer_at(const struct scorer *scorer, double time, double intensity)
{
	return scorer_from(scorer, scorer_guess(scorer, intensity), time, intensity);
}

#endif
