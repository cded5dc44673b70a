/*
 * perf stat -x SEP:
 *   [time,] [place, [n,]] value, unit, event, [cgroup,] [spread%,] run_ns, share, metric, unit
 * Nothing is quoted, and names, commands and decimal commas may all hold the separator. So the
 * row is read outwards from the first place where a value and an event stand side by side.
 */
#include "read/fields.h"
#include "read/number.h"
#include "read/stat/metric.h"
#include "read/stat/row.h"

enum { MAX_FIELDS = 48, MAX_SEPARATOR = 4 };

struct line {
	struct span field[MAX_FIELDS + 4]; /* empty ones follow the last */
	size_t count;
	size_t metric_at; /* the field after the running share */
	struct span separator;
	char decimal_mark;
	bool split_decimals; /* the decimal mark is the separator */
};

static struct span fields_joined(const struct line *line, size_t first, size_t last)
{
	return span_between(line->field[first].at, span_end(line->field[last]));
}

static bool is_number(struct span text)
{
	double value;

	return number_parse(text, '.', &value) || number_parse(text, ',', &value);
}

/* The last field of the name that starts at first: pmu/a=1,b=2/ takes several. */
static size_t name_end(const struct line *line, size_t first)
{
	struct span inside = line->field[first];
	size_t last = first;

	span_cut(&inside, '/');
	if (inside.length && !span_find(inside, "/"))
		for (size_t i = first + 1;
		     i < line->count && last == first && !is_number(line->field[i]); i++)
			if (span_find(line->field[i], "/"))
				last = i;
	while (span_is(line->separator, ":") && is_event_name(line->field[last + 1]))
		last++;
	return last;
}

static bool take_spread(const struct line *line, size_t *at, struct row *row)
{
	size_t last = *at + (span_is(line->separator, ",") && span_is_digits(line->field[*at]));
	struct span text = line->field[last];
	double percent;

	if (!text.length || text.at[text.length - 1] != '%')
		return false;
	text = fields_joined(line, *at, last);
	text.length--;
	if (!number_parse_either(text, &percent))
		return false;
	row->spread = (float)(percent / 100);
	*at = last + 1;
	return true;
}

/* Reads run_ns and the share, which also shows the row's decimal mark. */
static bool take_share(struct line *line, size_t at, struct row *row)
{
	struct span share = line->field[at + 1], decimals = line->field[at + 2];
	double percent;

	line->split_decimals = span_is(line->separator, ",") && span_is_digits(share) &&
			       decimals.length == 2 && span_is_digits(decimals) &&
			       !is_event_name(line->field[at + 3]);
	if (line->split_decimals)
		share = fields_joined(line, at + 1, at + 2);
	if (span_find(share, ","))
		line->decimal_mark = ',';
	if (!number_parse(line->field[at], line->decimal_mark, &row->run_ns) ||
	    !number_parse(share, line->decimal_mark, &percent) || percent > 1000)
		return false;
	row->running = (float)(fmin(percent, 100) / 100);
	line->metric_at = at + 2 + line->split_decimals;
	row->open_ended = line->metric_at >= line->count && !span_find(share, ".00");
	return true;
}

static bool all_empty(const struct line *line, size_t from)
{
	while (from < line->count && !line->field[from].length)
		from++;
	return from >= line->count;
}

static bool take_tail(struct line *line, size_t at, struct row *row)
{
	/* A cgroup may be called 1234; then three numbers follow the event, of which two are
	 * whole. */
	bool cgroup = !is_number(line->field[at]) ||
		      (span_is_digits(line->field[at + 1]) && line->field[at + 1].length > 3);

	if (!take_spread(line, &at, row) && cgroup && at < line->count) {
		row->cgroup = line->field[at++];
		take_spread(line, &at, row);
	}
	/* Before Linux 4.1, the row ended here. */
	row->bare = all_empty(line, at);
	return row->bare ? !is_blank(line->separator.at[0]) || line->separator.at[0] == '\t'
			 : take_share(line, at, row);
}

