/* A stretch of a live recording in a few figures and a cause. It owns nothing. */
#ifndef REPORT_READING_H
#define REPORT_READING_H

#include "report/workload.h"

enum rate {
	RATE_CPUS,
	RATE_RUNNING,
	RATE_WAITING,
	RATE_BLOCKED,
	RATE_STOPPED,
	RATE_UNOBSERVED,
	RATE_IPC,
	RATE_MPKI, /* of the last-level cache */
	RATE_FAULTS,
	RATE_SWITCHES,
	RATE_COUNT
};

/* Coarser than a verdict, whose event may vary within a category. Zeroed, it is none. */
struct brief_cause {
	const char *state; /* "blocked on disk"; or NULL, and one of the next two tells it */
	const char *events;
	enum category category;
	bool is_doubtful;
};

struct reading {
	double start, end, seconds;
	double rates[RATE_COUNT]; /* NaN if unknown */
	struct brief_cause cause;
};

/* The sums of some intervals, for each PMU. Zeroed, it is empty. */
struct stretch {
	struct sums pmus[MAX_PMUS];
	double start, end, seconds;
	bool has_begun;
};

void stretch_add_latest(struct stretch *stretch, const struct profile *profile);
void stretch_free(struct stretch *stretch);
/* Empties the stretch. The reading's strings last as long as the recording. */
int stretch_read(struct stretch *stretch, struct analysis *analysis, struct reading *reading,
		 struct error *error);
bool brief_cause_same(const struct brief_cause *a, const struct brief_cause *b);

#endif
