#include "read/table_layout.h"

#include <math.h>

#include "base/utf8.h"
#include "read/fields.h"
#include "read/lines.h"
#include "read/number.h"

enum { MAX_TITLE_LINES = 40, MAX_PROBE_CELLS = 20000, MAX_CELLS = 4 * MAX_EVENTS };

static const char missing_words[] = "nan -nan na n/a null none - -- ?";
/* Columns that say which row it is, not what was counted in it. */
static const char label_words[] = "time timestamp ts t time_s seconds interval index id row run "
				  "sample step cpu core pid tid #";

struct census {
	size_t cells, numbers, texts;
};

struct span table_cell_next(struct span *line, char separator)
{
	struct span digits = { line->at, span_digits(*line) };

	if (separator != ' ' && digits.length < line->length && *span_end(digits) == separator) {
		*line = span_skip(*line, digits.length + 1);
		return digits;
	}
	if (separator != ' ')
		return field_next(line, (struct span){ &separator, 1 });

	struct span word = span_word(line);

	if (!span_trim(*line).length)
		*line = (struct span){ 0 };
	return word;
}

enum cell table_cell_parse(struct span cell, char decimal_mark, double *value)
{
	char proven = decimal_mark ? decimal_mark : number_decimal_mark(cell);
	double other;

	if (number_parse(cell, proven ? proven : '.', value)) {
		if (proven || (number_parse(cell, ',', &other) && other == *value))
			return CELL_NUMBER;
		*value = NAN;
		return CELL_AMBIGUOUS;
	}
	*value = NAN;
	/* #N/A and #DIV/0! are a spreadsheet's ways to say so. */
	return !cell.length || span_is_any(cell, missing_words) || span_starts(cell, "<not ") ||
			       (cell.at[0] == '#' && cell.length > 1 && cell.at[1] != ' ')
		       ? CELL_MISSING
		       : CELL_TEXT;
}

int table_refuse_cell(const struct source *source, size_t line, size_t position, const char *column,
		      struct span cell, enum cell kind, struct error *error)
{
	char *text = text_excerpt(cell), *name = text_excerpt(span_of(column));

	error_format(error, "%s:%zu: column %zu (%s): \"%s\" %s", source->input.name, line,
		     position + 1, name, text,
		     kind == CELL_AMBIGUOUS
			     ? "may have a decimal mark or a thousands separator\nSave the table "
			       "without thousands separators."
			     : "is not a count\nCounts are finite and not negative. Correct the "
			       "cell, or leave it empty if it is unknown.");
	free(text);
	free(name);
	return -1;
}

static enum cell kind_of(struct span cell)
{
	if (cell.length && span_digits(cell) == cell.length)
		return CELL_NUMBER;

	double value;
	enum cell kind =
		table_cell_parse(span_skip(cell, cell.length > 1 && cell.at[0] == '-'), 0, &value);

	return kind == CELL_AMBIGUOUS ? CELL_NUMBER : kind;
}

static struct census take_census(struct span line, char separator)
{
	struct census census = { 0 };

	while (line.at && census.cells < MAX_CELLS) {
		enum cell kind = kind_of(table_cell_next(&line, separator));

		census.cells++;
		census.numbers += kind == CELL_NUMBER;
		census.texts += kind == CELL_TEXT;
	}
	return census;
}

static bool has_two_numbers(struct span line, char separator)
{
	size_t numbers = 0;

	for (size_t i = 0; line.at && i < MAX_CELLS && numbers < 2; i++)
		numbers += kind_of(table_cell_next(&line, separator)) == CELL_NUMBER;
	return numbers == 2;
}

static bool names_event(struct span cell, const char *wanted)
{
	char *name = xstrndup(cell.at, cell.length);
	bool same = event_same(name, wanted);

	free(name);
	return same;
}

static bool names_time(struct span cell, const struct read_options *options)
{
	return names_event(cell, options->time ? options->time : "cycles");
}

static bool names_work(struct span cell, const struct read_options *options)
{
	return names_event(cell, options->work ? options->work : "instructions");
}

/* Of a title, a row of group names, the header and a row of units, the header scores highest. */
static size_t header_score(struct span line, char separator, const struct read_options *options)
{
	struct names distinct = { 0 };
	size_t score = 0;

	while (line.at && distinct.count < MAX_CELLS) {
		struct span cell = table_cell_next(&line, separator);
		size_t before = distinct.count;

		if (cell.length && names_add(&distinct, cell) == before)
			score += before < 64 && (names_time(cell, options) ||
						 names_work(cell, options))
					 ? MAX_CELLS
					 : 1;
	}
	names_free(&distinct);
	return score;
}

