/*
 * perf stat's layout for people:
 *   [time] [place [n]] value [unit] event [cgroup] [# metric] [( +- 5.43% )] [(66.67%)]
 */
#include "counts/event.h"
#include "read/number.h"
#include "read/stat/metric.h"
#include "read/stat/row.h"

/* perf pads an event's name to at least this width. */
enum { NAME_WIDTH = 25 };

static bool is_unit(struct span word)
{
	return span_is_any(word, "msec ns us ms Joules MiB MB GB Bytes mWatts");
}

/* perf prints two or six decimals, or nine for seconds; any other last group is of thousands. */
static bool parse_value(struct span text, double *value, bool *has_decimals)
{
	size_t digits = 0;

	while (digits < text.length && is_digit(text.at[text.length - 1 - digits]))
		digits++;
	*has_decimals = false;
	if (digits == text.length)
		return number_parse(text, '.', value);

	bool comma = text.at[text.length - 1 - digits] == ',', grouped = digits == 3 || digits == 4;

	*has_decimals = !grouped;
	return number_parse(text, comma != grouped ? ',' : '.', value);
}

/* Takes "(66.67%)" or "( +- 5.43% )" off the end of the line. */
static bool take_percent(struct span *line, struct row *row)
{
	const char *open = line->length ? memrchr(line->at, '(', line->length) : NULL;
	double percent;
	bool has_decimals;

	if (!open || line->at[line->length - 1] != ')')
		return false;

	struct span inside = span_trim(span_between(open + 1, span_end(*line) - 1));
	bool spread = span_starts(inside, "+-");

	inside = span_trim(span_skip(inside, spread ? 2 : 0));
	if (!inside.length || inside.at[--inside.length] != '%' ||
	    !parse_value(inside, &percent, &has_decimals))
		return false;
	*(spread ? &row->spread : &row->running) = (float)(fmin(percent, 100) / 100);
	*line = span_trim(span_between(line->at, open));
	return true;
}

/* The next word, or several where plain spaces group the digits. */
static struct span take_number_text(struct span *line)
{
	struct span text = span_word(line);

	if (span_is(text, "<not"))
		return span_between(text.at, span_end(span_word(line)));
	while (text.length && is_digit(text.at[0]) && line->length > 3 && line->at[0] == ' ' &&
	       span_digits(span_skip(*line, 1)) == 3)
		text = span_between(text.at, span_end(span_word(line)));
	return text;
}

static void take_time(struct span *line, struct row *row)
{
	struct span rest = *line, word = span_word(&rest);

	if (is_time_stamp(word) && number_parse(word, '.', &row->time))
		*line = rest;
}

/* A command's name has 15 characters at most, of any kind. */
static bool take_thread(struct span *line, struct row *row)
{
	struct span rest = *line, word = span_word(&rest);

	for (const char *start = word.at; word.length && word.at - start < 16;
	     word = span_word(&rest)) {
		struct span next = span_trim(rest);

		if (is_thread_place(word) && next.length &&
		    (is_digit(next.at[0]) || next.at[0] == '<' || span_starts(next, "Topdown") ||
		     (next.at[0] == '#' && !is_digit(*start)))) {
			row->place = span_between(start, span_end(word));
			*line = rest;
			return true;
		}
	}
	return false;
}

static void take_place(struct span *line, struct row *row)
{
	struct span rest = *line, word = span_word(&rest), after = rest;

	if (take_thread(line, row) || !(is_cpu_place(word) || is_summed_place(word)))
		return;
	row->place = word;
	*line = rest;
	if (!is_summed_place(word) || !span_is_digits(span_word(&after)))
		return;

	struct span next = span_trim(after);
	/* Events with percore have no n: one blank on, more digits are the same number's. */
	bool same_number = next.at == after.at + 1 && span_digits(next) == 3;

	if (!next.length || span_starts(next, "Topdown") || next.at[0] == '#' ||
	    ((is_digit(next.at[0]) || next.at[0] == '<') && !same_number))
		*line = after;
}

/* Words that stand one blank apart. Two blanks end a column. */
static struct span take_column(struct span *line)
{
	struct span text = span_word(line);

	while (line->length > 1 && line->at[0] == ' ' && !is_blank(line->at[1]))
		text = span_between(text.at, span_end(span_word(line)));
	return text;
}

/* In perf's own columns, a name or a cgroup may hold blanks. */
static bool take_spaced_names(struct span line, struct row *row)
{
	row->event = take_column(&line);
	row->cgroup = take_column(&line);
	return row->event.length < NAME_WIDTH && is_loose_event_name(row->event) &&
	       !span_find(row->event, "(") && !span_trim(line).length;
}

