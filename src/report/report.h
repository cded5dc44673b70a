/*
 * The report: the workloads of some recordings, explained. It owns all that it points to, but for
 * the options and a model that was given.
 */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "report/workload.h"

/* A recording, and an analysis of each command in it. */
struct report_input {
	struct recording recording;
	VECTOR(struct analysis *) analyses;
};

struct report {
	const struct analysis_options *options;
	VECTOR(struct workload) workloads;
	VECTOR(struct report_input *) inputs;
	bool ran_in_turn; /* each input is a run, which alternated with another report's */
	bool was_interrupted; /* before all those runs were made */
	struct arena arena;
};

/* Reads a recording and adds its workloads. */
int report_add_file(struct report *report, const char *path, struct error *error);
int report_add_source(struct report *report, const char *name, const struct producer *producer,
		      struct error *error);
/* For a caller that feeds the batches itself. The report owns the result. */
struct analysis *report_new_analysis(struct report *report, const char *name);
/* Adds the workloads of an analysis that has taken its batches, and that must outlive the
 * report. */
int report_add_analysis(struct report *report, struct analysis *analysis, struct error *error);
/* Adds only what the latest slices of a live analysis show. */
int report_add_latest(struct report *report, struct analysis *analysis, struct error *error);
/* After it has been rendered: whether all its intervals could be read back. */
int report_check(const struct report *report, struct error *error);
/* Drops all inputs but the first so many, with their workloads. */
void report_truncate(struct report *report, size_t inputs);
void report_free(struct report *report);

#endif