/* Finds the first row of numbers, and the header among the lines above it. */
static bool find_header(struct table_layout *layout, struct span text,
			const struct read_options *options, struct span *header)
{
	struct span rest = text;
	size_t best = 0;

	for (size_t number = 0; rest.length && number < MAX_TITLE_LINES; number++) {
		struct span line = line_next(&rest);
		struct census census = take_census(line, layout->separator);

		layout->body_offset = (size_t)(line.at - text.at);
		layout->body_line = number;
		if (best && census.numbers >= 2 && census.numbers >= census.texts)
			return census.cells <= layout->cells + 1 || best > MAX_CELLS;

		size_t score =
			census.texts >= 2 ? header_score(line, layout->separator, options) : 0;

		/* Numbers are no header, but for raw events beside named ones. */
		if (score > best && (!census.numbers || score > 2 * (size_t)MAX_CELLS)) {
			best = score;
			*header = line;
			layout->header_line = number;
			layout->cells = census.cells;
			layout->names_time_and_work = score >= 2 * (size_t)MAX_CELLS;
		}
	}
	/* A header alone, so that the message can say so. */
	layout->body_offset = text.length - rest.length;
	return layout->names_time_and_work;
}

/* Sets the decimal mark, and returns for each cell how many more rows have text there than a
 * number. */
static int *survey_body(struct table_layout *layout, struct span body)
{
	int *textual = xcalloc(layout->cells, sizeof(*textual));
	size_t seen = 0;

	while (body.length && seen < MAX_PROBE_CELLS) {
		struct span line = line_next(&body);

		if (!has_two_numbers(line, layout->separator))
			continue;
		for (size_t i = 0; line.at && i < layout->cells; i++, seen++) {
			struct span cell = table_cell_next(&line, layout->separator);
			enum cell kind = kind_of(cell);

			textual[i] += (kind == CELL_TEXT) - (kind == CELL_NUMBER);
			if (!layout->decimal_mark && kind == CELL_NUMBER)
				layout->decimal_mark = number_decimal_mark(cell);
		}
	}
	if (!layout->decimal_mark && layout->separator == ',')
		layout->decimal_mark = '.';
	return textual;
}

/* Without the quotes that CSV doubles, and the apostrophe that keeps a spreadsheet from running
 * it. */
static char *column_name(struct span cell)
{
	if (span_starts(cell, "Unnamed: ")) /* pandas, for an empty cell */
		cell.length = 0;
	if (cell.length > 1 && cell.at[0] == '\'' && strchr("=+-@", cell.at[1]))
		cell = span_skip(cell, 1);

	char *name = xstrndup(cell.at, cell.length);

	for (char *quote = name; (quote = strstr(quote, "\"\"")); quote++)
		memmove(quote, quote + 1, strlen(quote));
	return name;
}

static bool repeats(const char *name, const char *first)
{
	size_t length = strlen(first);

	/* pandas makes cycles.1 of the second cycles. */
	return !*name || !strcmp(name, first) || event_same(name, first) ||
	       (!strncmp(name, first, length) && name[length] == '.' &&
		span_is_digits(span_of(name + length + 1)));
}

static bool has_triples(const struct header_column *columns, size_t count,
			const struct read_options *options)
{
	if (count < 3 || !*columns[0].name || !*columns[1].name)
		return false;
	/* With one metric nothing repeats, and Time and Work in other columns mean a plain
	 * table. */
	if (count < 6)
		return (count == 3 ||
			(repeats(columns[3].name, columns[0].name) && *columns[3].name)) &&
		       !names_time(span_of(columns[1].name), options) &&
		       !names_time(span_of(columns[2].name), options) &&
		       !names_work(span_of(columns[0].name), options) &&
		       !names_work(span_of(columns[2].name), options);
	for (size_t i = 3; i + 2 < count; i += 3)
		if (!repeats(columns[i].name, columns[0].name) ||
		    !repeats(columns[i + 1].name, columns[1].name))
			return false;
	return true;
}

