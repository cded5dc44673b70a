#include "read/table.h"

#include <math.h>

#include "base/utf8.h"
#include "read/digits.h"
#include "read/lines.h"
#include "read/table_layout.h"

#define NO_COLUMN SIZE_MAX

/* What parse() makes of a line. */
struct parsed_row {
	struct span line;
	size_t number; /* in its chunk */
	size_t cells, numbers;
	struct span bad_cell; /* the first that is neither a count nor missing */
	size_t bad_column;
	enum cell bad_kind;
	size_t timeless; /* the first Time of 0 with other counts beside it, or NO_COLUMN */
	bool overflows; /* has more cells than the header */
	double values[]; /* by column */
};

struct reader {
	struct source *source;
	struct table_layout layout;
	size_t *column_at; /* by cell */
	size_t row_size;
	struct parsed_row *spare_row;

	struct count *counts;
	struct slice slice;
	size_t skipped, first_skipped;
	double largest_last; /* of the rows' last cells */
};

/* Any cell but plain digits. */
static void parse_cell(const struct reader *reader, struct span *rest, struct parsed_row *row)
{
	struct span cell = table_cell_next(rest, reader->layout.separator);

	if (row->cells >= reader->layout.cells) {
		row->overflows |= cell.length > 0;
		return;
	}

	size_t column = reader->column_at[row->cells];

	if (column == NO_COLUMN)
		return;

	enum cell kind = table_cell_parse(cell, reader->layout.decimal_mark, &row->values[column]);

	row->numbers += kind == CELL_NUMBER;
	if (kind >= CELL_TEXT && !row->bad_cell.at) {
		row->bad_cell = cell;
		row->bad_column = column;
		row->bad_kind = kind;
	}
}

/* Reads cells in pairs for as long as they are plain digits, which is nearly always to the last. */
static const char *parse_plain_cells(const struct reader *reader, const char *at,
				     struct parsed_row *row)
{
	const char separator = reader->layout.separator, *window = at;
	/* It ends in NO_COLUMN. */
	const size_t *first = reader->column_at + row->cells, *column = first;
	uint64_t stops = 0;

	for (; column[0] != NO_COLUMN && column[1] != NO_COLUMN; column += 2) {
		if (!(stops & (stops - 1)))
			stops = find_stops(window = at, separator);

		uint64_t rest = stops & (stops - 1);

		if (!rest)
			break;

		struct span left = span_between(at, window + (unsigned)__builtin_ctzll(stops)),
			    right = span_between(span_end(left) + 1,
						 window + (unsigned)__builtin_ctzll(rest));
		double counts[2];

		if (left.length - 1 >= MOST_DIGITS || right.length - 1 >= MOST_DIGITS ||
		    *span_end(left) != separator || *span_end(right) != separator ||
		    !two_counts(left, right, counts))
			break;
		row->values[column[0]] = counts[0];
		row->values[column[1]] = counts[1];
		at = span_end(right) + 1;
		stops = rest & (rest - 1);
	}
	row->numbers += (size_t)(column - first);
	row->cells += (size_t)(column - first);
	return at;
}

static size_t find_timeless(const struct table_layout *layout, const double *values)
{
	for (size_t i = 0; layout->triples && i < layout->columns.count; i += 3)
		if (values[i] == 0 && values[i + 1] + values[i + 2] > 0)
			return i;
	return NO_COLUMN;
}

static void parse_row(const struct reader *reader, struct parsed_row *row)
{
	for (struct span rest = row->line; rest.at; row->cells++) {
		if (row->cells < reader->layout.cells)
			rest = span_between(parse_plain_cells(reader, rest.at, row),
					    span_end(rest));
		parse_cell(reader, &rest, row);
	}
	for (size_t cell = row->cells; cell < reader->layout.cells; cell++)
		if (reader->column_at[cell] != NO_COLUMN)
			row->values[reader->column_at[cell]] = NAN;
	row->timeless = find_timeless(&reader->layout, row->values);
}

/* The values of many short rows of a wide table would take far more room than their text. */
static bool is_deferred(const struct reader *reader, struct span line)
{
	return line.length < reader->layout.cells;
}

static void parse(const void *context, struct chunk *chunk)
{
	const struct reader *reader = context;

	for (struct span rest = { chunk->text, chunk->length }; rest.length; chunk->lines++) {
		struct span line = span_cut(&rest, '\n');

		if (!span_trim(line).length)
			continue;

		bool deferred = is_deferred(reader, line);
		struct parsed_row *row =
			chunk_append(chunk, deferred ? sizeof(*row) : reader->row_size);

		*row = (struct parsed_row){ .line = line, .number = chunk->lines };
		if (!deferred)
			parse_row(reader, row);
	}
}

