#include "read/stat/repeats.h"

/* Whether interval_flush() would give the rows the batch's layout. A group has equal run times. */
static bool has_layout(const struct interval *interval, const struct fast_row *fast_rows)
{
	const struct layout *layout = &interval->source->batcher->layout;
	const struct column *columns = layout->columns.at;
	const struct usual *usual = interval->usual.at;

	for (size_t i = 0; i < layout->columns.count; i++)
		if (usual[i].is_clock || usual[i].event != columns[i].event ||
		    columns[i].is_share ||
		    !span_equal(fast_row_name(&fast_rows[i]), usual[i].name) ||
		    fast_row_is_sliver(&fast_rows[i]) ||
		    (i && (fast_rows[i].run_ns == fast_rows[i - 1].run_ns) !=
				  (columns[i].group == columns[i - 1].group)))
			return false;
	return true;
}

static void fill_row(const struct batcher *batcher, const struct fast_row *fast_rows)
{
	const struct cells all = batcher->cells.all;
	size_t stride = batcher->cells.stride, at = batcher->batch.rows;

	for (const struct fast_row *end = fast_rows + batcher->layout.columns.count;
	     fast_rows < end; fast_rows++, at += stride) {
		all.value[at] = fast_rows->value;
		all.seconds[at] = fast_rows->run_ns * 1e-9;
		all.running[at] = fast_rows->running;
	}
}

int repeats_emit(struct interval *interval, const struct fast_row *fast_rows, size_t count,
		 struct repeats *emitted, struct error *error)
{
	struct batcher *batcher = interval->source->batcher;
	struct slice *slice = &interval->slice;
	size_t columns = batcher->layout.columns.count;
	row_mask open = batcher_ordinary_rows(batcher, slice);

	*emitted = (struct repeats){ 0 };
	if (!open || columns > interval->usual.count || columns >= count ||
	    !isnan(interval->footer.elapsed) || !isnan(interval->footer.repeats) ||
	    !has_layout(interval, fast_rows))
		return 0;
	slice->part = NO_PART;
	for (size_t end = columns;
	     end < count && !fast_rows[end].name && fast_rows[end].value > slice->end &&
	     (end == columns || fast_rows[end].repeated == columns) &&
	     open >> batcher->batch.rows & 1;
	     end += columns + 1) {
		fill_row(batcher, &fast_rows[end - columns]);
		if (batcher_add_filled(batcher, slice, error))
			return -1;
		*emitted = (struct repeats){ end + 1, emitted->lines + columns };
		slice->start = slice->end;
		slice->end = fast_rows[end].value;
		slice->interval++;
	}
	return 0;
}
