/*
 * A report as toplev's and topdown-tool's layouts see it: one section after another, each with
 * the values for an interval, a CPU or a whole run.
 */
#ifndef RENDER_COMPAT_SECTIONS_H
#define RENDER_COMPAT_SECTIONS_H

#include <stdio.h>

#include "base/number_format.h"
#include "render/view.h"
#include "report/part_walk.h"
#include "report/report.h"

struct section {
	const struct workload *workload, *whole; /* in .at, no workload stands for all intervals */
	double time; /* of an interval's end; NaN for others */
	bool is_summary;
	const char *label; /* "C0", "S0-C1-T0", a function's name; or NULL */
	const char *core_label; /* where top-down is the core's: on its first thread, else "" */
};

struct sections {
	struct section *at;
	size_t count, room;
	bool timed, labelled;
	int label_width;
	struct arena arena;
	bool several_files;

	/* Where sections_next() is. */
	size_t next;
	struct part_walk intervals;
	struct section current;
};

struct sections sections_of(const struct report *report, const struct view *view);
/* Holds until the next call. After the last it returns NULL, and then starts over. */
const struct section *sections_next(struct sections *sections);
void sections_free(struct sections *sections);
/* A comment line for each run that failed, was killed or was cut. */
void print_endings(FILE *out, const struct report *report);
/* Whether SPIRE's ceilings stand in for a tree that the events do not allow. */
bool section_shows_ceilings(const struct section *section);
/* As Python prints a float: 100.0, 0.25. */
struct number_text python_float(double value);

#endif
