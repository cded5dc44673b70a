/*
 * Passes batches on, and saves them as perf stat -x, would write them. The file grows as the run
 * does. If it or the next sink fails, the other one goes on.
 */
#ifndef COLLECT_STAT_CSV_H
#define COLLECT_STAT_CSV_H

#include "base/output.h"
#include "counts/recording.h"

/* Zero it and set the first four. */
struct stat_csv {
	const struct recording *recording;
	const struct sink *next; /* it must have a take_parts() */
	bool intervals; /* as with -I; otherwise only the totals are written */
	bool with_target; /* which is a command line */

	struct output output; /* it has no file after a failure */
	bool has_failed, next_has_failed;
	struct error error, next_error;
	long totals_at; /* their offset in the file */
	VECTOR(struct count_sum {
		struct count count;
		double enabled;
	}) sums; /* by column */
};

int stat_csv_open(struct stat_csv *csv, const char *path, struct error *error);
struct sink stat_csv_sink(struct stat_csv *csv);
/* Completes the file, if the counting went to its end, and frees all but the failures. */
void stat_csv_close(struct stat_csv *csv, bool is_whole);

#endif
