#include "read/stat/columns.h"

#include "counts/event.h"
#include "read/number.h"
#include "read/stat/metric.h"

#define PLACE_NAMES "cpu core socket die cluster cache node thread"
#define HEAD_NAMES PLACE_NAMES " # time interval cpus aggregate-number comm-pid"

enum { MOST_HEAD_CELLS = 3 };

static void add_column(struct columns *columns, struct span name)
{
	struct row row = EMPTY_ROW;
	struct metric_column *column = &columns->at[columns->count++];

	row.kind = ROW_METRIC;
	row_take_metric(span_of(""), name, &row);
	*column = (struct metric_column){ row.metric >= METRIC_NODE ? row.metric : METRIC_NONE,
					  row.printer, false };
	for (const struct metric_column *earlier = columns->at; earlier < column; earlier++)
		column->is_repeat |= column->metric && earlier->metric == column->metric;
	columns->is_hybrid |= column->is_repeat;
}

/* Before Linux 6.4 the names had two words: "bad speculation". Since then a unit stands before
 * one. */
static struct span next_name(struct span *line)
{
	struct span first = span_word(line), rest = *line, second = span_word(&rest);
	struct row row;

	if (!second.length ||
	    !(span_is(first, "%") || row_take_node(span_between(first.at, span_end(second)), &row)))
		return first;
	*line = rest;
	return span_between(first.at, span_end(second));
}

static size_t nodes_in(const struct columns *columns)
{
	size_t count = 0;

	for (size_t i = 0; i < columns->count; i++)
		count += columns->at[i].metric != METRIC_NONE;
	return count;
}

static char separator_of(struct span line)
{
	for (const char *each = ",;|\t"; *each; each++)
		if (line.length && memchr(line.at, *each, line.length))
			return *each;
	return 0;
}

bool columns_take_header(struct columns *columns, struct span line)
{
	if (!(span_find(line, "tma_") || span_find(line, "retiring") ||
	      span_find(line, "_bound")) ||
	    span_starts(span_trim(line), "{"))
		return false;

	struct columns header = { .separator = separator_of(line) };

	while ((line = span_trim(line)).length && header.count < MAX_COLUMNS) {
		struct span name = header.separator ? span_trim(span_cut(&line, header.separator))
						    : next_name(&line);
		double number;

		/* A table of counts may have columns of shares too. */
		if (number_parse(name, '.', &number) ||
		    (name.length && event_is_generic(name) && !span_is_any(name, HEAD_NAMES)))
			return false;
		if (header.count || (name.length && !span_is_any(name, HEAD_NAMES)))
			add_column(&header, name);
	}
	if (nodes_in(&header) < 2)
		return false;
	*columns = header;
	return true;
}

static bool take_json(struct columns *columns, struct span line, struct column_values *values)
{
	struct columns header = { 0 };
	struct span key, value;

	while (json_take_member(&line, &key, &value) && header.count < MAX_COLUMNS) {
		if (span_is(key, "interval")) {
			number_parse(value, '.', &values->head.time);
		} else if (span_is_any(key, PLACE_NAMES)) {
			values->head.place = value;
		} else if (span_starts(key, "%") || span_starts(key, "percent")) {
			values->at[header.count] = value;
			add_column(&header, key);
		}
	}
	if (nodes_in(&header))
		*columns = header;
	return nodes_in(&header);
}

static bool take_head(struct span cell, struct row *head)
{
	if (is_time_stamp(cell) && isnan(head->time))
		return number_parse(cell, '.', &head->time);
	if (span_is_digits(cell))
		return is_summed_place(head->place);
	head->place = cell;
	return is_cpu_place(cell) || is_summed_place(cell) || is_thread_place(cell);
}

static bool is_value(struct span cell)
{
	struct row row;

	row_take_metric_value(span_cut(&cell, '%'), 1, &row);
	return !isnan(row.metric_value);
}

bool columns_take_values(struct columns *columns, struct span line, struct column_values *values)
{
	struct span cells[MOST_HEAD_CELLS + MAX_COLUMNS + 1];
	size_t count = 0, numbers = 0;

	values->head = EMPTY_ROW;
	if (span_starts(line = span_trim(line), "{"))
		return take_json(columns, line, values);
	while (columns->count && line.length && count <= MOST_HEAD_CELLS + columns->count)
		cells[count++] = columns->separator ? span_trim(span_cut(&line, columns->separator))
						    : span_word(&line);
	if (!count || count < columns->count || line.length)
		return false;
	for (size_t i = 0; i < count - columns->count; i++)
		if (!take_head(cells[i], &values->head))
			return false;
	for (size_t i = 0; i < columns->count; i++) {
		struct span cell = values->at[i] = cells[count - columns->count + i];

		/* A value is missing, and the time or the number of CPUs has moved into its
		 * place. */
		if (is_time_stamp(cell) || span_is_digits(cell) ||
		    (cell.length && !is_value(cell) && !span_find(cell, "nan")))
			return false;
		numbers += is_value(cell);
	}
	return numbers;
}

struct row columns_row(const struct columns *columns, const struct column_values *values,
		       size_t column)
{
	struct row row = values->head;
	struct span cell = values->at[column];

	row.kind = ROW_METRIC;
	row.layout = LAYOUT_SHARES;
	row.metric = columns->at[column].metric;
	row.printer = columns->at[column].printer;
	if (columns->is_hybrid)
		row.unit = span_of(columns->at[column].is_repeat ? "cpu_atom" : "cpu_core");
	row_take_metric_value(span_cut(&cell, '%'), 1, &row);
	return row;
}
