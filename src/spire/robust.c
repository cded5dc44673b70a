#include "spire/robust.h"

#include "base/statistics.h"

/* The share of samples that may run faster than the roofline. */
#define SHARE_ABOVE 0.1

enum { SEARCH_STEPS = 18 };

struct problem {
	double *rate, *slowness, *scratch; /* events and Time per unit of Work */
	size_t count;
	double least_base;
};

static double best_base(const struct problem *problem, double cost)
{
	for (size_t i = 0; i < problem->count; i++)
		problem->scratch[i] = problem->slowness[i] - cost * problem->rate[i];
	return fmax(quantile(problem->scratch, problem->count, SHARE_ABOVE), problem->least_base);
}

static double loss(const struct problem *problem, double cost)
{
	double base = best_base(problem, cost), sum = 0;

	for (size_t i = 0; i < problem->count; i++) {
		double excess = problem->slowness[i] - cost * problem->rate[i] - base;

		sum += excess * (SHARE_ABOVE - (excess < 0));
	}
	return sum;
}

/* The loss is convex in the cost, so a golden-section search finds its least. */
static double best_cost(const struct problem *problem, double high)
{
	const double golden = 0.6180339887498949;
	double low = 0, left = high - golden * high, right = golden * high;
	double left_loss = loss(problem, left), right_loss = loss(problem, right);

	for (int step = 0; step < SEARCH_STEPS; step++) {
		if (left_loss <= right_loss) {
			high = right;
			right = left;
			right_loss = left_loss;
			left = high - golden * (high - low);
			left_loss = loss(problem, left);
		} else {
			low = left;
			left = right;
			left_loss = right_loss;
			right = low + golden * (high - low);
			right_loss = loss(problem, right);
		}
	}
	/* Where all costs do equally well, as with one sample, nothing shows that there is one. */
	return left_loss < loss(problem, 0) * (1 - 1e-6) ? left : 0;
}

struct robust robust_fit(const struct points *points, double most_cost)
{
	double *numbers = xcalloc(3 * points->count, sizeof(*numbers));
	struct problem problem = { numbers, numbers + points->count, numbers + 2 * points->count, 0,
				   0 };
	struct robust robust = { NAN, 0, NAN };
	double rates = 0, slownesses = 0;

	EACH (point, *points) {
		if (point->intensity > 0 && point->throughput > 0 && isfinite(point->throughput)) {
			rates += problem.rate[problem.count] = 1 / point->intensity;
			slownesses += problem.slowness[problem.count++] = 1 / point->throughput;
		}
	}
	if (problem.count) {
		robust.top = 1 / best_base(&problem, 0);
		/* Keeps the ceiling finite as the events go to zero: twice the best speeds seen. */
		problem.least_base = 0.5 / robust.top;
		/* At the highest cost, the events alone would take all the Time there was. */
		robust.cost =
			rates > 0 ? best_cost(&problem, fmin(slownesses / rates, most_cost)) : 0;
		robust.base = best_base(&problem, robust.cost);
	}
	free(numbers);
	return robust;
}
