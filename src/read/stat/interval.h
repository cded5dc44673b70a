/* Gathers the rows of one interval, or of one run without -I, and emits a slice for each scope. */
#ifndef READ_STAT_INTERVAL_H
#define READ_STAT_INTERVAL_H

#include "read/source.h"
#include "read/stat/fast_row.h"
#include "read/stat/row.h"
#include "read/stat/runs.h"

enum { MAX_PMU_BYTES = 64 };

struct interval {
	struct source *source;
	struct slice slice; /* the caller sets its times and flags */
	struct footer footer; /* and this */
	VECTOR(struct count) counts;
	VECTOR(struct origin) origins;
	bool scoped; /* some row has a place or a cgroup */
	size_t whole_size; /* the most rows that an interval has had */

	struct names scopes; /* place, NUL, cgroup; the first is none */
	VECTOR(uint32_t) parts; /* by scope */
	VECTOR(char) key;
	/* By position: what the last interval had there. */
	VECTOR(struct usual {
		struct span name;
		uint32_t event;
		bool is_clock;
	}) usual;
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
/* Adds fast rows for as long as they have the expected names, and returns how many. */
size_t interval_add_expected(struct interval *interval, const struct fast_row *fast_rows,
			     size_t count);
/* Adds the row's top-down share, for that PMU or "". */
int interval_add_share(struct interval *interval, const struct row *metric, const char *pmu,
		       struct error *error);
void interval_drop_last(struct interval *interval);
/* Emits what was added, if anything, and starts afresh. */
int interval_flush(struct interval *interval, struct error *error);

#endif
