#include "compare/change.h"

#include <math.h>

#include "base/statistics.h"

/* Without repeats, a smaller change is not taken for one. */
#define LEAST_UNTESTED_CHANGE 0.02

/*
 * The CSV of perf stat -r does not say how many runs it is of. The fewest give the widest range, so
 * what that range decides holds for any number.
 */
enum { FEWEST_REPEATS = 2 };
/* With fewer, pairing costs more in degrees of freedom than it gains. */
#define LEAST_PAIRS 5

void pool_add(struct pool *pool, struct observation seen)
{
	double runs = seen.runs >= 1 ? seen.runs : isnan(seen.error) ? 1 : FEWEST_REPEATS;

	pool->least = pool->runs > 0 ? fmin(pool->least, seen.value) : seen.value;
	pool->has_unknown_runs |= !(seen.runs >= 1) && !isnan(seen.error);

	double share = runs / (pool->runs += runs), step = seen.value - pool->mean;

	pool->mean += share * step;
	pool->squares += runs * step * (seen.value - pool->mean);
	if (seen.error > 0)
		pool->squares += seen.error * seen.error * runs * (runs - 1);
	pool->low += share * ((seen.high > 0 ? seen.low : seen.value) - pool->low);
	pool->high += share * ((seen.high > 0 ? seen.high : seen.value) - pool->high);
	pool->slack += share * (seen.slack - pool->slack);
	pool->sampling += share * (seen.sample * fmax(seen.value, seen.sample) - pool->sampling);
}

void change_add_to_pair(struct change *change, enum side side, double value)
{
	size_t pair = (size_t)change->pairs.count;

	if (side == BEFORE)
		*APPEND(change->unpaired) = value;
	else if (pair < change->unpaired.count)
		moments_add(&change->pairs, change->unpaired.at[pair], value);
}

static bool is_paired(const struct change *change)
{
	return change->pairs.count >= LEAST_PAIRS &&
	       change->pairs.count == change->sides[BEFORE].runs &&
	       change->pairs.count == change->sides[AFTER].runs;
}

static double covariance_of(const struct change *change)
{
	return is_paired(change) ? change->pairs.xy / (change->pairs.count - 1) : 0;
}

/* Of one run. A side with a single run is taken to vary as the other does. */
static double variance_of(const struct change *change, enum side side)
{
	const struct pool *own = &change->sides[side], *other = &change->sides[!side];

	if (own->runs > 1)
		return fmax(own->squares / (own->runs - 1), is_paired(change) ? 0 : own->sampling);
	if (other->runs <= 1)
		return NAN;
	return fmax(other->squares / (other->runs - 1) *
			    (other->mean > 0 ? pow(own->mean / other->mean, 2) : 1),
		    own->sampling);
}

/* By Welch and Satterthwaite. */
static double degrees_of_freedom(const struct change *change, const double errors[2])
{
	double before = change->sides[BEFORE].runs - 1, after = change->sides[AFTER].runs - 1;

	if (is_paired(change))
		return before;
	if (before < 1 || after < 1)
		return before + after;
	return pow(errors[BEFORE] + errors[AFTER], 2) /
	       (pow(errors[BEFORE], 2) / before + pow(errors[AFTER], 2) / after);
}

/* Fieller's interval for after / before, which leaves out 1 just where Welch's test finds a
 * change. */
static void find_range(const struct change *change, double *low, double *high)
{
	double errors[] = { variance_of(change, BEFORE) / change->sides[BEFORE].runs,
			    variance_of(change, AFTER) / change->sides[AFTER].runs };
	double t = student_95(degrees_of_freedom(change, errors)), before = change->value[BEFORE],
	       after = change->value[AFTER];
	double a = before * before - t * t * errors[BEFORE],
	       b = before * after - t * t * covariance_of(change) / change->sides[BEFORE].runs,
	       c = after * after - t * t * errors[AFTER];
	double root = sqrt(fmax(b * b - a * c, 0));

	*low = c > 0 && b + root > 0 ? c / (b + root) : 0;
	*high = a > 0 ? (b + root) / a : INFINITY;
	if (errors[BEFORE] + errors[AFTER] == 0)
		*low = *high = after == before ? 1 : after / before;
}

