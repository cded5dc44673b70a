/*
 * Right of the peak the fit is the cheapest chain of ever steeper segments over the front, read
 * from right to left. A dynamic program finds it: a chain's future depends only on the point it
 * has reached and on its last steepness, and less steep is never worse, so each point keeps only
 * the arrivals that are cheaper than all flatter ones.
 */
#include "spire/roofline.h"

#include <float.h>

#define FROM_INFINITY UINT32_MAX

struct arrival {
	double steepness, cost;
	uint32_t from, by; /* the point before, and which of its arrivals */
};

/* A front point, and what is known of the points between it and the one in hand. */
struct stop {
	struct point point;
	VECTOR(struct arrival) arrivals; /* by rising steepness and falling cost */
	double clearing; /* the least steepness from here that passes below none of them */
	double gap, cross, spread; /* sums over them of gap², gap × run and run², under that line */
};

static double steepness(struct point from, struct point to)
{
	return (to.throughput - from.throughput) / (from.intensity - to.intensity);
}

static double square(double x)
{
	return x * x;
}

/*
 * Moves the stop's line up to the next point if that is higher, and says whether the line meets
 * it. Every term is positive, so no digits cancel.
 */
static bool extend(struct stop *stop, struct point next)
{
	double slope = steepness(stop->point, next), run = stop->point.intensity - next.intensity;
	double lift = fmax(slope - stop->clearing, 0), gap = fmax(stop->clearing - slope, 0) * run;

	stop->gap += lift * (2 * stop->cross + lift * stop->spread) + gap * gap;
	stop->cross += lift * stop->spread + gap * run;
	stop->spread += run * run;
	stop->clearing = fmax(stop->clearing, slope);
	return slope == stop->clearing;
}

/* The cheapest arrival that a segment of that steepness may follow. The level one always may. */
static uint32_t cheapest_before(const struct stop *stop, double slope)
{
	size_t low = 0, high = stop->arrivals.count;

	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		*(stop->arrivals.at[middle].steepness <= slope ? &low : &high) = middle;
	}
	return (uint32_t)low;
}

static int compare_arrivals(const void *a, const void *b)
{
	const struct arrival *first = a, *second = b;

	if (first->steepness != second->steepness)
		return COMPARE(first->steepness, second->steepness);
	return first->cost != second->cost ? COMPARE(first->cost, second->cost)
					   : COMPARE(first->from, second->from);
}

static void find_arrivals(struct stop *stops, uint32_t to)
{
	struct stop *stop = &stops[to];
	double level_cost = 0;
	size_t kept = 1;

	for (uint32_t from = 0; from < to; from++) {
		level_cost += square(stop->point.throughput - stops[from].point.throughput);
		if (!extend(&stops[from], stop->point))
			continue;

		uint32_t by = cheapest_before(&stops[from], stops[from].clearing);

		*APPEND(stop->arrivals) =
			(struct arrival){ stops[from].clearing,
					  stops[from].arrivals.at[by].cost + stops[from].gap, from,
					  by };
	}
	*APPEND(stop->arrivals) = (struct arrival){ 0, level_cost, FROM_INFINITY, 0 };
	SORT(stop->arrivals, compare_arrivals);
	EACH (arrival, stop->arrivals)
		if (arrival->cost < stop->arrivals.at[kept - 1].cost)
			stop->arrivals.at[kept++] = *arrival;
	stop->arrivals.count = kept;
}

/* How a chain ends: from an arrival, it climbs to the top's height and runs level from there. */
struct ending {
	double cost, steepness;
	uint32_t from, by;
};

static void try_climbs(const struct stop *stops, uint32_t count, uint32_t from, struct ending *best)
{
	const struct stop *stop = &stops[from];
	double top = stops[count - 1].point.throughput;

	EACH (arrival, stop->arrivals) {
		double slope = fmax(arrival->steepness, stop->clearing), cost = arrival->cost;

		for (uint32_t i = count - 1; --i > from && cost < best->cost;) {
			double height = stop->point.throughput +
					slope * (stop->point.intensity - stops[i].point.intensity);

			cost += square(fmin(height, top) - stops[i].point.throughput);
		}
		if (cost < best->cost)
			*best = (struct ending){ cost, slope, from,
						 (uint32_t)(arrival - stop->arrivals.at) };
	}
}

static void add_knot(struct roofline *roofline, struct point point)
{
	if (point.intensity > LAST(roofline->knots).intensity)
		*APPEND(roofline->knots) = point;
}

/* Adds the chain's knots, and returns the intensity at which the level top ends. */
static double fit_chain(struct roofline *roofline, const struct point *front, uint32_t count)
{
	struct stop *stops = xcalloc(count, sizeof(*stops));
	struct point top = front[0];

	for (uint32_t i = 0; i < count; i++) {
		stops[i].point = front[count - 1 - i];
		find_arrivals(stops, i);
	}

	const struct stop *last = &stops[count - 1];
	struct ending best = { LAST(last->arrivals).cost, 0, count - 1,
			       (uint32_t)last->arrivals.count - 1 };

	for (uint32_t from = count - 1; from-- > 0;)
		try_climbs(stops, count, from, &best);

	struct point start = stops[best.from].point;

	if (best.from != count - 1 && best.steepness > steepness(start, top))
		top.intensity =
			start.intensity - (top.throughput - start.throughput) / best.steepness;
	add_knot(roofline, top);
	for (uint32_t at = best.from, by = best.by; at != FROM_INFINITY;) {
		const struct arrival *arrival = &stops[at].arrivals.at[by];

		add_knot(roofline, stops[at].point);
		at = arrival->from;
		by = arrival->by;
	}
	for (uint32_t i = 0; i < count; i++)
		free(stops[i].arrivals.at);
	free(stops);
	return top.intensity;
}

void roofline_fit(struct roofline *roofline, const struct envelope *envelope)
{
	size_t front = envelope->front.count;

	roofline->knots.count = 0;
	*APPEND(roofline->knots) = (struct point){ 0, 0 };
	EACH (point, envelope->hull)
		add_knot(roofline, *point);

	struct point summit = LAST(roofline->knots);

	/* A sample with no events at all beats every front point that is no higher. */
	while (front && envelope->has_unbounded &&
	       envelope->front.at[front - 1].throughput <= envelope->unbounded)
		front--;
	if (front)
		roofline->peak = (summit.intensity +
				  fit_chain(roofline, envelope->front.at, (uint32_t)front)) /
				 2;
	else
		roofline->peak = envelope->unbounded > summit.throughput ? INFINITY : DBL_MAX;
	roofline->unbounded =
		envelope->has_unbounded ? envelope->unbounded : LAST(roofline->knots).throughput;
}

void roofline_free(struct roofline *roofline)
{
	free(roofline->knots.at);
	*roofline = (struct roofline){ 0 };
}
