/* Gathers the rows of one interval, or of one run without -I, and emits a slice for each scope. */
#ifndef READ_STAT_INTERVAL_H
#define READ_STAT_INTERVAL_H

#include "read/source.h"
#include "read/stat/row.h"

/* What a count needs beside it until its slice is known. */
struct origin {
	double run_ns;
	uint32_t scope;
};

struct interval {
	struct source *source;
	struct slice slice; /* the caller sets its times and flags */
	VECTOR(struct count) counts;
	VECTOR(struct origin) origins;
	bool scoped; /* some row has a place or a cgroup */
	size_t whole_size; /* rows in the interval before */

	struct names scopes; /* place, NUL, cgroup; the first is none */
	VECTOR(uint32_t) parts; /* by scope */
	VECTOR(char) key;
	VECTOR(uint32_t) usual_events; /* by position: what the last interval had there */
	VECTOR(uint32_t) positions; /* by event: where it last stood in a slice */
	VECTOR(struct sorted_row { uint32_t scope, row; }) order;
	VECTOR(struct count) gathered;
	VECTOR(struct origin) gathered_origins;
};

void interval_init(struct interval *interval, struct source *source);
void interval_free(struct interval *interval);

/* The name of the event that the last interval had in the next position, or an empty span. */
struct span interval_expected(const struct interval *interval);
int interval_add(struct interval *interval, const struct row *row, struct error *error);
void interval_drop_last(struct interval *interval);
/* Emits what was added, if anything, and starts afresh. */
int interval_flush(struct interval *interval, struct error *error);

#endif