static double quotient(double a, double b)
{
	return a == b ? 1 : a / b;
}

/* Whether chance in which samples were taken could be all of it. */
static bool is_within_sampling(const struct pool *before, const struct pool *after)
{
	return fabs(after->mean - before->mean) <
	       student_95(INFINITY) *
		       sqrt(before->sampling / before->runs + after->sampling / after->runs);
}

/* A cost that every run of one side has, and no run of the other, has no ratio to be tested. */
static void judge_against_zero(struct change *change, bool noise_is_known)
{
	const struct pool *before = &change->sides[BEFORE], *after = &change->sides[AFTER],
			  *more = after->mean > 0 ? after : before;
	double error = sqrt(variance_of(change, more == after ? AFTER : BEFORE) / more->runs);

	if (is_within_sampling(before, after))
		change->significance = WITHIN_NOISE;
	else if (noise_is_known || more->sampling > 0)
		change->significance =
			more->least > 0 || more->mean > student_95(more->runs - 1) * error
				? REAL
				: WITHIN_NOISE;
}

void change_judge(struct change *change)
{
	const struct pool *before = &change->sides[BEFORE], *after = &change->sides[AFTER];

	for (int side = BEFORE; side <= AFTER; side++)
		change->value[side] = change->sides[side].runs > 0 ? change->sides[side].mean : NAN;
	change->ratio = quotient(change->value[AFTER], change->value[BEFORE]) - 1;
	change->low = change->high = NAN;
	change->significance = NOISE_UNKNOWN;
	if (isnan(change->ratio))
		return;

	bool noise_is_known = before->runs > 1 || after->runs > 1;
	double low = 1 + change->ratio, high = low;
	/* What is missing may only count against the side after. */
	double gaps = quotient(after->high, after->mean) * quotient(before->mean, before->low);

	if ((before->mean == 0) != (after->mean == 0)) {
		judge_against_zero(change, noise_is_known);
		return;
	}
	if (!noise_is_known && is_within_sampling(before, after))
		change->significance = WITHIN_NOISE;
	if (noise_is_known)
		find_range(change, &low, &high);
	else if (gaps + before->slack + after->slack < 1 + 1e-6)
		return;
	change->low = low * (1 - before->slack) / (1 + after->slack) - 1;
	change->high = high * gaps * (1 + before->slack) / (1 - after->slack) - 1;
	if (noise_is_known)
		change->significance = change->low > 0 || change->high < 0 ? REAL : WITHIN_NOISE;
}

struct change change_with_runs(const struct change *change, double runs)
{
	struct change more = *change;

	for (enum side side = BEFORE; side <= AFTER; side++) {
		more.sides[side].squares = variance_of(change, side) * (runs - 1);
		more.sides[side].runs = runs;
	}
	more.pairs.xy = covariance_of(change) * (runs - 1);
	more.pairs.count = is_paired(change) ? runs : 0;
	change_judge(&more);
	return more;
}

int change_direction(const struct change *change)
{
	bool is_clear =
		change->significance == REAL || (change->significance == NOISE_UNKNOWN &&
						 fabs(change->ratio) >= LEAST_UNTESTED_CHANGE);

	return is_clear ? COMPARE(change->ratio, 0) : 0;
}

const char *quantity_name(enum quantity quantity)
{
	static const char *const names[] = { "time",  "work",		"throughput", "elapsed",
					     "total", "per 1,000 work", "top-down",   "ceiling",
					     "part",  "function" };

	return names[quantity];
}

const char *significance_name(enum significance significance)
{
	static const char *const names[] = { "noise unknown", "within noise", "real" };

	return names[significance];
}
