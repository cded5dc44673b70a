#include "read/stat/dialect.h"

#include "counts/event.h"
#include "read/number.h"

enum { MAX_ROW_BYTES = 4096, STAMP_DECIMALS = 9 };

static const struct dialect usual[] = {
	{ true, LAYOUT_JSON, "" },	 { true, LAYOUT_CSV, "," },  { true, LAYOUT_CSV, ";" },
	{ true, LAYOUT_CSV, "\t" },	 { true, LAYOUT_CSV, "|" },  { true, LAYOUT_CSV, " " },
	{ true, LAYOUT_SIMPLEPERF, "" }, { true, LAYOUT_HUMAN, "" },
};

static bool parse_as(struct span line, const struct dialect *dialect, struct row *row)
{
	if (dialect->layout == LAYOUT_CSV)
		return span_find(line, dialect->separator) &&
		       row_from_csv(line, span_of(dialect->separator), row);
	if (dialect->layout == LAYOUT_SIMPLEPERF)
		return row_from_simpleperf_csv(line, row);
	return dialect->layout == LAYOUT_JSON ? row_from_json(line, row)
					      : row_from_human(line, row);
}

bool row_is_convincing(const struct row *row)
{
	/* Only its title tells simpleperf's CSV from a table. */
	if (row->kind != ROW_COUNT || row->layout == LAYOUT_SIMPLEPERF)
		return false;
	if (row->layout == LAYOUT_HUMAN &&
	    (!isnan(row->time) || row->running < 1 || isnan(row->value)))
		return true;
	/* A table with a label and numbers after it has the shape of a row, but seldom these
	 * sizes. */
	if (row->layout != LAYOUT_HUMAN && !row->bare && (!row->unit.length || row->run_ns > 1000))
		return true;
	/* "0.1 cycles 900" is a table's row, not a count in a cgroup. */
	return row->event.length && event_is_generic(row->event) &&
	       !(row->bare && span_digits(row->cgroup));
}

/* Only the fraction: a workload's digits may have been glued to the front. */
static double stamp_within(struct span line)
{
	for (span_cut(&line, '.'); line.length; span_cut(&line, '.')) {
		double nanoseconds;

		if (span_digits(line) >= STAMP_DECIMALS &&
		    number_parse((struct span){ line.at, STAMP_DECIMALS }, '.', &nanoseconds))
			return nanoseconds / 1e9;
	}
	return NAN;
}

static bool parse_as_any(struct span line, struct dialect *dialect, struct row *row)
{
	struct span separator = csv_unusual_separator(line);
	struct dialect unusual = { true, LAYOUT_CSV, "" };
	struct row doubtful = EMPTY_ROW;

	if (separator.length)
		memcpy(unusual.separator, separator.at, separator.length);
	for (size_t i = 0; i < ARRAY_SIZE(usual) + (unusual.separator[0] != 0); i++) {
		const struct dialect *tried = i < ARRAY_SIZE(usual) ? &usual[i] : &unusual;

		if (!parse_as(line, tried, row))
			continue;
		if (row_is_convincing(row)) {
			*dialect = *tried;
			return true;
		}
		/* "1,234 foo" is also a CSV row of old, with the value 1. */
		if (doubtful.kind == ROW_FOREIGN || tried->layout == LAYOUT_HUMAN)
			doubtful = *row;
	}
	*row = doubtful;
	return row->kind != ROW_FOREIGN;
}

void row_parse(struct span line, struct dialect *dialect, struct row *row)
{
	if (line.length <= MAX_ROW_BYTES) {
		/* Once there are rows of perf's, its comments are not worth that look. */
		if (!(dialect->known && memchr(line.at, '#', line.length)) &&
		    row_from_peer(line, row))
			return;
		bool parsed = dialect->known && parse_as(line, dialect, row);

		/* Titles and the like are in the human layout, and hold commas and numbers too. */
		if (parsed &&
		    (dialect->layout != LAYOUT_CSV || !row->bare || row_is_convincing(row)))
			return;
		if (parse_as_any(line, dialect, row))
			return;
	}
	*row = EMPTY_ROW;
	row->time = stamp_within(line);
	/* It may be the name that a unit with a line break pushed down here. */
	row->event = span_trim(line);
}
