/* Follows the rows through runs and intervals, and tells perf's from what got mixed in with
 * them. */
#include "read/stat/stat.h"

#include <ctype.h>

#include "base/text.h"
#include "counts/hints.h"
#include "read/lines.h"
#include "read/number.h"
#include "read/saved/lines.h"
#include "read/stat/columns.h"
#include "read/stat/dialect.h"
#include "read/stat/interval.h"
#include "read/stat/repeats.h"
#include "read/stat/shares.h"

/* How many lines something happened to, and the first of them. */
struct incidents {
	size_t count, line;
};

struct reader {
	struct source *source;
	struct interval interval;
	struct saved_lines saved;
	size_t line;
	bool any_rows;

	/* Of the current run. */
	enum stat_layout layout;
	bool in_table; /* between the human layout's title and its footer */
	bool in_footer; /* the elapsed time has come, and user and sys may follow */
	struct shares shares;
	struct columns columns;
	bool saw_words; /* in a foreign line since the title; those of --table have none */
	bool full_rows; /* CSV rows have a run time */
	double torn_fraction; /* of the time stamp in the last foreign line */
	bool saw_fragment; /* a row without a time among rows with one */
	bool novel_name; /* the last row's event was in no interval before */
	struct row nameless; /* waits for its name on the next line */

	struct incidents foreign, torn, cut, restarts, newcomers;
	double first_test_time; /* of simpleperf's tables */
	size_t tables, tables_in_step;
};

static void note(struct incidents *incidents, size_t line)
{
	if (!incidents->count++)
		incidents->line = line;
}

static void tear(struct reader *reader)
{
	if (!reader->interval.slice.torn)
		note(&reader->torn, reader->line);
	reader->interval.slice.torn = true;
}

static bool in_timed_run(const struct reader *reader)
{
	return reader->interval.slice.timed;
}

static int end_run(struct reader *reader, struct error *error)
{
	struct slice *slice = &reader->interval.slice;

	slice->edge = slice->timed;
	if (interval_flush(&reader->interval, error))
		return -1;
	*slice = (struct slice){ .start = 0,
				 .end = NAN,
				 .interval = slice->interval,
				 .run = slice->run + slice->timed };
	reader->interval.footer = EMPTY_FOOTER;
	reader->shares = (struct shares){ 0 };
	reader->full_rows = reader->in_table = reader->in_footer = reader->saw_fragment = false;
	return 0;
}

static bool same_fraction(double time, double fraction)
{
	return !isnan(fraction) && fabs(time - floor(time) - fraction) < 5e-10;
}

static int start_interval(struct reader *reader, double time, struct error *error)
{
	struct slice *slice = &reader->interval.slice;

	if (time > slice->end && slice->timed) {
		if (interval_flush(&reader->interval, error))
			return -1;
		slice->start = slice->end;
	} else {
		if (slice->timed)
			note(&reader->restarts, reader->line);
		if (end_run(reader, error))
			return -1;
	}
	slice->edge = !slice->timed;
	slice->timed = true;
	slice->end = time;
	if (same_fraction(time, reader->torn_fraction))
		tear(reader);
	reader->torn_fraction = NAN;
	reader->saw_fragment = false;
	return 0;
}

static void take_foreign(struct reader *reader, const struct row *row)
{
	note(&reader->foreign, reader->line);
	for (size_t i = 0; i < row->line.length && !reader->saw_words; i++)
		reader->saw_words = isalpha((unsigned char)row->line.at[i]);
	if (reader->novel_name && reader->interval.counts.count) {
		interval_drop_last(&reader->interval);
		tear(reader);
	}
	if (in_timed_run(reader) &&
	    same_fraction(reader->interval.slice.end, row->time - floor(row->time)))
		tear(reader);
	else if (!isnan(row->time))
		reader->torn_fraction = row->time - floor(row->time);
	reader->novel_name = false;
}

/* Whether a row that could be anybody's stands where perf's would. */
static bool fits_context(const struct reader *reader, const struct row *row)
{
	if (row->layout == LAYOUT_SIMPLEPERF)
		return reader->in_table;
	if (row->layout == LAYOUT_CSV)
		return !row->bare || (!reader->full_rows &&
				      (reader->any_rows ? reader->layout == LAYOUT_CSV : true));
	return row->layout == LAYOUT_JSON || reader->in_table || row_is_convincing(row) ||
	       (row->layout == reader->layout && reader->interval.counts.count &&
		!in_timed_run(reader) && !reader->in_footer && is_event_name(row->event));
}

