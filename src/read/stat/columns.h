/*
 * The tables of perf stat --topdown and --metric-only: a line of the metrics' names, and then lines
 * of their values, each after any time and place.
 */
#ifndef READ_STAT_COLUMNS_H
#define READ_STAT_COLUMNS_H

#include "read/stat/row.h"

enum { MAX_COLUMNS = 256 };

/* Zeroed, it has seen no header. */
struct columns {
	struct metric_column {
		uint8_t metric, printer;
		bool is_repeat;
	} at[MAX_COLUMNS];
	size_t count;
	char separator; /* 0 for blanks */
	bool is_hybrid; /* the names come twice: the large cores' first */
};

/* What a line of values holds. */
struct column_values {
	struct row head;
	struct span at[MAX_COLUMNS];
};

/* Whether the line is a header with a top-down node in it. If not, the columns stay as they are. */
bool columns_take_header(struct columns *columns, struct span line);
/* Whether the line is one of values. In JSON it is its own header. */
bool columns_take_values(struct columns *columns, struct span line, struct column_values *values);
/* The share in that column, with .unit as its PMU. Its .metric is none if it is no node. */
struct row columns_row(const struct columns *columns, const struct column_values *values,
		       size_t column);

#endif
