/* What is gathered from the batches of one command, for the methods to work on. */
#ifndef REPORT_ANALYSIS_H
#define REPORT_ANALYSIS_H

#include "report/options.h"

struct analysis {
	const struct analysis_options *options;
	struct recording *recording; /* shared by the analyses of its commands */
	const char *command; /* or NULL */
	const char *shown_command; /* the same, or without its arguments */
	bool started; /* the next two are set up */
	struct profile profile;
	struct estimator estimator;
	struct formulas formulas[MAX_PMUS];
};

struct analysis *analysis_new(struct recording *recording, const struct analysis_options *options);
/* Its command in quotes. Commands that may differ only in hidden arguments are numbered. */
const char *analysis_label(const struct analysis *analysis, struct arena *arena);
/* Once its workloads are made: frees what only making them needed. */
void analysis_shed(struct analysis *analysis);
void analysis_free(struct analysis *analysis);
struct sink analysis_sink(struct analysis *analysis);
/* Makes it ready to be reported on. Unless it is live, no more batches may follow. */
int analysis_conclude(struct analysis *analysis, struct error *error);

#endif