/* perf counts the same events in every interval, so a new name is suspect. */
static bool is_novel(const struct reader *reader, const struct row *row)
{
	return in_timed_run(reader) && !reader->interval.slice.edge &&
	       !span_equal(row->event, interval_expected(&reader->interval)) &&
	       names_find(&reader->source->recording->spellings, row->event) == NO_NAME;
}

/* The expected name with something stuck to it, that does not make it another event's. */
static bool is_smeared(const struct reader *reader, const struct row *row)
{
	struct span expected = interval_expected(&reader->interval);

	return expected.length && !row->place.length && !event_is_generic(row->event) &&
	       memmem(row->event.at, row->event.length, expected.at, expected.length);
}

static int take_count(struct reader *reader, const struct row *row, struct error *error)
{
	struct slice *slice = &reader->interval.slice;
	struct row respelt;

	if (!fits_context(reader, row)) {
		take_foreign(reader, row);
		return 0;
	}
	if (reader->in_footer && end_run(reader, error))
		return -1;
	if (isnan(row->time) && slice->timed) {
		/* The totals of --summary, or else the second half of a torn row. */
		reader->saw_fragment = true;
		return 0;
	}
	if (!isnan(row->time) && (row->time != slice->end || !slice->timed) &&
	    start_interval(reader, row->time, error))
		return -1;
	if (reader->saw_fragment)
		tear(reader);
	if (!row->bare && row->layout == LAYOUT_CSV && !reader->full_rows) {
		/* Rows without a run time before this one were not an old perf's after all. */
		if (reader->interval.counts.count && slice->timed)
			tear(reader);
		reader->interval.counts.count = reader->interval.origins.count = 0;
		reader->full_rows = true;
	}
	shares_before_count(&reader->shares, &reader->interval, row);
	reader->novel_name = is_novel(reader, row);
	if (reader->novel_name &&
	    event_is_respelt(row->event, interval_expected(&reader->interval))) {
		respelt = *row;
		respelt.event = interval_expected(&reader->interval);
		row = &respelt;
		reader->novel_name = false;
	}
	if (reader->novel_name && is_smeared(reader, row)) {
		reader->novel_name = false;
		tear(reader);
		return 0;
	}
	if (reader->novel_name && !row->place.length && !row->bare)
		note(&reader->newcomers, reader->line);
	reader->any_rows = true;
	reader->layout = row->layout;
	return interval_add(&reader->interval, row, error) ||
			       shares_after_count(&reader->shares, &reader->interval, row, error)
		       ? -1
		       : 0;
}

static int take_metric(struct reader *reader, const struct row *row, struct error *error)
{
	struct slice *slice = &reader->interval.slice;
	bool is_topdown = row->is_heading || row->metric >= METRIC_NODE;

	if (isnan(row->time) && slice->timed)
		return 0;
	if (is_topdown) {
		if ((reader->in_footer && end_run(reader, error)) ||
		    (!isnan(row->time) && (row->time != slice->end || !slice->timed) &&
		     start_interval(reader, row->time, error)))
			return -1;
		reader->any_rows = true;
		reader->novel_name = false;
		reader->full_rows |= row->layout == LAYOUT_CSV;
	}
	return shares_take(&reader->shares, &reader->interval, row, error);
}

static int take_title(struct reader *reader, const struct row *row, struct error *error)
{
	/* After intervals, a title opens the totals of --summary. */
	if (!in_timed_run(reader) || reader->in_footer) {
		if (end_run(reader, error))
			return -1;
		reader->interval.footer.repeats = row->value;
		if (row->event.length)
			reader->interval.slice.command =
				recording_command(reader->source->recording, row->event);
	}
	reader->in_table = true;
	reader->saw_words = false;
	reader->tables += row->layout == LAYOUT_SIMPLEPERF;
	return 0;
}

