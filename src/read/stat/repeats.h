/*
 * Most intervals of a long recording repeat the one before but for their numbers. Those go from a
 * chunk's fast rows straight into the batch.
 */
#ifndef READ_STAT_REPEATS_H
#define READ_STAT_REPEATS_H

#include "read/stat/interval.h"

struct repeats {
	size_t fast_rows, lines;
};

/*
 * The interval has its times and no rows yet, and the fast rows begin with its rows. Emits the
 * whole intervals among them that repeat the last, and gives the interval the times of the next
 * one.
 */
int repeats_emit(struct interval *interval, const struct fast_row *fast_rows, size_t count,
		 struct repeats *emitted, struct error *error);

#endif
