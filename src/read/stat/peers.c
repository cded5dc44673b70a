/*
 * The shares that toplev and topdown-tool print, as text or CSV:
 *   [time] [CPUs] [core|atom] [area] Backend_Bound.Memory_Bound % Slots 41.5 [33.3%] <==
 *   [time,] [CPUs,] Backend_Bound.Memory_Bound,41.5,% Slots,...
 *   Backend Bound.......... 50.79% slots
 *   [time],level,stage,group,Backend Bound,50.79,percent of slots
 */
#include <ctype.h>

#include "counts/recording.h"
#include "read/number.h"
#include "read/stat/metric.h"

enum { MOST_BEFORE_NODE = 4, MOST_BEFORE_VALUE = 4 };

static struct span next_token(struct span *rest, const char *separators)
{
	while (rest->length && rest->at[0] && strchr(separators, rest->at[0]))
		*rest = span_skip(*rest, 1);

	size_t length = 0;

	while (length < rest->length && !(rest->at[length] && strchr(separators, rest->at[length])))
		length++;

	struct span token = { rest->at, length };

	*rest = span_skip(*rest, length);
	return token;
}

/* The first in the line, as a decimal comma or a description may have another. Else a blank. */
static char separator_of(struct span line)
{
	for (size_t i = 0; i < line.length; i++)
		if (line.at[i] && strchr(",;\t|", line.at[i]))
			return line.at[i];
	return ' ';
}

static struct span toplev_token(struct span *rest, char separator)
{
	return next_token(rest, (char[]){ ' ', '"', separator, '\0' });
}

static struct span next_cell(struct span *rest, char separator)
{
	struct span cell = span_trim(span_cut(rest, separator));

	return span_starts(cell, "\"") ? span_trim(next_token(&cell, "\"")) : cell;
}

static bool take_share(struct span text, struct row *row)
{
	row_take_metric_value(text, 1, row);
	return !isnan(row->metric_value);
}

/* C0, S1-C2-T0, CPU3 */
static bool is_toplev_place(struct span text)
{
	return is_cpu_place(text) || is_summed_place(text) ||
	       (text.length > 1 && text.at[0] == 'C' && is_digit(text.at[1]));
}

static bool take_toplev_head(struct span token, struct row *row)
{
	if (is_toplev_place(token))
		row->place = token;
	else if (span_is_any(token, "core atom"))
		row->unit = span_of(span_is(token, "core") ? "cpu_core" : "cpu_atom");
	else if (!span_is_any(token, "FE BAD BE BE/Mem BE/Core RET SMT SUMMARY"))
		return number_parse_either(token, &row->time);
	return true;
}

static bool take_toplev_node(struct span path, struct row *row)
{
	struct span rest = path, root = span_cut(&rest, '.'), name = root;

	while (rest.length)
		name = span_cut(&rest, '.');
	name = span_cut(&name, ':');
	return path.length && isupper((unsigned char)path.at[0]) &&
	       row_take_node(span_cut(&root, ':'), row) && row_take_node(name, row);
}

static bool row_from_toplev(struct span line, struct row *row)
{
	char separator = separator_of(line);
	struct span token = toplev_token(&line, separator);
	bool has_value = false, has_unit = false;
	double running;

	for (int i = 0; i < MOST_BEFORE_NODE && take_toplev_head(token, row); i++)
		token = toplev_token(&line, separator);
	if (!take_toplev_node(token, row))
		return false;
	for (int i = 0; i < MOST_BEFORE_VALUE; i++) {
		struct span after = line;

		token = toplev_token(&after, separator);
		if (span_starts(token, "["))
			break;
		line = after;
		has_unit |= span_is(token, "%");
		has_value = has_value || take_share(token, row);
	}
	span_cut(&line, '[');
	if (number_parse(span_trim(span_cut(&line, '%')), '.', &running) && running <= 100)
		row->running = (float)(running / 100);
	row->printer = PRINTER_TOPLEV;
	return has_value && has_unit;
}

static bool row_from_tool_csv(struct span line, struct row *row)
{
	char separator = separator_of(line);
	struct span time = next_cell(&line, separator);

	for (int column = 0; column < 3; column++)
		next_cell(&line, separator);
	return (!time.length || number_parse_either(time, &row->time)) &&
	       row_take_node(next_cell(&line, separator), row) &&
	       take_share(next_cell(&line, separator), row) &&
	       span_starts(next_cell(&line, separator), "percent");
}

/* Newer versions draw boxes around the title, the value and the unit. */
static bool row_from_tool_text(struct span line, struct row *row)
{
	static const char filling[] = " .|\xe2\x94\x82\x83";
	struct span title = next_token(&line, filling), token = next_token(&line, filling);

	if (!title.length || !isupper((unsigned char)title.at[0]))
		return false;
	for (; token.length && isalpha((unsigned char)token.at[0]);
	     token = next_token(&line, filling))
		title = span_between(title.at, span_end(token));
	if (!token.length)
		return false;
	line = span_between(token.at, span_end(line));
	return row_take_node(title, row) && take_share(next_token(&line, " %"), row) &&
	       span_starts(next_token(&line, filling), "%");
}

bool row_from_peer(struct span line, struct row *row)
{
	struct row blank = EMPTY_ROW;

	blank.kind = ROW_METRIC;
	blank.layout = LAYOUT_SHARES;
	*row = blank;
	if (span_find(line, "%") && row_from_toplev(line, row))
		return true;
	*row = blank;

	bool is_tools = span_find(line, "percent")
				? row_from_tool_csv(line, row)
				: span_find(line, "%") && row_from_tool_text(line, row);

	row->printer = PRINTER_TOPDOWN_TOOL;
	return is_tools;
}
