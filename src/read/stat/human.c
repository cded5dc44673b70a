/*
 * perf stat's layout for people:
 *   [time] [place [n]] value [unit] event [cgroup] [# metric] [( +- 5.43% )] [(66.67%)]
 */
#include "counts/event.h"
#include "read/number.h"
#include "read/stat/row.h"

enum { TIME_DECIMALS = 9 };

static bool is_unit(struct span word)
{
	return span_is_any(word, "msec ns us ms Joules MiB MB GB Bytes mWatts");
}

/* perf prints two or six decimals, or nine for seconds; any other last group is of thousands. */
static bool parse_value(struct span text, double *value)
{
	size_t digits = 0;

	while (digits < text.length && is_digit(text.at[text.length - 1 - digits]))
		digits++;
	if (digits == text.length)
		return number_parse(text, '.', value);

	bool comma = text.at[text.length - 1 - digits] == ',', grouped = digits == 3 || digits == 4;

	return number_parse(text, comma != grouped ? ',' : '.', value);
}

/* Takes "(66.67%)" or "( +- 5.43% )" off the end of the line. */
static bool take_percent(struct span *line, struct row *row)
{
	const char *open = line->length ? memrchr(line->at, '(', line->length) : NULL;
	double percent;

	if (!open || line->at[line->length - 1] != ')')
		return false;

	struct span inside = span_trim(span_between(open + 1, span_end(*line) - 1));
	bool spread = span_starts(inside, "+-");

	inside = span_trim(span_skip(inside, spread ? 2 : 0));
	if (!inside.length || inside.at[--inside.length] != '%' || !parse_value(inside, &percent))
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
	size_t whole = span_digits(word);

	if (word.length == whole + 1 + TIME_DECIMALS && word.at[whole] == '.' &&
	    number_parse(word, '.', &row->time))
		*line = rest;
}

static void take_place(struct span *line, struct row *row)
{
	struct span rest = *line, word = span_word(&rest), after = rest;

	if (is_cpu_place(word) || is_summed_place(word)) {
		row->place = word;
		*line = rest;
		if (is_summed_place(word) && span_is_digits(span_word(&after))) {
			struct span next = span_trim(after);
			/* Events with percore have no n: one blank on, more digits are the same
			 * number's. */
			bool same_number = next.at == after.at + 1 && span_digits(next) == 3;

			if (!next.length ||
			    ((is_digit(next.at[0]) || next.at[0] == '<') && !same_number))
				*line = after;
		}
		return;
	}
	/* A command's name has 15 characters at most, and may hold blanks. */
	for (const char *start = word.at; word.length && word.at - start < 16;
	     word = span_word(&rest)) {
		struct span next = span_trim(rest);

		if (is_thread_place(word) && next.length &&
		    (is_digit(next.at[0]) || next.at[0] == '<')) {
			row->place = span_between(start, span_end(word));
			*line = rest;
			return;
		}
	}
}

/* What follows the value. A unit stands one blank after it, and an event without one further off.
 */
static bool take_names(struct span line, struct row *row)
{
	const char *after_value = line.at;
	struct span word = span_word(&line), rest = line, next = span_word(&rest);

	if (is_unit(word) || (word.at == after_value + 1 && is_event_name(next) &&
			      next.at[0] != '[' && !event_is_generic(word))) {
		row->unit = word;
		word = span_word(&line);
		if (!word.length)
			return true; /* some units end in a line break; the name is on the next line
				      */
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
	row->cgroup = word;
	return is_event_name(row->event) && !span_trim(line).length;
}

static bool take_frame(struct span line, struct row *row)
{
	struct span rest = line, first = span_word(&rest);

	if (span_starts(line, "# started on")) {
		row->kind = ROW_STARTED;
	} else if (span_find(line, "Performance counter stats for")) {
		row->kind = ROW_TITLE;
	} else if (span_find(rest, " seconds time elapsed")) {
		row->kind = ROW_ELAPSED;
		if (!number_parse(first, span_find(first, ",") ? ',' : '.', &row->value))
			row->value = NAN;
	} else if (span_is(span_trim(rest), "seconds user") ||
		   span_is(span_trim(rest), "seconds sys")) {
		row->kind = ROW_BLANK;
	} else {
		return false;
	}
	return true;
}

bool row_from_human(struct span line, struct row *row)
{
	*row = EMPTY_ROW;
	row->layout = LAYOUT_HUMAN;
	line = span_trim(line);
	if (take_frame(line, row))
		return true;

	bool has_percent = take_percent(&line, row);
	const char *comment = span_find(line, "#");

	take_percent(&line, row);
	row->bare = !comment && !has_percent;
	if (comment && comment < span_end(line))
		line = span_between(line.at, comment);
	take_time(&line, row);
	take_place(&line, row);

	struct span value = take_number_text(&line);

	if (!value.length) {
		row->kind = row->running < 1 ? ROW_SHARE : ROW_BLANK;
		return true;
	}
	row->kind = ROW_COUNT;
	if (row_take_missing(value, row) || parse_value(value, &row->value))
		return take_names(line, row);
	row->kind = ROW_BLANK; /* the heading of a group of metrics */
	return comment && span_starts(value, "Topdown");
}
