#include "spire/plot.h"

/* Of every row, and in this form, so that a compiler divides several at a time. */
static void divide_all(double *restrict quotients, const double *dividends, const double *divisors)
{
	for (size_t row = 0; row < BATCH_ROWS; row++)
		quotients[row] = dividends[row] / fabs(divisors[row]);
}

/* Returns false if a quotient is not positive and finite, where the special cases are. */
static bool find_range(const double *values, double *least, double *most)
{
	enum { LANES = 4 };
	double low[LANES], high[LANES], sum[LANES];

	for (size_t lane = 0; lane < LANES; lane++)
		low[lane] = high[lane] = sum[lane] = values[lane];
	for (size_t row = LANES; row < BATCH_ROWS; row += LANES) {
#pragma GCC unroll 4
		for (size_t lane = 0; lane < LANES; lane++) {
			low[lane] = MIN(low[lane], values[row + lane]);
			high[lane] = MAX(high[lane], values[row + lane]);
			sum[lane] += values[row + lane];
		}
	}
	*least = MIN(MIN(low[0], low[1]), MIN(low[2], low[3]));
	*most = MAX(MAX(high[0], high[1]), MAX(high[2], high[3]));
	return *least > 0 && isfinite(sum[0] + sum[1] + sum[2] + sum[3]);
}

static inline void fill(double *values, const struct event_samples *samples, const double *divisors,
			double (*quotient)(double work, double divisor), double *least,
			double *most)
{
	if (samples->rows == rows_between(0, BATCH_ROWS)) {
		divide_all(values, samples->work, divisors);
		if (find_range(values, least, most))
			return;
	}
	*least = INFINITY;
	*most = -INFINITY;
	EACH_ROW (row, samples->rows) {
		values[row] = quotient(samples->work[row], divisors[row]);
		*least = MIN(*least, values[row]);
		*most = MAX(*most, values[row]);
	}
}

static void plot_fill(struct plot *plot, const struct event_samples *samples)
{
	const struct event_samples *last = plot->last;

	if (!last || samples->time != last->time || samples->work != last->work ||
	    samples->rows != last->rows)
		fill(plot->throughput, samples, samples->time, throughput_of_counts,
		     &plot->least.throughput, &plot->most.throughput);
	plot->last = samples;
	fill(plot->intensity, samples, samples->metric, intensity_of, &plot->least.intensity,
	     &plot->most.intensity);
}

void plot_each(const struct paired *paired, plot_fn *take, void *context)
{
	struct plot plot = { 0 };

	EACH (samples, paired->samples) {
		if (!samples->rows)
			continue;
		plot_fill(&plot, samples);
		take(context, samples, &plot);
	}
}
