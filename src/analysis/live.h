/* Reports on a recording while it is being made, in memory that does not grow with its length. */
#ifndef ANALYSIS_LIVE_H
#define ANALYSIS_LIVE_H

#include "analysis/report.h"

struct live {
	struct study *study;
	bool whole_run; /* each report is of all so far, a few times a second; else of each interval
			 */
	int (*show)(void *context, const struct report *report, struct error *error);
	void *context;
	uint64_t intervals;
	double next_time;
};

/* A sink's take(), with this as its context. The study's options must say that it is live. */
int live_take(void *context, const struct slice *slice, struct error *error);

#endif
