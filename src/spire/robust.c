#include "spire/robust.h"

#include "base/statistics.h"

/* The share of samples that may run faster than the roofline. */
#define SHARE_ABOVE 0.1

#define WEIGHT_OF_MANY 0.25

enum { SEARCH_STEPS = 18, LEAST_POINTS = 20 };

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

/* The loss whose least is at the quantile. */
static double pinball(double excess)
{
	return excess * (SHARE_ABOVE - (excess < 0));
}

static double loss(const struct problem *problem, double cost)
{
	double base = best_base(problem, cost), sum = 0;

	for (size_t i = 0; i < problem->count; i++)
		sum += pinball(problem->slowness[i] - cost * problem->rate[i] - base);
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

static struct cost_line fit_line(const struct problem *problem, double most_cost)
{
	double rates = 0, slownesses = 0;

	for (size_t i = 0; i < problem->count; i++) {
		rates += problem->rate[i];
		slownesses += problem->slowness[i];
	}

	/* At the highest cost, the events alone would take all the Time there was. */
	double cost = rates > 0 ? best_cost(problem, fmin(slownesses / rates, most_cost)) : 0;

	return (struct cost_line){ best_base(problem, cost), cost };
}

static double robust_loss(const struct problem *problem, struct robust robust)
{
	double sum = 0;

	for (size_t i = 0; i < problem->count; i++)
		sum += pinball(problem->slowness[i] - 1 / robust_ceiling(robust, problem->rate[i]));
	return sum;
}

static void swap(double *values, size_t a, size_t b)
{
	double kept = values[a];

	values[a] = values[b];
	values[b] = kept;
}

/* Fits the samples on which the events weigh, by the one line, apart from the rest. */
static struct robust try_two_lines(const struct problem *problem, struct robust one,
				   double most_cost)
{
	struct problem few = *problem;

	few.count = 0;
	for (size_t i = 0; i < problem->count; i++) {
		if (robust_weight(one, problem->rate[i]) < WEIGHT_OF_MANY) {
			swap(problem->rate, i, few.count);
			swap(problem->slowness, i, few.count++);
		}
	}

	struct problem many = { problem->rate + few.count, problem->slowness + few.count,
				problem->scratch, problem->count - few.count, 0 };

	if (few.count < LEAST_POINTS || many.count < LEAST_POINTS)
		return one;

	struct robust two = { fit_line(&few, most_cost), fit_line(&many, most_cost) };

	return two.many.base < two.few.base && robust_loss(problem, two) < robust_loss(problem, one)
		       ? two
		       : one;
}

struct robust robust_fit(const struct points *points, double most_cost)
{
	double *numbers = xcalloc(3 * points->count, sizeof(*numbers));
	struct problem problem = { numbers, numbers + points->count, numbers + 2 * points->count, 0,
				   0 };
	struct robust robust = { { NAN, 0 }, { NAN, 0 } };

	EACH (point, *points) {
		if (point->intensity > 0 && point->throughput > 0 && isfinite(point->throughput)) {
			problem.rate[problem.count] = 1 / point->intensity;
			problem.slowness[problem.count++] = 1 / point->throughput;
		}
	}
	if (problem.count) {
		/* Keeps the ceiling finite as the events go to zero: twice the best speeds seen. */
		problem.least_base = best_base(&problem, 0) / 2;
		robust.few = robust.many = fit_line(&problem, most_cost);
		robust = try_two_lines(&problem, robust, most_cost);
	}
	free(numbers);
	return robust;
}