/* Takes the metric off the line. A '#' within a word belongs to a name. */
static struct span take_comment(struct span *line)
{
	for (size_t i = 0; i < line->length; i++) {
		struct span comment = span_skip(*line, i + 1);

		if (line->at[i] == '#' &&
		    (!i || is_blank(line->at[i - 1]) || span_starts(comment, " "))) {
			line->length = i;
			return comment;
		}
	}
	return (struct span){ 0 };
}

/* What follows the value. A unit stands one blank after it, and an event without one further
 * off. */
static bool take_names(struct span line, struct row *row)
{
	const char *after_value = line.at;
	struct span word = span_word(&line), rest = line, next = span_word(&rest);

	if (word.at > after_value + 1 && !is_unit(word) &&
	    take_spaced_names(span_between(word.at, span_end(line)), row))
		return true;
	if (is_unit(word) || (word.at == after_value + 1 && is_event_name(next) &&
			      next.at[0] != '[' && !event_is_generic(word))) {
		row->unit = word;
		word = span_word(&line);
		if (!word.length)
			return true; /* after some units, the name is on the next line */
	}
	row->event = word;
	word = span_word(&line);
	if (span_is(word, "(msec)")) {
		row->unit = span_of("msec");
		word = span_word(&line);
	} else if (span_starts(word, "[")) {
		row->event = span_between(row->event.at, span_end(word));
		word = span_word(&line);
	}
	if (word.length && word.at > span_end(row->event) + 1) {
		line = span_between(word.at, span_end(line));
		word = take_column(&line);
	}
	row->cgroup = word;
	return is_event_name(row->event) && !span_trim(line).length;
}

/* 'COMMAND' (5 runs): or process id '123': */
static void take_title(struct span text, struct row *row)
{
	const char *runs = span_find(text, " runs)") ? memrchr(text.at, '(', text.length) : NULL;

	row->kind = ROW_TITLE;
	if (runs && number_parse((struct span){ runs + 1, span_digits(span_between(
								  runs + 1, span_end(text))) },
				 '.', &row->value))
		text = span_between(text.at, runs);
	text = span_trim(text);
	text.length -= text.length && text.at[text.length - 1] == ':';
	if (text.length >= 2 && text.at[0] == '\'' && text.at[text.length - 1] == '\'')
		text = (struct span){ text.at + 1, text.length - 2 };
	row->event = text;
}

static void take_seconds(enum row_kind kind, struct span text, struct row *row)
{
	row->kind = (uint8_t)kind;
	if (!number_parse_either(text, &row->value))
		row->value = NAN;
}

/* It ends in a colon, or in CSV in any number of separators. */
static bool is_simpleperf_title(struct span line)
{
	static const char title[] = "Performance counter statistics";

	line = span_skip(line, span_starts(line, "\""));
	return span_starts(line, title) &&
	       strspn(line.at + strlen(title), ":,;\t\"") >= line.length - strlen(title);
}

static bool take_frame(struct span line, struct row *row)
{
	static const char title[] = "Performance counter stats for",
			  test_time[] = "Total test time:";
	struct span rest = line, first = span_word(&rest);

	if (span_starts(line, "# started on")) {
		row->kind = ROW_STARTED;
	} else if (span_find(line, title)) {
		take_title(span_between(span_find(line, title) + strlen(title), span_end(line)),
			   row);
		row->bare = !span_starts(line, title);
	} else if (is_simpleperf_title(line)) {
		row->kind = ROW_TITLE;
		row->layout = LAYOUT_SIMPLEPERF;
	} else if (span_starts(line, test_time)) {
		rest = span_skip(line, strlen(test_time));
		take_seconds(ROW_ELAPSED, span_word(&rest), row);
	} else if (span_find(rest, " seconds time elapsed")) {
		take_percent(&line, row);
		take_seconds(ROW_ELAPSED, first, row);
	} else if (span_is(span_trim(rest), "seconds user")) {
		take_seconds(ROW_USER, first, row);
	} else if (span_is(span_trim(rest), "seconds sys")) {
		take_seconds(ROW_SYSTEM, first, row);
	} else {
		return false;
	}
	return true;
}

static bool take_count(struct span line, struct row *row)
{
	struct span value = row_take_milliseconds(take_number_text(&line), row);

	return (row_take_missing(value, row) ||
		parse_value(value, &row->value, &row->has_decimals)) &&
	       take_names(line, row);
}

bool row_from_human(struct span line, struct row *row)
{
	*row = EMPTY_ROW;
	row->layout = LAYOUT_HUMAN;
	line = span_trim(line);
	if (take_frame(line, row))
		return true;

	bool has_percent = take_percent(&line, row);

	take_percent(&line, row);
	take_time(&line, row);
	take_place(&line, row);

	struct span comment = take_comment(&line), metric = span_word(&comment);

	row->bare = !comment.at && !has_percent;
	row->kind = !span_trim(line).length || row_take_heading(line, row) ? ROW_METRIC : ROW_COUNT;
	row_take_metric(metric, comment, row);
	return row->kind == ROW_METRIC || take_count(line, row);
}
