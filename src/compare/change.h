/* One figure before and after, and whether it changed by more than runs vary. */
#ifndef COMPARE_CHANGE_H
#define COMPARE_CHANGE_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"
#include "base/statistics.h"

enum side { BEFORE, AFTER };
enum significance { NOISE_UNKNOWN, WITHIN_NOISE, REAL };

enum quantity {
	QUANTITY_TIME,
	QUANTITY_WORK,
	QUANTITY_THROUGHPUT,
	QUANTITY_ELAPSED,
	QUANTITY_TOTAL,
	QUANTITY_PER_WORK,
	QUANTITY_TOPDOWN,
	QUANTITY_CEILING,
	QUANTITY_PART,
	QUANTITY_FUNCTION,
	QUANTITY_COUNT
};

/* A figure of one run, or the mean of those of perf stat -r. */
struct observation {
	double value;
	double low, high; /* where intervals are missing, what it could be; else 0 */
	double slack; /* as in struct footer */
	double error; /* its standard error; NaN for a single run */
	double runs; /* NaN if perf does not say */
	double sample; /* if it is a sum of samples, what one stands for; else 0 */
};

/* All runs of one side. Zeroed, it has none. */
struct pool {
	double runs, mean, squares; /* of deviations */
	double low, high, slack; /* means */
	double sampling; /* the mean variance of a run that comes from sampling alone */
	double least;
	bool has_unknown_runs; /* .runs is only a lower bound */
};

struct change {
	enum quantity quantity;
	const char *name, *pmu, *unit; /* the last two may be NULL */
	const char *key; /* of its event, or NULL */
	bool is_repeat; /* another row says it better, or it only helps a method: not for people */
	uint32_t number; /* in the order of appearance */
	struct pool sides[2];
	/* Where the sides ran in turn, what slowed one run of a pair slowed the other too. */
	VECTOR(double) unpaired;
	struct moments pairs;

	/* What change_judge() finds. */
	double value[2]; /* the mean for one run; NaN where a side lacks it */
	double ratio; /* 0.1 is 10% more */
	double low, high; /* its 95% range; NaN if nothing tells, as for a rise from 0 */
	enum significance significance;
};

void pool_add(struct pool *pool, struct observation observation);
/* The runs before all come first. */
void change_add_to_pair(struct change *change, enum side side, double value);
void change_judge(struct change *change);
/* As it would be judged with that many runs a side, of the same means and variances. */
struct change change_with_runs(const struct change *change, double runs);
/* 1 for a rise that is worth telling, -1 for such a fall, else 0. */
int change_direction(const struct change *change);

const char *quantity_name(enum quantity quantity);
const char *significance_name(enum significance significance);

#endif
