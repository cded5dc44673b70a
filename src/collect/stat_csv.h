/* Passes slices on, and writes them down as perf stat -x, would. */
#ifndef COLLECT_STAT_CSV_H
#define COLLECT_STAT_CSV_H

#include <stdio.h>

#include "counts/recording.h"

/* Zero it and set the first four. */
struct stat_csv {
	FILE *out;
	const struct recording *recording;
	const struct sink *next;
	bool intervals; /* as with -I; otherwise only the totals are written */

	VECTOR(struct count_sum {
		struct count count;
		double enabled;
	}) sums; /* by position in a slice */
};

/* A sink's take(), with the writer as its context. */
int stat_csv_take(void *context, const struct slice *slice, struct error *error);
/* Writes the totals, if those were wanted, and frees all. */
void stat_csv_finish(struct stat_csv *csv);

#endif
