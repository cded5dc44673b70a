/*
 * One line of perf stat's output, in any layout. Parsing a line needs no other line, so that
 * threads can share the work; stat.c decides what a row means in its context. Spans point into
 * the line.
 */
#ifndef READ_STAT_ROW_H
#define READ_STAT_ROW_H

#include <math.h>
#include <stdint.h>

#include "base/span.h"

enum row_kind {
	ROW_FOREIGN, /* not perf's, or torn; .time is that of a time stamp somewhere in it */
	ROW_BLANK, /* perf's, but of no use: a heading, a derived metric */
	ROW_COUNT,
	ROW_SHARE, /* carries .running for the row above */
	ROW_STARTED, /* "# started on" */
	ROW_TITLE, /* "Performance counter stats for" */
	ROW_ELAPSED, /* .value is the run's seconds */
};

enum layout { LAYOUT_CSV, LAYOUT_HUMAN, LAYOUT_JSON };

struct row {
	double time; /* NaN without -I */
	double value; /* NaN if not counted */
	double run_ns; /* NaN where perf prints none */
	float running, spread;
	uint8_t kind, layout;
	bool unsupported;
	bool summary;
	bool bare; /* nothing follows the name, so other output could look like this */
	bool open_ended; /* the line stops within the running share, which may be cut */
	struct span event, unit, place, cgroup;
};

#define EMPTY_ROW \
	((struct row){ .time = NAN, .value = NAN, .run_ns = NAN, .running = 1, .spread = NAN })

/* Each returns false, with the row in any state, unless the line is perf's in that layout. */
bool row_from_csv(struct span line, struct span separator, struct row *row);
bool row_from_human(struct span line, struct row *row);
bool row_from_json(struct span line, struct row *row);
/* The commonest CSV rows, at speed. Returns the start of the next line, or NULL for other rows. */
const char *row_from_plain_csv(const char *line, const char *end, char separator, struct row *row);
/* The separator that stands before the running share, for a -x that is none of the usual ones. */
struct span csv_unusual_separator(struct span line);

/* Shared by the layouts. */
bool row_take_missing(struct span text, struct row *row);
bool is_event_name(struct span text);
bool is_cpu_place(struct span text); /* CPU3 */
bool is_summed_place(struct span text); /* S0-D0-C1, N0: followed by how many CPUs it sums */
bool is_thread_place(struct span text); /* comm-tid */

#endif
