/* One answer from the breakdowns of all methods. */
#ifndef REPORT_VERDICT_H
#define REPORT_VERDICT_H

#include "method/method.h"

/* The first breakdown is walltime's, and there is at least one more. */
struct verdict verdict_of(const struct breakdown *breakdowns, size_t count,
			  const struct totals *totals);

/* For a kind of core that did that share of the work; NaN for all of it. */
void verdict_narrow(struct verdict *verdict, double share);
/* Where counters have found a cause, an explanation may only place that. */
bool verdict_admits(const struct verdict *verdict, const struct explanation *explanation);

#endif