/* perf stat --null counts nothing. The elapsed time is an event too, under this name. */
static int take_null_run(struct reader *reader, const struct row *elapsed, struct error *error)
{
	struct row row = *elapsed;

	if (!reader->in_table || in_timed_run(reader) || reader->interval.counts.count ||
	    reader->saw_words)
		return 0;
	row.event = span_of("duration_time");
	row.value = round(elapsed->value * 1e9);
	reader->any_rows = true;
	return interval_add(&reader->interval, &row, error);
}

static int take_elapsed(struct reader *reader, const struct row *row, struct error *error)
{
	if ((reader->in_footer && end_run(reader, error)) || take_null_run(reader, row, error))
		return -1;
	if (!in_timed_run(reader))
		reader->interval.slice.end = row->value;
	reader->interval.footer.elapsed = row->value;
	reader->interval.footer.spread = row->spread;
	reader->in_table = false;
	reader->in_footer = true;
	if (reader->tables == 1)
		reader->first_test_time = row->value;
	reader->tables_in_step +=
		fabs(row->value / reader->first_test_time - (double)reader->tables) < 0.5;
	return 0;
}

static int take_late_name(struct reader *reader, const struct row *row, struct error *error)
{
	struct row whole = reader->nameless;
	struct span rest = row->event;

	reader->nameless.kind = ROW_FOREIGN;
	whole.event = span_word(&rest);
	if (is_event_name(whole.event))
		return take_count(reader, &whole, error);
	take_foreign(reader, row);
	return 0;
}

/* Sets *is_taken if the line is of a table of metrics. */
static int take_columns(struct reader *reader, struct span line, bool *is_taken,
			struct error *error)
{
	struct column_values values;

	*is_taken = columns_take_header(&reader->columns, line);
	if (*is_taken || !columns_take_values(&reader->columns, line, &values))
		return 0;
	*is_taken = true;
	for (size_t i = 0; i < reader->columns.count; i++) {
		struct row share = columns_row(&reader->columns, &values, i);

		if (share.metric && take_metric(reader, &share, error))
			return -1;
	}
	return 0;
}

static int take_row(struct reader *reader, const struct row *row, struct error *error)
{
	bool is_taken = false;

	/* The peers print headings, descriptions and other metrics between the shares. */
	if (reader->source->recording->printer >= PRINTER_TOPLEV && row->layout != LAYOUT_SHARES)
		return 0;
	if (row->line.length && row->kind <= ROW_METRIC && !row->metric &&
	    !row_is_convincing(row) && take_columns(reader, row->line, &is_taken, error))
		return -1;
	if (is_taken)
		return 0;
	switch (row->kind) {
	case ROW_COUNT:
		if (row->event.length)
			return take_count(reader, row, error);
		reader->nameless = *row;
		/* The text that they point to may be gone by the next line. */
		reader->nameless.unit = reader->nameless.place = (struct span){ 0 };
		return 0;
	case ROW_FOREIGN:
		if (reader->nameless.kind == ROW_COUNT)
			return take_late_name(reader, row, error);
		if (signal_in_message(row->event))
			reader->source->recording->ending.signal = signal_in_message(row->event);
		take_foreign(reader, row);
		return 0;
	case ROW_SAVED:
		return (((in_timed_run(reader) && !saved_lines_is_of_trace(row->event)) ||
			 saved_lines_is_edge(row->event)) &&
			end_run(reader, error))
			       ? -1
			       : saved_lines_take(&reader->saved, reader->source, row->event,
						  error);
	case ROW_METRIC:
		return take_metric(reader, row, error);
	case ROW_TITLE:
		return take_title(reader, row, error);
	case ROW_ELAPSED:
		return take_elapsed(reader, row, error);
	case ROW_USER:
		reader->interval.footer.user = row->value;
		return 0;
	case ROW_SYSTEM:
		reader->interval.footer.system = row->value;
		return 0;
	default:
		return row->kind == ROW_STARTED ? end_run(reader, error) : 0;
	}
}

/* For the last line, when it has no line end. */
static bool is_cut_short(const struct reader *reader, const struct row *row)
{
	if (row->kind != ROW_COUNT)
		return row->kind == ROW_FOREIGN &&
		       (!isnan(row->time) || (row->event.length && is_digit(row->event.at[0])));
	if (row->layout == LAYOUT_CSV && reader->full_rows)
		return row->bare || (row->open_ended && row->running < 0.1f);
	if (!row->event.length || event_is_generic_start(row->event))
		return true;
	return row->bare && is_novel(reader, row);
}

