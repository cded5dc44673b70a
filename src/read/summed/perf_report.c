/*
 * A saved perf report --stdio. Each event has a header, and a row for each function:
 *   [children%] self% [samples] [command] [module] [.] function
 * The call graphs under the rows are cut at a threshold, so they are passed over.
 */
#include <math.h>

#include "read/lines.h"
#include "read/number.h"
#include "read/summed/summed.h"
#include "read/summed/sums.h"

#define SAMPLES "# Samples:"
#define EVENT_COUNT "# Event count (approx.):"
#define REMEDY "\nGive the perf.data itself, or the output of perf script."

/* In points. Less may be what the rows lose by rounding. */
#define LEAST_REST 0.5

struct reader {
	struct stack_sums sums;
	double samples, total, percent; /* of the event; the last is what its rows have so far */
	bool has_event, has_columns, has_children, has_module;
	size_t rows;
};

static bool is_columns(struct span line)
{
	struct span mark = span_word(&line);

	return span_is(mark, "#") && span_is_any(span_word(&line), "Overhead Children") &&
	       (span_find(line, "Symbol") || span_find(line, "Shared Object") ||
		span_find(line, "Command"));
}

static bool take_percent(struct span *line, double *percent)
{
	struct span rest = *line, word = span_word(&rest);

	if (word.length < 2 || word.at[--word.length] != '%' || !number_parse_either(word, percent))
		return false;
	*line = rest;
	return true;
}

static bool is_row(struct span line)
{
	double percent;

	return (span_find(line, " [.] ") || span_find(line, " [k] ")) &&
	       take_percent(&line, &percent);
}

enum match perf_report_recognises(struct span line)
{
	return (span_starts(line, SAMPLES) && span_find(line, " of event")) || is_columns(line) ||
			       is_row(line)
		       ? MATCH_SURELY
		       : MATCH_NO;
}

/* What a report that was cut short, or has a --percent-limit, leaves out is of no known
 * function. */
static int end_event(struct reader *reader, struct error *error)
{
	double rest = 100 - reader->percent;
	bool has_rest = reader->has_event && rest > LEAST_REST;

	reader->has_event = reader->has_columns = false;
	reader->percent = 0;
	return has_rest ? stack_sums_add(&reader->sums, reader->total * rest / 100, error) : 0;
}

/* "4K of event 'cycles'" */
static int start_event(struct reader *reader, struct span text, struct error *error)
{
	char *suffix;

	if (end_event(reader, error))
		return -1;
	reader->samples = strtod(text.at, &suffix);
	reader->samples *= *suffix == 'K' ? 1e3 : *suffix == 'M' ? 1e6 : *suffix == 'G' ? 1e9 : 1;
	reader->total = reader->samples;
	reader->has_event = true;
	span_cut(&text, '\'');
	return stack_sums_event(&reader->sums, span_cut(&text, '\''), error);
}

static int take_columns(struct reader *reader, struct span line, size_t number, struct error *error)
{
	if (!span_find(line, "Symbol") || span_find(line, "Source Symbol"))
		return FAIL(
			error,
			"%s:%zu: this perf report has no column of each sample's function" REMEDY,
			reader->sums.source->input.name, number);
	if ((!reader->has_event || reader->has_columns) &&
	    start_event(reader, span_of("10K of event 'samples'"), error))
		return -1;
	reader->has_columns = true;
	reader->has_children = span_find(line, "Children");
	reader->has_module = span_find(line, "Shared Object");
	LAST(reader->sums.each) = reader->total / reader->samples;
	return 0;
}

static bool is_mode(struct span word)
{
	return word.length == 3 && word.at[0] == '[' && word.at[2] == ']';
}

static int take_row(struct reader *reader, struct span line, double percent, struct error *error)
{
	struct span module = { 0 }, word = span_word(&line);

	for (; word.length && !is_mode(word); word = span_word(&line))
		module = word;
	if (!word.length || !(percent > 0))
		return 0;
	line = span_trim(line);

	const char *gap = span_find(line, "  ");
	struct span function = gap ? span_between(line.at, gap) : line;

	if (span_starts(function, "0x") || span_is_digits(function))
		function.length = 0;
	stack_sums_push(&reader->sums, function, reader->has_module ? module : span_of(""),
			word.at[1] == 'k');
	reader->percent += percent;
	reader->rows++;
	return stack_sums_add(&reader->sums, reader->total * percent / 100, error);
}

static int take_line(void *context, struct span line, size_t number, bool unterminated,
		     struct error *error)
{
	struct reader *reader = context;
	double percent;

	(void)unterminated;
	if (span_starts(line, SAMPLES) && (span_find(line, "{") || span_find(line, " of events ")))
		return FAIL(
			error,
			"%s:%zu: this perf report has only one count for a group of events" REMEDY,
			reader->sums.source->input.name, number);
	if (span_starts(line, SAMPLES))
		return start_event(reader, span_skip(line, strlen(SAMPLES)), error);
	if (span_starts(line, EVENT_COUNT))
		number_parse(span_trim(span_skip(line, strlen(EVENT_COUNT))), '.', &reader->total);
	if (is_columns(line))
		return take_columns(reader, line, number, error);
	/* A paste, or perf report -q, has no header. */
	if (!reader->has_columns && is_row(line)) {
		struct span rest = line;
		bool has_two = take_percent(&rest, &percent) && take_percent(&rest, &percent);

		if (take_columns(reader,
				 span_of(has_two ? "Children Shared Object Symbol"
						 : "Shared Object Symbol"),
				 number, error))
			return -1;
	}
	if (!reader->has_columns || !take_percent(&line, &percent) ||
	    (reader->has_children && !take_percent(&line, &percent)))
		return 0;
	return take_row(reader, line, percent, error);
}

int perf_report_read(struct source *source, struct error *error)
{
	struct reader reader = { 0 };

	stack_sums_init(&reader.sums, source);

	int status = lines_each(source, source->lines_skipped + 1, take_line, &reader, error) ||
		     end_event(&reader, error);

	if (!status && !reader.rows)
		status = FAIL(error, "%s:1: this perf report has no rows of functions" REMEDY,
			      source->input.name);
	return stack_sums_finish(&reader.sums, status, error);
}
