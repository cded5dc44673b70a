#include "counts/batcher.h"

#include <stdatomic.h>

/* A batch of very many columns has fewer rows. */
enum { MAX_CELLS = 1 << 18 };

/* Fills in the cells of the next row, and returns whether the slice has the layout. */
static bool fill_row(struct batcher *batcher, const struct slice *slice)
{
	const struct column *column = batcher->layout.columns.at;
	const struct cell_store *store = &batcher->cells;
	const struct cells all = store->all;
	size_t at = batcher->batch.rows, stride = store->stride;
	row_mask *ordinary = store->ordinary, row = 1U << at;

	if (!batcher->layout.serial || batcher->layout.columns.count != slice->count)
		return false;
	for (const struct count *count = slice->counts, *end = count + slice->count; count < end;
	     count++, column++, ordinary++, at += stride) {
		if (column->event != count->event || column->group != count->group ||
		    column->is_share != count->is_share)
			return false;
		/* Each figure has its own cache line, so only those that differ are written. */
		if (*ordinary & row && count_is_ordinary(count)) {
			all.value[at] = count->value;
			all.seconds[at] = count->seconds;
			all.running[at] = count->running;
		} else {
			cells_set(&store->all, at, count);
			*ordinary = count_is_ordinary(count) ? *ordinary | row : *ordinary & ~row;
		}
	}
	return true;
}

static void set_layout(struct batcher *batcher, const struct slice *slice, bool is_paired)
{
	static atomic_uint_fast64_t layouts;
	struct layout *layout = &batcher->layout;
	size_t rows = MAX(MIN(MAX_CELLS / (slice->count + 1), BATCH_ROWS), 1);

	layout->serial = ++layouts;
	layout->is_paired = is_paired;
	layout->columns.count = 0;
	for (const struct count *count = slice->counts; count < slice->counts + slice->count;
	     count++)
		*APPEND(layout->columns) =
			(struct column){ count->event, count->group, count->is_share };
	cell_store_reshape(&batcher->cells, slice->count, batcher->prompt ? 1 : rows);
}

int batcher_flush(struct batcher *batcher, struct error *error)
{
	const struct sink *sink = batcher->sink;
	struct batch *batch = &batcher->batch;

	if (!batch->rows)
		return 0;
	batcher_copy_values(batcher);
	batch->layout = &batcher->layout;
	batch->cells = &batcher->cells;

	int status =
		(batcher->holds_parts ? sink->take_parts : sink->take)(sink->context, batch, error);

	batch->rows = 0;
	return status;
}

/* The reader owns a footer, so a slice with one cannot wait for the batch to fill. */
int batcher_add_filled(struct batcher *batcher, const struct slice *slice, struct error *error)
{
	struct batch *batch = &batcher->batch;

	batch->row[batch->rows++] =
		(struct batch_row){ slice->start, slice->end,	      slice->interval, slice->part,
				    slice->edge,  slice->more_follow, slice->torn };
	batch->run = slice->run;
	batch->command = slice->command;
	batch->timed = slice->timed;
	batch->footer = slice->footer;
	return batch->rows == batcher->cells.stride || slice->footer ? batcher_flush(batcher, error)
								     : 0;
}

static bool goes_on(const struct batcher *batcher, const struct slice *slice, bool is_part)
{
	const struct batch *batch = &batcher->batch;

	return is_part == batcher->holds_parts && slice->run == batch->run &&
	       slice->command == batch->command && slice->timed == batch->timed;
}

row_mask batcher_ordinary_rows(const struct batcher *batcher, const struct slice *slice)
{
	row_mask rows = goes_on(batcher, slice, false) ? rows_between(0, batcher->cells.stride) : 0;

	for (size_t column = 0; column < batcher->layout.columns.count; column++)
		rows &= batcher->cells.ordinary[column];
	return rows;
}

static int add(struct batcher *batcher, const struct slice *slice, bool is_part,
	       struct error *error)
{
	if (!goes_on(batcher, slice, is_part) && batcher_flush(batcher, error))
		return -1;
	while (!fill_row(batcher, slice)) {
		if (batcher_flush(batcher, error))
			return -1;
		set_layout(batcher, slice, false);
	}
	batcher->holds_parts = is_part;
	return batcher_add_filled(batcher, slice, error);
}

int batcher_add(struct batcher *batcher, const struct slice *slice, struct error *error)
{
	return add(batcher, slice, false, error);
}

int batcher_add_part(struct batcher *batcher, const struct slice *slice, struct error *error)
{
	return add(batcher, slice, true, error);
}

void batcher_fix_layout(struct batcher *batcher, const struct slice *pattern, bool is_paired)
{
	set_layout(batcher, pattern, is_paired);
	for (size_t at = 0; at < pattern->count * batcher->cells.stride; at++)
		cells_set(&batcher->cells.all, at, &pattern->counts[at / batcher->cells.stride]);
}

/* Several rows at a time, since a row alone would touch a cache line for each of its values. */
void batcher_copy_values(struct batcher *batcher)
{
	struct cells all = batcher->cells.all;
	size_t columns = batcher->layout.columns.count, stride = batcher->cells.stride,
	       count = batcher->borrowed_count, first = batcher->batch.rows - count;

	for (size_t i = 0; i < columns && count; i++)
		for (size_t row = 0; row < count; row++)
			all.value[i * stride + first + row] = batcher->borrowed[row][i];
	/* An empty cell of a sample file is no sample, rather than a count that failed. */
	for (size_t i = 0; i < columns && count && !batcher->layout.is_paired; i++)
		for (size_t at = i * stride + first; at < i * stride + first + count; at++)
			all.not_counted[at] = (bool)isnan(all.value[at]);
	batcher->borrowed_count = 0;
}

int batcher_add_values(struct batcher *batcher, const struct slice *slice, const double *values,
		       struct error *error)
{
	batcher->borrowed[batcher->borrowed_count++] = values;
	return batcher_add_filled(batcher, slice, error);
}

void batcher_free(struct batcher *batcher)
{
	free(batcher->layout.columns.at);
	cell_store_free(&batcher->cells);
}