/* Reads the time and the place, which must fill the fields before end. */
static bool take_head(const struct line *line, size_t end, struct row *row)
{
	struct span first = line->field[0];
	size_t at = 0;

	row->summary = end && span_is(first, "summary");
	if (end && (row->summary || number_parse_either(first, &row->time)))
		at++;
	if (at == end)
		return true;
	row->place = line->field[at];
	if (is_summed_place(row->place))
		return at + 1 == end || (at + 2 == end && span_is_digits(line->field[at + 1]));
	row->place = fields_joined(line, at, end - 1);
	return is_cpu_place(row->place) || is_thread_place(row->place);
}

static bool take_value(const struct line *line, size_t at, struct row *row)
{
	struct span text = line->field[at];

	if (row_take_missing(text, row))
		return take_head(line, at, row);
	/* "99,87" in two fields. A whole number before it is no time stamp, but may count CPUs. */
	if (line->split_decimals && at && span_is_digits(line->field[at - 1]) &&
	    !(at > 1 && is_summed_place(line->field[at - 2])))
		text = fields_joined(line, at - 1, at), at--;

	char mark = line->decimal_mark, proven = number_decimal_mark(text);

	row->has_decimals = !span_is_digits(text);
	return number_parse(text, proven ? proven : mark, &row->value) && take_head(line, at, row);
}

/* The line's last words are a metric's unit, and the field before them is its value. */
static void take_metric(const struct line *line, size_t from, struct row *row)
{
	size_t at = from, last = line->count;

	while (last > from && !line->field[last - 1].length)
		last--;
	while (at < last && (!line->field[at].length || is_digit(line->field[at].at[0]) ||
			     line->field[at].at[0] == '-' || span_is(line->field[at], "nan")))
		at++;
	if (at == from || at == last)
		return;

	struct span unit = fields_joined(line, at, last - 1);
	bool split = span_is(line->separator, ",") && at >= from + 2 &&
		     span_is_digits(line->field[at - 2]) && span_is_digits(line->field[at - 1]);

	if (row->kind == ROW_COUNT || !row_take_heading(unit, row))
		row_take_metric(fields_joined(line, at - 1 - split, at - 1), unit, row);
}

static bool can_be_unit(struct span text)
{
	return !is_number(text) && !span_starts(text, "<not ");
}

/* Before Linux 3.14 there was no unit column. */
static bool take_row(struct line *line, size_t value, bool has_unit, struct row *row)
{
	size_t name = value + 1 + has_unit, last = name_end(line, name);

	*row = EMPTY_ROW;
	row->kind = ROW_COUNT;
	line->decimal_mark = '.';
	line->split_decimals = false;
	if (!line->field[name].length || (has_unit && !can_be_unit(line->field[value + 1])))
		return false;
	row->event = fields_joined(line, name, last);
	if (has_unit)
		row->unit = line->field[value + 1];
	if (!is_loose_event_name(row->event) || !take_tail(line, last + 1, row) ||
	    (row->bare ? !is_event_name(row->event) : !has_unit) || !take_value(line, value, row))
		return false;
	if (!row->bare)
		take_metric(line, line->metric_at, row);
	return true;
}

/*
 * After the time and the place, all is empty up to the metric. The first row for an event that perf
 * hides has that event's run time and share as well.
 */
static bool take_metric_row(struct line *line, struct row *row)
{
	size_t at = 0;

	while (at < line->count && line->field[at].length)
		at++;
	*row = EMPTY_ROW;
	row->kind = ROW_METRIC;
	line->decimal_mark = '.';
	if (at + 2 >= line->count || !take_head(line, at, row) ||
	    (is_number(line->field[0]) && !number_decimal_mark(line->field[0])))
		return false;
	line->metric_at = ++at;
	if (line->field[at].length) {
		take_spread(line, &at, row);
		if (!take_share(line, at, row) || line->metric_at + 4 > line->count)
			return false;
	}
	take_metric(line, line->metric_at, row);
	return line->separator.at[0] != ' ' || row->metric || row->is_heading;
}

static void split_line(struct span text, struct line *line)
{
	*line = (struct line){ .separator = line->separator };
	while (text.at && line->count < MAX_FIELDS)
		line->field[line->count++] = field_next(&text, line->separator);
}

