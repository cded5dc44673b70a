/*
 * Nearly all of a long recording is rows like  TIME,COUNT,,NAME,RUN_NS,SHARE,...  one after
 * another. Such a fast row is read with few branches on its text, and kept in few bytes.
 */
#ifndef READ_STAT_FAST_ROW_H
#define READ_STAT_FAST_ROW_H

#include "read/lines.h"
#include "read/stat/row.h"

/* One without a name is no row: its value is the time stamp of those that follow. */
struct fast_row {
	double value, run_ns;
	const char *name;
	uint8_t name_length, run_length, share_length; /* the last is up to the point */
	union {
		float running;
		/* Of a time stamp: how many rows the interval before it has, if they have the names
		 * and groups of the one before that, and no sliver. */
		uint32_t repeated;
	};
};

/*
 * Appends to the chunk's items the fast rows that start at *next, moves that past them, and counts
 * their lines. The line is the one before, which row_from_plain_csv() has taken. Returns how many
 * items there are.
 */
uint32_t fast_rows_parse(struct chunk *chunk, const char *line, const char **next, char separator);
struct row fast_row_expanded(const struct fast_row *fast_row, double time);

static inline struct span fast_row_name(const struct fast_row *fast_row)
{
	return (struct span){ fast_row->name, fast_row->name_length };
}

static inline bool fast_row_is_sliver(const struct fast_row *fast_row)
{
	return is_sliver(fast_row->run_ns * 1e-9, fast_row->running);
}

#endif
