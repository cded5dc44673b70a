/*
 * A report as toplev's and topdown-tool's layouts see it: one extract after another, each with
 * the values for an interval, a CPU or a whole run.
 */
#ifndef RENDER_COMPAT_EXTRACTS_H
#define RENDER_COMPAT_EXTRACTS_H

#include <stdio.h>

#include "base/number_format.h"
#include "render/view.h"
#include "report/part_walk.h"
#include "report/report.h"

struct extract {
	const struct workload *workload, *whole; /* in .at, no workload stands for all intervals */
	double time; /* of an interval's end; NaN for others */
	bool is_summary;
	const char *label; /* "C0", "S0-C1-T0", a function's name; or NULL */
	const char *core_label; /* where top-down is the core's: on its first thread, else "" */
};

struct extracts {
	struct extract *at;
	size_t count, room;
	bool timed, labelled;
	int label_width;
	struct arena arena;
	bool several_files;

	/* Where extracts_next() is. */
	size_t next;
	struct part_walk intervals;
	struct extract current;
};

struct extracts extracts_of(const struct report *report, const struct view *view);
/* Holds until the next call. After the last it returns NULL, and then starts over. */
const struct extract *extracts_next(struct extracts *extracts);
void extracts_free(struct extracts *extracts);
/* A comment line for each run that failed, was killed or was cut. */
void print_endings(FILE *out, const struct report *report);
/* Whether SPIRE's ceilings stand in for a tree that the events do not allow. */
bool extract_shows_ceilings(const struct extract *extract);
/* As Python prints a float: 100.0, 0.25. */
struct number_text python_float(double value);

#endif
