/*
 * Nearly all of a long recording is rows like  TIME,COUNT,,NAME,RUN_NS,SHARE,...  one after
 * another. Such a sequel is read with few branches on its text, and kept in few bytes.
 */
#ifndef READ_STAT_SEQUEL_H
#define READ_STAT_SEQUEL_H

#include "read/lines.h"
#include "read/stat/row.h"

/* One without a name is no row: its value is the time stamp of those that follow. */
struct sequel {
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
 * Appends to the chunk's items the sequels that start at *next, moves that past them, and counts
 * their lines. The line is the one before, which row_from_plain_csv() has taken. Returns how many
 * items there are.
 */
uint32_t sequels_parse(struct chunk *chunk, const char *line, const char **next, char separator);
struct row sequel_row(const struct sequel *sequel, double time);

static inline struct span sequel_name(const struct sequel *sequel)
{
	return (struct span){ sequel->name, sequel->name_length };
}

static inline bool sequel_is_sliver(const struct sequel *sequel)
{
	return is_sliver(sequel->run_ns * 1e-9, sequel->running);
}

#endif