bool row_from_csv(struct span text, struct span separator, struct row *row)
{
	struct line line = { .separator = separator };

	split_line(separator.at[0] == ' ' ? span_trim(text) : text, &line);
	for (int has_unit = 1; has_unit >= 0; has_unit--)
		for (size_t at = 0; at + 1 + (size_t)has_unit < line.count; at++)
			if (line.field[at].length &&
			    (is_digit(line.field[at].at[0]) || line.field[at].at[0] == '<') &&
			    take_row(&line, at, has_unit, row))
				return true;
	if (separator.at[0] == ' ')
		split_line(text, &line);
	return take_metric_row(&line, row);
}

/* count[(ms)],event,rate,its unit,... */
bool row_from_simpleperf_csv(struct span text, struct row *row)
{
	struct line line = { .separator = span_of(span_find(text, "\t")	 ? "\t"
						  : span_find(text, ";") ? ";"
									 : ",") };

	split_line(text, &line);
	*row = EMPTY_ROW;
	row->layout = LAYOUT_SIMPLEPERF;
	if (line.count >= 3 && span_is(line.field[0], "Total test time")) {
		row->kind = ROW_ELAPSED;
		return number_parse_either(line.field[1], &row->value);
	}
	row->kind = ROW_COUNT;
	row->event = line.field[1];
	return line.count >= 4 && is_event_name(row->event) && !is_event_name(line.field[2]) &&
	       number_parse(row_take_milliseconds(line.field[0], row), '.', &row->value);
}

struct span csv_unusual_separator(struct span line)
{
	for (size_t i = 1; i < line.length; i++) {
		size_t length = 0;

		if (!is_digit(line.at[i - 1]))
			continue;
		while (i + length < line.length && length <= MAX_SEPARATOR &&
		       !is_digit(line.at[i + length]))
			length++;

		struct span share = span_skip(line, i + length),
			    separator = { line.at + i, length };
		size_t digits = span_digits(share);

		if (length && length <= MAX_SEPARATOR && digits && digits <= 3 &&
		    share.length >= digits + 3 + length &&
		    span_digits(span_skip(share, digits + 1)) == 2 &&
		    !memcmp(share.at + digits + 3, separator.at, length))
			return separator;
	}
	return (struct span){ 0 };
}

/* Up to the next separator, or the next byte that no plain name has, such as a blank. */
static inline const char *scan_name(const char *text, char separator, struct span *name)
{
	const uint64_t ones = EACH_BYTE(1);

	for (const char *at = text;; at += 8) {
		uint64_t word = word_at(at), match = word ^ EACH_BYTE(separator);
		uint64_t stops =
			(((match - ones) & ~match) | (word - ones * '!') | word) & ones * 0x80;

		if (stops) {
			*name = span_between(text, at + __builtin_ctzll(stops) / 8);
			return *span_end(*name) == separator ? span_end(*name) + 1 : NULL;
		}
	}
}

const char *row_from_plain_csv(const char *at, const char *end, char separator, struct row *row)
{
	size_t decimals;
	int64_t run_ns;
	double percent;

	*row = EMPTY_ROW;
	row->kind = ROW_COUNT;
	while (*at == ' ')
		at++;
	at = scan_decimal(at, &row->time, &decimals);
	if (!at || decimals != 9 || *at++ != separator)
		return NULL;
	if (*at == 'C' &&
	    (!(at = scan_name(at, separator, &row->place)) || !is_cpu_place(row->place)))
		return NULL;
	at = scan_decimal(at, &row->value, &decimals);
	if (!at || *at++ != separator || is_digit(*at))
		return NULL;
	row->has_decimals = decimals > 0;
	at = *at == separator ? at + 1 : scan_name(at, separator, &row->unit);
	if (!at || (unsigned char)((*at | 0x20) - 'a') >= 26 ||
	    !(at = scan_name(at, separator, &row->event)))
		return NULL;

	const char *share = scan_digits(at, &run_ns);

	if (share == at || *share++ != separator)
		return NULL;
	at = scan_decimal(share, &percent, &decimals);
	if (!at || decimals != 2 || percent > 100 || *at != separator)
		return NULL;
	row->run_ns = (double)run_ns;
	row->running = (float)(percent / 100);
	if (at[1] == separator && at[2] == '\n')
		return at + 3;

	struct span unit = span_between(at + 1, memchr(at, '\n', (size_t)(end - at))),
		    value = span_cut(&unit, separator);

	if (span_starts(unit, "%") || span_starts(unit, "percent"))
		row_take_metric(value, unit, row);
	return span_end(unit) + 1;
}
