#include "base/statistics.h"

#include <math.h>
#include <stdbool.h>

/* Moves the values below the pivot, or not above it, to the front, without a branch on them. */
static size_t partition(double *values, size_t count, double pivot, bool with_equal)
{
	size_t front = 0;

	for (size_t i = 0; i < count; i++) {
		double value = values[i];

		values[i] = values[front];
		values[front] = value;
		front += with_equal ? !(value > pivot) : value < pivot;
	}
	return front;
}

size_t quantile_rank(size_t count, double share)
{
	return (size_t)fmin(share * (double)count, (double)count - 1);
}

double quantile(double *values, size_t count, double share)
{
	return value_of_rank(values, count, quantile_rank(count, share));
}

double value_of_rank(double *values, size_t count, size_t wanted)
{
	uint64_t seed = 0;

	for (;;) {
		double pivot = values[(random_next(&seed) >> 32) * count >> 32];
		size_t below = partition(values, count, pivot, false);

		if (wanted < below) {
			count = below;
			continue;
		}
		if (!below && wanted < (below = partition(values, count, pivot, true)))
			return pivot;
		values += below;
		count -= below;
		wanted -= below;
	}
}

struct moments moments_of(const double *xs, const double *ys, size_t count)
{
	struct moments moments = { 0 };
	size_t first = 0;

	while (first < count && isunordered(xs[first], ys[first]))
		first++;
	/* From the first pair, so that what does not vary has no rounding error either. */
	for (size_t i = first; i < count; i++) {
		double dx = xs[i] - xs[first], dy = ys[i] - ys[first];

		if (!isunordered(dx, dy))
			moments = (struct moments){ .count = moments.count + 1,
						    .x = moments.x + dx,
						    .y = moments.y + dy,
						    .xx = moments.xx + dx * dx,
						    .xy = moments.xy + dx * dy,
						    .yy = moments.yy + dy * dy };
	}
	if (!(moments.count > 0))
		return moments;

	double x = moments.x / moments.count, y = moments.y / moments.count;

	return (struct moments){ .count = moments.count,
				 .x = xs[first] + x,
				 .y = ys[first] + y,
				 .xx = moments.xx - x * moments.x,
				 .xy = moments.xy - x * moments.y,
				 .yy = moments.yy - y * moments.y };
}

double moments_correlation(const struct moments *moments)
{
	return moments->xx > 0 && moments->yy > 0 ? moments->xy / sqrt(moments->xx * moments->yy)
						  : 0;
}

double student_95(double degrees_of_freedom)
{
	static const double few[] = { 12.706, 4.303, 3.182, 2.776 };
	double n = floor(fmax(degrees_of_freedom, 1));

	/* The start of the Cornish-Fisher series, which is within 0.01 from five degrees on. */
	return n <= 4 ? few[(int)n - 1] : 1.960 + (2.372 + (2.823 + 2.556 / n) / n) / n;
}