/* Whether a fast row with the expected name would only be added to the interval. */
static bool is_steady(const struct reader *reader, double time)
{
	return in_timed_run(reader) && reader->interval.slice.end == time && reader->full_rows &&
	       !reader->in_footer && !reader->saw_fragment;
}

/* Takes one at least, and adds how many to *taken. */
static int take_some(struct reader *reader, const struct fast_row *fast_rows, size_t count,
		     double time, size_t *taken, struct error *error)
{
	size_t added = is_steady(reader, time)
			       ? interval_add_expected(&reader->interval, fast_rows, count)
			       : 0;

	if (!added) {
		struct row row = fast_row_expanded(fast_rows, time);

		++*taken;
		reader->line++;
		return take_count(reader, &row, error);
	}
	*taken += added;
	reader->line += added;
	reader->novel_name = false;
	shares_follow(&reader->shares, &reader->interval, fast_rows[added - 1].running,
		      fast_rows[added - 1].run_ns);
	return 0;
}

static int take_fast_rows(struct reader *reader, const struct row *row, struct error *error)
{
	const struct fast_row *fast_rows = (const void *)(row + 1);
	double time = row->time;

	for (size_t taken = 0; taken < row->fast_rows;) {
		if (!fast_rows[taken].name) {
			bool goes_on = is_steady(reader, time) && fast_rows[taken].value > time &&
				       isnan(reader->torn_fraction);
			struct repeats repeats = { 0 };

			time = fast_rows[taken++].value;
			if (goes_on && (start_interval(reader, time, error) ||
					(repeats_emit(&reader->interval, fast_rows + taken,
						      row->fast_rows - taken, &repeats, error))))
				return -1;
			time = repeats.fast_rows ? reader->interval.slice.end : time;
			taken += repeats.fast_rows;
			reader->line += repeats.lines;
		}
		if (take_some(reader, fast_rows + taken, row->fast_rows - taken, time, &taken,
			      error))
			return -1;
	}
	return 0;
}

static int consume(void *context, const struct chunk *chunk, struct error *error)
{
	struct reader *reader = context;

	reader->line = chunk->first_line;
	for (size_t at = 0; at < chunk->items.count;) {
		const struct row *row = (const void *)(chunk->items.at + at);

		at += sizeof(*row) + row->fast_rows * sizeof(struct fast_row);
		if (chunk->unterminated && at == chunk->items.count && is_cut_short(reader, row))
			note(&reader->cut, reader->line);
		else if (take_row(reader, row, error) || take_fast_rows(reader, row, error))
			return -1;
		reader->line += 1 + row->empty_lines;
	}
	/* Otherwise an interval is known to be whole only when the next begins. */
	if (reader->source->options->prompt && in_timed_run(reader) &&
	    reader->interval.counts.count == reader->interval.whole_size)
		return interval_flush(&reader->interval, error);
	return 0;
}

/* Blanks out colour codes, which script(1) keeps, and no-break spaces that a web page put between
 * columns. */
static struct span tidy(char *line, size_t length)
{
	char *to = line;

	for (struct span rest = { line, length }; rest.length; rest = span_skip(rest, 1)) {
		size_t space = wide_space(rest);

		if (span_starts(rest, "\033[")) {
			rest = span_skip(rest, 1 + strspn(rest.at + 2, "0123456789;"));
			rest = span_skip(rest, rest.length > 1);
		} else if (space) {
			*to++ = ' ';
			rest = span_skip(rest, space - 1);
		} else {
			*to++ = rest.at[0];
		}
	}
	return span_between(line, to);
}

static void parse_line(struct span line, struct dialect *dialect, struct row *row)
{
	struct span saved = saved_lines_text(line);

	if (!saved.length) {
		row_parse(line, dialect, row);
		row->line = line;
		return;
	}
	*row = EMPTY_ROW;
	row->kind = ROW_SAVED;
	row->event = saved;
}

