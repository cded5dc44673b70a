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
	ROW_BLANK, /* perf's, but of no use */
	ROW_COUNT,
	ROW_METRIC, /* no count: a derived metric, or the heading of a group of them */
	ROW_STARTED, /* "# started on" */
	ROW_TITLE, /* .event is the command, and .value the number of runs */
	ROW_SAVED, /* .event is what follows the mark of a saved part */
	ROW_ELAPSED, /* in this and the next two, .value is seconds */
	ROW_USER,
	ROW_SYSTEM,
};

enum stat_layout { LAYOUT_CSV, LAYOUT_HUMAN, LAYOUT_JSON, LAYOUT_SIMPLEPERF, LAYOUT_SHARES };

/* The derived metrics that are of use. From METRIC_NODE on, they are the known nodes. */
enum { METRIC_NONE, METRIC_CPUS, METRIC_MISS_RATE, METRIC_ALL_SLOTS, METRIC_NODE };

struct row {
	double time; /* NaN without -I */
	double value; /* NaN if not counted */
	double run_ns; /* NaN where perf prints none */
	double metric_value; /* NaN if perf could not work it out */
	float running, spread;
	uint32_t fast_rows, empty_lines; /* that follow it, in this order */
	uint8_t kind, layout, metric;
	uint8_t metric_decimals;
	uint8_t printer; /* of a node, as in counts/recording.h */
	bool has_decimals; /* its value was printed with some */
	bool is_heading; /* of a group of metrics; .unit is the PMU that it names */
	bool unsupported;
	bool summary;
	bool bare; /* nothing follows the name, so other output could look like this */
	bool open_ended; /* the line stops within the running share, which may be cut */
	struct span event, unit, place, cgroup;
	struct span line; /* unless it is plain CSV */
};

#define EMPTY_ROW \
	((struct row){ .time = NAN, .value = NAN, .run_ns = NAN, .running = 1, .spread = NAN })

/* Each returns false, with the row in any state, unless the line is perf's in that layout. */
bool row_from_csv(struct span line, struct span separator, struct row *row);
bool row_from_human(struct span line, struct row *row);
bool row_from_json(struct span line, struct row *row);
bool row_from_simpleperf_csv(struct span line, struct row *row);
/* A share that toplev or topdown-tool printed; .unit is the PMU that it names. */
bool row_from_peer(struct span line, struct row *row);
/* The commonest CSV rows, at speed. Returns the start of the next line, or NULL for other rows. */
const char *row_from_plain_csv(const char *line, const char *end, char separator, struct row *row);
/* The separator that stands before the running share, for a -x that is none of the usual ones. */
struct span csv_unusual_separator(struct span line);

/* Shared by the layouts. */
bool row_take_missing(struct span text, struct row *row);
/* Takes the next key and its value off a line of -j. */
bool json_take_member(struct span *line, struct span *key, struct span *value);
/* Takes simpleperf's "(ms)" off the end of a value. */
struct span row_take_milliseconds(struct span text, struct row *row);
bool is_event_name(struct span text);
/* The same where blanks are allowed, in a row that is sure to be perf's. */
bool is_loose_event_name(struct span text);
bool is_time_stamp(struct span text); /* seconds, with nine decimals */
bool is_cpu_place(struct span text); /* CPU3 */
bool is_summed_place(struct span text); /* S0-D0-C1, N0: followed by how many CPUs it sums */
bool is_thread_place(struct span text); /* comm-tid */

#endif