static bool is_summary(const struct reader *reader, struct span line)
{
	static const char *const words[] = {
		"total", "sum", "mean", "average", "avg", "grand total"
	};
	struct span first = table_cell_next(&line, reader->layout.separator);

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (span_starts(first, words[i]))
			return true;
	return false;
}

/* A header further down, as after cat a.csv b.csv, must agree with the first. */
static int check_text_row(struct reader *reader, struct span line, size_t number,
			  struct error *error)
{
	bool differs = false, is_header = false;

	for (size_t i = 0; line.at && i < reader->layout.cells; i++) {
		struct span cell = table_cell_next(&line, reader->layout.separator);
		size_t column = reader->column_at[i];

		is_header |= i < 64 && event_is_generic(cell);
		differs |= column != NO_COLUMN &&
			   !span_is(cell, reader->layout.columns.at[column].name);
	}
	if (is_header && differs && reader->slice.interval)
		return FAIL(error,
			    "%s:%zu: a second header, with other columns than the first\n"
			    "Give each table as a file of its own.",
			    reader->source->input.name, number);
	return 0;
}

static int emit_row(struct reader *reader, const struct parsed_row *row, size_t number,
		    struct error *error)
{
	if (row->overflows)
		return FAIL(
			error,
			"%s:%zu: more cells than the header's %zu\n"
			"If numbers hold the separator, quote them or save the table without it.",
			reader->source->input.name, number, reader->layout.cells);
	if (row->bad_cell.at)
		return table_refuse_cell(reader->source, number,
					 reader->layout.columns.at[row->bad_column].position,
					 reader->layout.columns.at[row->bad_column].name,
					 row->bad_cell, row->bad_kind, error);
	if (row->timeless != NO_COLUMN)
		return FAIL(error,
			    "%s:%zu: column %zu: Time is 0, but Work or the metric is not\n"
			    "That is no sample: empty the three cells.",
			    reader->source->input.name, number,
			    reader->layout.columns.at[row->timeless].position + 1);

	int status =
		batcher_add_values(reader->source->batcher, &reader->slice, row->values, error);

	if (row == reader->spare_row)
		batcher_copy_values(reader->source->batcher);
	reader->slice.interval++;
	return status;
}

/* A number with as many digits as any above it has hardly lost one. unended is 0 or the line. */
static void watch_last_cell(struct reader *reader, const struct parsed_row *row, size_t unended)
{
	size_t column = reader->column_at[reader->layout.cells - 1];

	if (column == NO_COLUMN)
		return;
	if (unended && !(reader->largest_last > 0 &&
			 floor(log10(row->values[column])) >= floor(log10(reader->largest_last))))
		source_note_unended(reader->source, unended);
	reader->largest_last = fmax(reader->largest_last, row->values[column]);
}

static int take_rows(struct reader *reader, const struct chunk *chunk, struct error *error)
{
	for (size_t at = 0; at < chunk->items.count;) {
		const struct parsed_row *row = (const void *)(chunk->items.at + at);
		size_t number = chunk->first_line + row->number;

		at += is_deferred(reader, row->line) ? sizeof(*row) : reader->row_size;
		if (is_deferred(reader, row->line)) {
			*reader->spare_row = *row;
			parse_row(reader, reader->spare_row);
			row = reader->spare_row;
		}
		if (chunk->unterminated && at == chunk->items.count && row->numbers &&
		    row->cells < reader->layout.cells) {
			RECORDING_CUT(reader->source->recording, "cut-short",
				      "line %zu, the last, is cut short and was left out", number);
		} else if (row->numbers && !is_summary(reader, row->line)) {
			if (emit_row(reader, row, number, error))
				return -1;
			watch_last_cell(reader, row,
					chunk->unterminated && at == chunk->items.count ? number
											: 0);
		} else if (row->numbers || row->bad_cell.at) {
			if (check_text_row(reader, row->line, number, error))
				return -1;
			if (!reader->skipped++)
				reader->first_skipped = number;
		}
	}
	return 0;
}

static int consume(void *context, const struct chunk *chunk, struct error *error)
{
	struct reader *reader = context;
	int status = take_rows(reader, chunk, error);

	batcher_copy_values(reader->source->batcher);
	return status;
}

static int add_event(struct reader *reader, size_t column, uint32_t *event, struct error *error)
{
	struct recording *recording = reader->source->recording;
	const struct header_column *named = &reader->layout.columns.at[column];
	size_t before = recording->events.count;

	if (recording_event(recording, span_of(named->name), event, error))
		return -1;
	if (*event >= before && *named->name)
		return 0;
	return FAIL(error,
		    "%s:%zu: column %zu: %s\n"
		    "Give each column its own name. A sample file has three a metric: "
		    "time,work,metric,time,...",
		    recording->name, reader->source->lines_skipped + reader->layout.header_line + 1,
		    named->position + 1,
		    *named->name ? "the header has this name twice" : "the metric has no name");
}