static void parse(const void *context, struct chunk *chunk)
{
	struct dialect dialect = { 0 };
	char *end = chunk->text + chunk->length, plain_separator = ',';

	(void)context;
	for (char *line = chunk->text; line < end; chunk->lines++) {
		struct row *row = chunk_append(chunk, sizeof(*row));
		const char *next = row_from_plain_csv(line, end, plain_separator, row);

		if (next) {
			size_t at = chunk->items.count - sizeof(*row);
			uint32_t fast_rows = fast_rows_parse(chunk, line, &next, plain_separator);

			row = (void *)(chunk->items.at + at);
			row->fast_rows = fast_rows;
		} else {
			next = (const char *)memchr(line, '\n', (size_t)(end - line)) + 1;
			parse_line(tidy(line, (size_t)(next - 1 - line)), &dialect, row);
			if (dialect.separator[0] && !dialect.separator[1] &&
			    strchr(",;\t|", dialect.separator[0]))
				plain_separator = dialect.separator[0];
		}
		for (line += next - line; line < end && *line == '\n'; line++)
			row->empty_lines++;
		chunk->lines += row->empty_lines;
	}
}

enum match stat_recognises(struct span line)
{
	struct dialect dialect = { 0 };
	struct row row;
	struct columns columns;
	struct column_values values;
	char *copy = xcalloc(line.length + 1, 1);
	enum match match = MATCH_NO;

	columns.count = 0;
	line = tidy(memcpy(copy, line.at, line.length), line.length);
	row_parse(line, &dialect, &row);
	if (row_is_convincing(&row))
		match = row.bare && isnan(row.time) ? MATCH_PERHAPS : MATCH_SURELY;
	else if ((row.kind == ROW_TITLE && !row.bare) || (row.is_heading && row.metric) ||
		 row.layout == LAYOUT_SHARES || columns_take_header(&columns, line) ||
		 columns_take_values(&columns, line, &values))
		match = MATCH_SURELY;
	free(copy);
	return match;
}

static void report_incidents(const struct reader *reader)
{
	struct warnings *warnings = &reader->source->recording->warnings;

	if (reader->source->recording->printer < PRINTER_TOPLEV)
		source_note_skipped(reader->source, reader->foreign.count, reader->foreign.line);
	if (reader->torn.count)
		warnings_add(warnings, "torn-rows",
			     "dropped %zu interval%s in which other output tore a row, the first "
			     "at line %zu. Keep the two apart:  " SAFE_PIPE,
			     reader->torn.count, plural(reader->torn.count), reader->torn.line);
	if (reader->newcomers.count)
		warnings_add(warnings, "uneven-rows",
			     "line %zu has an event that no interval before it has. Check that "
			     "names are spelt alike throughout",
			     reader->newcomers.line);
	if (reader->restarts.count && reader->source->prefix.length)
		warnings_add(
			warnings, "mixed-writers",
			"the time goes back at line %zu. If the log mixes the lines of several "
			"processes, pick those of one with grep",
			reader->restarts.line);
	if (reader->tables > 1 && reader->tables_in_step == reader->tables)
		warnings_add(
			warnings, "running-totals",
			"these look like the tables of simpleperf stat --interval, and are read as "
			"separate runs. Keep only the last, which has the totals");
	if (reader->cut.count)
		RECORDING_CUT(reader->source->recording, "cut-short",
			      "line %zu, the last, is cut short and was left out",
			      reader->cut.line);
}

int stat_read(struct source *source, struct error *error)
{
	struct reader reader = { .source = source, .torn_fraction = NAN };
	struct line_reader lines = { parse, consume, &reader };

	interval_init(&reader.interval, source);
	reader.interval.slice.end = NAN;

	int status = lines_read(source, source->lines_skipped + 1, source->options->jobs, &lines,
				error) ||
		     end_run(&reader, error) || saved_lines_finish(&reader.saved, source, error);

	saved_lines_free(&reader.saved);
	interval_free(&reader.interval);
	report_incidents(&reader);
	if (!status && !reader.any_rows)
		return FAIL(error,
			    "%s:%zu: no rows of counts follow the title\n"
			    "With --metric-only, perf stat prints derived values alone, of which "
			    "only the top-down shares are of use: record "
			    "without it. Give simpleperf neither --per-thread nor --per-core.",
			    source->input.name, MAX(reader.foreign.line, 1));
	return status ? -1 : 0;
}
