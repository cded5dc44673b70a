#include "read/probe.h"

#include "base/text.h"
#include "base/utf8.h"
#include "counts/hints.h"
#include "read/lines.h"
#include "read/long_table.h"
#include "read/script/script.h"
#include "read/stat/stat.h"
#include "read/summed/summed.h"
#include "read/table.h"

/* Text is searched this far for a row of perf's before it may be taken for a table. */
enum { PROBE_BYTES = 256 << 10, QUOTED_LINES = 8, SHORTEST_ROW = 4 };

static const struct {
	enum match (*recognises)(struct span line);
	reader_fn *read;
} line_formats[] = {
	{ perf_report_recognises, perf_report_read },
	{ script_table_recognises, script_table_read },
	{ script_samples_recognises, script_samples_read },
	{ stat_recognises, stat_read },
};

/* The first lines of a text that turns out to be no recording: most often perf's complaint. */
struct quotation {
	char *text;
	int lines;
};

struct probe {
	size_t bytes, lines; /* looked at so far, and still buffered */
	struct quotation quotation;
	struct prefix likely_prefix; /* behind which a line is perhaps of the next one's format */
	reader_fn *likely_reader;
	size_t likely_lines;
};

static void quote(struct quotation *quotation, struct span line)
{
	if (quotation->lines == QUOTED_LINES || !span_trim(line).length)
		return;

	char *shown = text_excerpt(line);

	text_append(&quotation->text, "\n| %s", shown);
	quotation->lines++;
	free(shown);
}

static int refuse_text(const struct source *source, const struct quotation *quotation,
		       struct error *error)
{
	if (!quotation->text)
		return FAIL(error,
			    "%s: the input is empty\n"
			    "perf stat writes to standard error, which a plain | or > does not "
			    "carry. This works:\n"
			    "  " SAFE_PIPE,
			    source->input.name);
	return FAIL(error,
		    "%s:1: no counts in this text, which begins:%s\n"
		    "If that is perf's message, fix the perf command. If it is the workload's "
		    "output, perf's\n"
		    "went to standard error; this carries it:\n  " SAFE_PIPE,
		    source->input.name, quotation->text);
}

static enum match format_of_line(struct span line, reader_fn **reader)
{
	for (size_t i = 0; i < ARRAY_SIZE(line_formats) && line.length >= SHORTEST_ROW; i++) {
		enum match match = line_formats[i].recognises(line);

		if (match) {
			*reader = line_formats[i].read;
			return match;
		}
	}
	return MATCH_NO;
}

/* Trying every prefix takes long, and a log may have millions of other lines. */
static bool is_worth_a_look(struct span line)
{
	static const char *const words[] = { "counter", "cycles", "clock", "instructions",
					     "faults",	"100.00", "THREAD" };

	for (size_t i = 0; i < ARRAY_SIZE(words) && line.length > strlen("> 1 cycles"); i++)
		if (span_find(line, words[i]))
			return true;
	return false;
}

static reader_fn *look_behind_prefix(struct probe *probe, struct span line, struct prefix *found)
{
	struct prefix prefix;
	reader_fn *reader;

	for (size_t state = 0; prefix_guess(line, &state, &prefix);) {
		enum match match = format_of_line(span_skip(line, prefix.length), &reader);

		if (match == MATCH_SURELY) {
			*found = prefix;
			return reader;
		}
		if (match) {
			bool again = prefix_strip(&probe->likely_prefix, line).length < line.length;

			probe->likely_lines = again ? probe->likely_lines + 1 : 1;
			probe->likely_prefix = prefix;
			probe->likely_reader = reader;
			break;
		}
	}
	return NULL;
}

/* The start of a short prefix, or the end of a long one, could pass for a part of a command's
 * name. */
static void complete_prefix(struct span line, struct prefix *prefix)
{
	struct prefix longer = *prefix;
	reader_fn *reader;

	if (prefix_extend(line, &longer) &&
	    format_of_line(span_skip(line, longer.length), &reader) == MATCH_SURELY)
		*prefix = longer;
}