/* Cells 1 and 2 name Time and Work for the whole file, but each kind of core has its own. */
static int add_base_event(struct reader *reader, size_t column, uint32_t *event,
			  struct error *error)
{
	const char *name = reader->layout.columns.at[column].name;

	if (!strchr(name, '/') || !event_same(name, reader->layout.columns.at[column % 3].name))
		name = reader->layout.columns.at[column % 3].name;
	return recording_event(reader->source->recording, span_of(name), event, error);
}

static int name_triples(struct reader *reader, struct error *error)
{
	struct recording *recording = reader->source->recording;
	size_t count = reader->layout.columns.count / 3;

	for (size_t i = 0; i < count; i++) {
		struct count *time = &reader->counts[3 * i], *work = time + 1, *metric = time + 2;
		struct span name = span_of(reader->layout.columns.at[3 * i + 2].name);

		if (add_base_event(reader, 3 * i, &time->event, error) ||
		    add_base_event(reader, 3 * i + 1, &work->event, error))
			return -1;
		/* Time and Work may be metrics too. */
		metric->event = names_find(&recording->spellings, name);
		if (metric->event != time->event && metric->event != work->event &&
		    add_event(reader, 3 * i + 2, &metric->event, error))
			return -1;
	}
	if (reader->layout.left_over)
		warnings_add(&recording->warnings, "columns-ignored",
			     "the last %zu column%s no whole triple of Time, Work and metric",
			     reader->layout.left_over,
			     reader->layout.left_over == 1 ? " makes" : "s make");
	return 0;
}

static int name_columns(struct reader *reader, struct error *error)
{
	size_t count = reader->layout.columns.count;
	bool is_paired = reader->layout.triples;

	reader->slice.count = count;
	reader->slice.counts = reader->counts = xcalloc(count, sizeof(*reader->counts));
	for (size_t i = 0; i < count; i++) {
		reader->counts[i] = (struct count){ .running = 1, .seconds = NAN, .spread = NAN };
		if (!is_paired && add_event(reader, i, &reader->counts[i].event, error))
			return -1;
	}
	if (is_paired && name_triples(reader, error))
		return -1;
	batcher_fix_layout(reader->source->batcher, &reader->slice, is_paired);
	return 0;
}

static int read_body(struct reader *reader, struct error *error)
{
	struct source *source = reader->source;
	struct table_layout *layout = &reader->layout;
	struct line_reader lines = { parse, consume, reader };

	reader->row_size = sizeof(struct parsed_row) + layout->columns.count * sizeof(double);
	reader->spare_row = xmalloc(reader->row_size);
	reader->column_at = xcalloc(layout->cells + 1, sizeof(*reader->column_at));
	memset(reader->column_at, 0xff, (layout->cells + 1) * sizeof(*reader->column_at));
	EACH (column, layout->columns)
		reader->column_at[column->position] = (size_t)(column - layout->columns.at);
	input_consume(&source->input, layout->body_offset);
	if (name_columns(reader, error) ||
	    lines_read(source, source->lines_skipped + layout->body_line + 1, source->options->jobs,
		       &lines, error))
		return -1;
	if (!reader->slice.interval)
		return FAIL(error,
			    "%s:%zu: no rows of counts follow this header\nExport the table again.",
			    source->input.name, source->lines_skipped + layout->header_line + 1);
	source_note_skipped(source, reader->skipped, reader->first_skipped);
	return 0;
}

static int refuse_prefix(const struct reader *reader, struct error *error)
{
	char *prefix = text_excerpt(reader->layout.prefix);

	error_format(error,
		     "%s:%zu: each line of this table has a prefix, here \"%s\"\nCut it off, as "
		     "with  cut -c%zu-",
		     reader->source->input.name,
		     reader->source->lines_skipped + reader->layout.header_line + 1, prefix,
		     reader->layout.prefix.length + 2);
	free(prefix);
	return -1;
}

bool table_recognises(const struct source *source)
{
	return table_layout_exists(table_buffered(&source->input), source->options);
}

int table_read(struct source *source, struct error *error)
{
	struct reader reader = {
		.source = source,
		.slice = { .start = NAN, .end = NAN, .part = NO_PART, .timed = true }
	};

	table_layout_find(&reader.layout, table_buffered(&source->input), source->options);

	int status = reader.layout.prefix.length ? refuse_prefix(&reader, error)
						 : read_body(&reader, error);

	table_layout_free(&reader.layout);
	free(reader.column_at);
	free(reader.spare_row);
	free(reader.counts);
	return status;
}
