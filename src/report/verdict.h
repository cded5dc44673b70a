/* One answer from the breakdowns of all methods. */
#ifndef REPORT_VERDICT_H
#define REPORT_VERDICT_H

#include "method/method.h"

/* It points into the breakdowns. */
struct verdict {
	enum outcome outcome;
	const struct breakdown *breakdown; /* whose outcome that is */
	const struct cause *cause; /* NULL unless it is OUTCOME_BOUND */
	enum confidence confidence;
	doubt_set doubts;
	struct range saving; /* the share of the elapsed time that would go without the cause */
	bool saves_of_counted; /* it is of the user or sys time instead, whose share is unknown */
	const struct breakdown *second; /* another that found a cause; or NULL */
	enum answer agreement; /* of that one's category */
};

/* The first breakdown is walltime's, and there is at least one more. */
struct verdict verdict_of(const struct breakdown *breakdowns, size_t count,
			  const struct totals *totals);

/* For a kind of core that did that share of the work; NaN for all of it. */
void verdict_narrow(struct verdict *verdict, double share);

/* The time now, over that without a share of it. NaN if that is unknown. */
static inline double speedup_by(double saving)
{
	return saving < 1 ? 1 / (1 - saving) : NAN;
}

/* Whether they found the same category. */
enum answer breakdowns_agree(const struct breakdown *a, const struct breakdown *b);

#endif
