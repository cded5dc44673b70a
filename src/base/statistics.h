/* Quantiles, moments, Student's t, and random numbers that are the same in every run. */
#ifndef BASE_STATISTICS_H
#define BASE_STATISTICS_H

#include <stddef.h>
#include <stdint.h>

/* The value that this share of the others lie below. It reorders them; count is not 0. */
double quantile(double *values, size_t count, double share);
/* The same in two steps. Ranks start at 0. */
size_t quantile_rank(size_t count, double share);
double value_of_rank(double *values, size_t count, size_t wanted);

/* Running moments of pairs. Zeroed, it has seen none. */
struct moments {
	double count, x, y; /* the means */
	double xx, xy, yy; /* sums of products of deviations */
};

static inline void moments_add(struct moments *moments, double x, double y)
{
	double dx = x - moments->x, dy = y - moments->y;

	moments->count++;
	moments->x += dx / moments->count;
	moments->y += dy / moments->count;
	moments->xx += dx * (x - moments->x);
	moments->xy += dx * (y - moments->y);
	moments->yy += dy * (y - moments->y);
}

/* Of the pairs in which neither is NaN. Quicker than adding them one by one. */
struct moments moments_of(const double *xs, const double *ys, size_t count);
/* 0 if either does not vary. */
double moments_correlation(const struct moments *moments);

/* The factor on a standard error that gives a two-sided 95% interval. */
double student_95(double degrees_of_freedom);

/* SplitMix64. */
static inline uint64_t random_next(uint64_t *state)
{
	uint64_t z = *state += 0x9e3779b97f4a7c15ULL;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9ULL;
	z = (z ^ z >> 27) * 0x94d049bb133111ebULL;
	return z ^ z >> 31;
}

#endif
