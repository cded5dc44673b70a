/*
 * The batch: up to 32 slices of one run that have the same layout, column by column. Every source
 * hands batches to a sink and owns them; a sink copies what it wants to keep.
 */
#ifndef COUNTS_BATCH_H
#define COUNTS_BATCH_H

#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "counts/slice.h"

enum { BATCH_ROWS = 32 };

/* A bit for each row of a batch. */
typedef uint32_t row_mask;

/* The rows from one up to, and without, another. */
struct row_range {
	uint32_t from, to;
};

/* Goes through the rows of a mask, in rising order. */
#define EACH_ROW(row, mask)                                                     \
	for (row_mask row##_left = (mask), row;                                 \
	     row##_left && ((row) = (row_mask)__builtin_ctz(row##_left), true); \
	     row##_left &= row##_left - 1)

/* What a slice looks like. It is rebuilt only when that changes. */
struct layout {
	VECTOR(struct column {
		uint32_t event, group;
		bool is_share;
	}) columns;
	bool is_paired; /* as in a sample file: the columns are Time, Work and metric, in turn */
	uint64_t serial; /* no two layouts have the same, and none has 0 */
};

/* A column's figures by row, as in struct count. */
struct cells {
	double *value, *seconds;
	float *running, *spread;
	uint32_t *samples;
	uint16_t *not_counted, *not_supported; /* how many of perf's lines said so */
};

/* The cells of many columns. Zeroed, it has none. */
struct cell_store {
	struct cells all;
	row_mask *ordinary; /* by column: rows that are known to be so, by count_is_ordinary() */
	size_t stride, room;
};

/* As in struct slice. */
struct batch_row {
	double start, end;
	uint64_t interval;
	uint32_t part;
	bool edge, more_follow, torn;
};

struct batch {
	const struct layout *layout;
	const struct cell_store *cells;
	size_t rows;
	struct batch_row row[BATCH_ROWS];
	uint32_t run, command;
	const struct footer *footer;
	bool timed;
};

typedef int take_fn(void *context, const struct batch *batch, struct error *error);

struct sink {
	take_fn *take;
	/* Gets counts that take() has had already, divided among parts. NULL if none are wanted. */
	take_fn *take_parts;
	void *context;
};

/* Makes room for that many columns of that many rows. What it held is lost. */
void cell_store_reshape(struct cell_store *store, size_t columns, size_t rows);
void cell_store_free(struct cell_store *store);

static inline struct cells cell_store_column(const struct cell_store *store, size_t column)
{
	const struct cells *all = &store->all;
	size_t at = column * store->stride;

	return (struct cells){ all->value + at,	       all->seconds + at, all->running + at,
			       all->spread + at,       all->samples + at, all->not_counted + at,
			       all->not_supported + at };
}

/* A counter that went backwards shows as a number near 2^64. */
#define LEAST_WRAPPED 0x1p62

/* Counted for so short a moment that scaling it up to the slice is guesswork. */
static inline bool is_sliver(double seconds, float running)
{
	return seconds < 1e-3 && running < 0.02f;
}

/* Most are: counted, sound, and with no figures but its value and its running time. */
static inline bool count_is_ordinary(const struct count *count)
{
	return count->value < LEAST_WRAPPED && isnan(count->spread) && !count->samples &&
	       !is_sliver(count->seconds, count->running);
}

static inline void cells_set(const struct cells *cells, size_t at, const struct count *count)
{
	bool missing = isnan(count->value);

	cells->value[at] = count->value;
	cells->seconds[at] = count->seconds;
	cells->running[at] = count->running;
	cells->spread[at] = count->spread;
	cells->samples[at] = count->samples;
	cells->not_counted[at] = missing && !count->unsupported;
	cells->not_supported[at] = missing && count->unsupported;
}

static inline row_mask rows_between(size_t from, size_t to)
{
	return (row_mask)((1ULL << to) - (1ULL << from));
}

#endif
