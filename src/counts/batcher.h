/* Gathers a reader's slices into batches, and hands those to a sink. */
#ifndef COUNTS_BATCHER_H
#define COUNTS_BATCHER_H

#include "counts/batch.h"

/* Zero it and set the first two. */
struct batcher {
	const struct sink *sink;
	bool prompt; /* each slice is a batch of its own, since somebody waits for it */

	struct layout layout;
	struct cell_store cells;
	struct batch batch;
	bool holds_parts;
	const double *borrowed[BATCH_ROWS]; /* values of the last rows, not in the cells yet */
	size_t borrowed_count;
};

int batcher_add(struct batcher *batcher, const struct slice *slice, struct error *error);
/* The same for the sink's take_parts(), which it must have. */
int batcher_add_part(struct batcher *batcher, const struct slice *slice, struct error *error);

/* The rows in which such a slice's ordinary counts need only their value, seconds and share set. */
row_mask batcher_ordinary_rows(const struct batcher *batcher, const struct slice *slice);
/* Adds a slice whose counts are there already. */
int batcher_add_filled(struct batcher *batcher, const struct slice *slice, struct error *error);

/* For a table, whose slices are all like this one but for their values. It comes before them. */
void batcher_fix_layout(struct batcher *batcher, const struct slice *pattern, bool is_paired);
/* Adds a slice of that table: one value for each column, NaN for none. They are borrowed. */
int batcher_add_values(struct batcher *batcher, const struct slice *slice, const double *values,
		       struct error *error);
/* After this the caller may reuse the values of all slices so far. */
void batcher_copy_values(struct batcher *batcher);

/* Hands over the slices that it holds. */
int batcher_flush(struct batcher *batcher, struct error *error);
void batcher_free(struct batcher *batcher);

#endif
