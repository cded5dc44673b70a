/* What changed between two sets of runs, and whether by more than their noise. */
#ifndef ANALYSIS_COMPARISON_H
#define ANALYSIS_COMPARISON_H

#include "analysis/report.h"
#include "base/statistics.h"

enum quantity {
	QUANTITY_TIME,
	QUANTITY_WORK,
	QUANTITY_THROUGHPUT,
	QUANTITY_ELAPSED,
	QUANTITY_PER_WORK,
	QUANTITY_TOTAL,
	QUANTITY_TOPDOWN,
	QUANTITY_CEILING,
	QUANTITY_PART
};
enum significance { NOISE_UNKNOWN, WITHIN_NOISE, REAL };
enum side { BEFORE, AFTER };

struct change {
	enum quantity quantity;
	const char *name, *pmu;
	double value[2]; /* the mean for one run; NaN where a side lacks it */
	double ratio; /* 0.1 is 10% more */
	enum significance significance;

	uint32_t number; /* in the order of appearance */
	struct moments files[2];
	double own_error[2]; /* that a side's one file tells */
};

struct gate {
	const char *event; /* NULL for Time */
	double limit; /* a ratio, as above; NaN for no gate */
	double ratio;
	bool tripped;
};

/* Its strings are the reports', which must outlive it, or its own. */
struct comparison {
	const struct report *sides[2];
	size_t runs[2];
	VECTOR(struct change) changes; /* by quantity; parts by the size of their change */
	struct names index;
	enum scope by; /* what its parts are */
	const char *summary;
	struct gate gate;
	struct warnings warnings;
	struct arena arena;
};

/* Fails only if the gate's count is missing. Free the comparison either way. */
int compare_reports(struct comparison *comparison, const struct report *before,
		    const struct report *after, struct gate gate, struct error *error);
void comparison_free(struct comparison *comparison);
const char *quantity_name(enum quantity quantity);
const char *significance_name(enum significance significance);

#endif