/* One row that was commented out is no prefix of the others. */
static bool is_belied(const struct prefix *prefix, struct span rest)
{
	reader_fn *reader;

	for (int i = 0; i < QUOTED_LINES && rest.length; i++) {
		struct span line = line_next(&rest);

		if (prefix_strip(prefix, line).length == line.length &&
		    format_of_line(line, &reader))
			return true;
	}
	return false;
}

static reader_fn *probe_line(struct probe *probe, struct span line, struct span rest,
			     struct prefix *prefix)
{
	reader_fn *reader = NULL;

	if (line_is_of_wide_table(line))
		return NULL;
	if (!format_of_line(line, &reader) && is_worth_a_look(line))
		reader = look_behind_prefix(probe, line, prefix);
	if (reader)
		complete_prefix(line, prefix);
	if (!prefix->length || !is_belied(prefix, rest))
		return reader;
	prefix->length = 0;
	return NULL;
}

/* Looks at the whole lines that have arrived since the last call. */
static reader_fn *probe_lines(struct source *source, struct probe *probe)
{
	const struct input *input = &source->input;
	struct span rest = span_skip(input_buffered(input), probe->bytes);

	while (rest.length) {
		struct span line = line_next(&rest);

		if (span_end(line) == span_end(rest) && !input->ended)
			break;

		reader_fn *reader = probe_line(probe, line, rest, &source->prefix);
		size_t empty = 0;

		if (reader)
			return reader;
		quote(&probe->quotation, line);
		while (empty < rest.length && rest.at[empty] == '\n')
			empty++;
		rest = span_skip(rest, empty);
		probe->bytes = (size_t)(rest.at - input_buffered(input).at);
		probe->lines += 1 + empty;
	}
	return NULL;
}

/* For a stretch in which no line is surely perf's. */
static reader_fn *fall_back(struct source *source, const struct probe *probe)
{
	if (probe->likely_lines > 1) {
		source->prefix = probe->likely_prefix;
		return probe->likely_reader;
	}
	if (folded_recognises(source))
		return folded_read;
	if (long_table_recognises(source))
		return long_table_read;
	return table_recognises(source) ? table_read : NULL;
}

/* Waits for no more input than it takes to tell, since perf may still be running. */
static int find_reader(struct source *source, struct probe *probe, reader_fn **reader,
		       struct error *error)
{
	struct input *input = &source->input;

	while (!(*reader = probe_lines(source, probe))) {
		size_t partial = input_buffered(input).length - probe->bytes;

		if (input->ended ||
		    (probe->bytes >= PROBE_BYTES && probe->lines >= TABLE_PROBE_LINES) ||
		    probe->bytes >= 4 * (size_t)MAX_LINE_BYTES) {
			*reader = fall_back(source, probe);
			if (*reader)
				return 0;
			if (input->ended)
				return refuse_text(source, &probe->quotation, error);
			input_consume(input, probe->bytes);
			source->lines_skipped += probe->lines;
			probe->bytes = probe->lines = 0;
		}
		if (partial > MAX_LINE_BYTES)
			return FAIL(error,
				    "%s:%zu: the line is longer than the limit of %d MiB\nIs this "
				    "the right file?",
				    input->name, source->lines_skipped + probe->lines + 1,
				    MAX_LINE_BYTES >> 20);
		if (input_fill(input, probe->bytes + partial + 1, error))
			return -1;
	}
	return 0;
}

reader_fn *probe_text(struct source *source, struct error *error)
{
	static const char byte_order_mark[] = "\xef\xbb\xbf";
	struct probe probe = { 0 };
	reader_fn *reader;

	if (span_starts(input_buffered(&source->input), byte_order_mark))
		input_consume(&source->input, strlen(byte_order_mark));

	int status = find_reader(source, &probe, &reader, error);

	free(probe.quotation.text);
	return status ? NULL : reader;
}