static void reverse_columns(struct table_layout *layout)
{
	for (size_t i = 0; i < layout->columns.count / 2; i++) {
		struct header_column *left = &layout->columns.at[i],
				     *right = &LAST(layout->columns) - i, kept = *left;

		*left = *right;
		*right = kept;
	}
}

static void keep_triples(struct table_layout *layout)
{
	layout->triples = true;
	while (layout->columns.count % 3) {
		layout->left_over += *LAST(layout->columns).name != '\0';
		free(layout->columns.at[--layout->columns.count].name);
	}
}

bool table_is_label(struct span name)
{
	return span_is_any(name, label_words);
}

static void keep_events(struct table_layout *layout, const struct read_options *options)
{
	size_t kept = 0;

	EACH (column, layout->columns) {
		struct span name = span_of(column->name);

		if (name.length && (!table_is_label(name) || names_time(name, options) ||
				    names_work(name, options)))
			layout->columns.at[kept++] = *column;
		else
			free(column->name);
	}
	layout->columns.count = kept;
}

/* Both the header's first name and the first number under it come after other words. */
static struct span prefix_of(struct span header, struct span body, char separator)
{
	struct span line = line_next(&body), name = table_cell_next(&header, separator),
		    cell = table_cell_next(&line, separator);
	const char *in_name = name.length ? memrchr(name.at, ' ', name.length) : NULL,
		   *in_cell = cell.length ? memrchr(cell.at, ' ', cell.length) : NULL;

	if (!in_name || !in_cell || name.at[0] != cell.at[0] || kind_of(cell) != CELL_TEXT ||
	    kind_of(span_between(in_cell + 1, span_end(cell))) != CELL_NUMBER)
		return (struct span){ 0 };
	return span_between(name.at, in_name);
}

static void find_columns(struct table_layout *layout, struct span header, struct span body,
			 const struct read_options *options)
{
	int *textual = survey_body(layout, body);

	if (span_starts(header, "#")) /* as NumPy writes a header */
		header = span_skip(header, 1);
	else if (header.at)
		layout->prefix = prefix_of(header, body, layout->separator);
	for (size_t i = 0; header.at && i < layout->cells; i++) {
		char *name = column_name(table_cell_next(&header, layout->separator));

		if (textual[i] <= 0 && (*name || layout->columns.count))
			*APPEND(layout->columns) = (struct header_column){ name, i };
		else
			free(name);
	}
	free(textual);
	while (layout->columns.count && !*LAST(layout->columns).name)
		free(layout->columns.at[--layout->columns.count].name);
	for (int turn = 0; turn < 2; turn++) {
		if ((!turn || layout->columns.count >= 6) &&
		    has_triples(layout->columns.at, layout->columns.count, options)) {
			keep_triples(layout);
			return;
		}
		reverse_columns(layout);
	}
	keep_events(layout, options);
}

/* Fills in all but the columns, and returns the header. */
static struct span find_shape(struct table_layout *layout, struct span text,
			      const struct read_options *options)
{
	struct span header = { 0 };

	*layout = (struct table_layout){ 0 };
	for (const char *separator = "\t;,| "; *separator; separator++) {
		struct table_layout tried = { .separator = *separator };
		struct span its_header = { 0 };

		/* Any prose with numbers under it has the shape of a table with blanks between
		 * columns. */
		if (span_find(text, (char[]){ *separator, 0 }) &&
		    find_header(&tried, text, options, &its_header) &&
		    (tried.names_time_and_work || *separator != ' ') &&
		    (!layout->cells || tried.names_time_and_work > layout->names_time_and_work)) {
			*layout = tried;
			header = its_header;
		}
		if (layout->names_time_and_work)
			break;
	}
	return header;
}

bool table_layout_exists(struct span text, const struct read_options *options)
{
	struct table_layout layout;

	find_shape(&layout, text, options);
	return layout.cells;
}

void table_layout_find(struct table_layout *layout, struct span text,
		       const struct read_options *options)
{
	struct span header = find_shape(layout, text, options);

	if (layout->cells)
		find_columns(layout, header, span_skip(text, layout->body_offset), options);
}

void table_layout_free(struct table_layout *layout)
{
	EACH (column, layout->columns)
		free(column->name);
	free(layout->columns.at);
}

struct span table_buffered(const struct input *input)
{
	struct span text = input_buffered(input);

	while (!input->ended && text.length && text.at[text.length - 1] != '\n' &&
	       text.at[text.length - 1] != '\r')
		text.length--;
	return text;
}
