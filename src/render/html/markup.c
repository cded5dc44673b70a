#include "render/html/markup.h"

#include "base/number_format.h"
#include "render/answer.h"
#include "render/phrases.h"
#include "symbols/demangle.h"

enum { LONG_TEXT = 40, LONGEST_TEXT = 160 };

/* The build makes these lists of bytes from the files of the same names. */
static const char style_sheet[] = {
#include "src/render/html/page.css.inc"
};
static const char script[] = {
#include "src/render/html/page.js.inc"
};

static void put_escaped(FILE *out, const char *text)
{
	for (; *text; text++) {
		if (strchr("<>&\"'", *text))
			fprintf(out, "&#%d;", *text);
		else
			fputc(*text, out);
	}
}

void markup(FILE *out, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	for (const char *at = format; *at; at++) {
		if (*at != '%' || *++at == '%') {
			fputc(*at, out);
		} else if (*at == 's') {
			put_escaped(out, va_arg(args, const char *));
		} else if (*at == 'd') {
			fprintf(out, "%d", va_arg(args, int));
		} else {
			fprintf(out, "%.*f", at[1] - '0', va_arg(args, double));
			at += 2;
		}
	}
	va_end(args);
}

void page_open(FILE *out, const char *title)
{
	markup(out,
	       "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
	       "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
	       "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
	       "style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:\">\n"
	       "<link rel=\"icon\" href=\"data:,\">\n<title>%s - spire-perf</title>\n",
	       title);
	fprintf(out, "<style>\n%s</style>\n</head>\n<body>\n<main>\n", style_sheet);
}

void page_close(FILE *out)
{
	fprintf(out,
		"</main>\n<footer>Made by " PACKAGE_STRING
		", from a recording by Linux perf.</footer>\n"
		"<script>\n%s</script>\n</body>\n</html>\n",
		script);
}

const char *category_class(enum category category)
{
	static const char *const classes[CATEGORY_COUNT] = { "other",  "front", "speculation",
							     "memory", "core",	"retiring",
							     "system", "back" };

	return classes[category];
}

const char *state_class(enum wall_column state)
{
	/* The class "memory" is top-down's category. */
	return state == WALL_MEMORY ? "memory-wait" : strchr(wall_name(state), '.') + 1;
}

void page_verdict(FILE *out, const struct workload *workload, const struct sections *sections,
		  const struct next_step *next)
{
	struct answer_text answer = answer_of(workload);
	char *extent = phrase_extent(workload), *model = phrase_model(workload);
	const char *worth = answer.worth ? answer.worth : sections->what_if;
	bool has_model = sections->rests_on_model;

	markup(out,
	       "<p class=\"facts\">%s%s%s</p>\n<div class=\"verdict %s\">\n<p "
	       "class=\"answer\">%s</p>\n",
	       extent, has_model ? " · model: " : "", has_model ? model : "",
	       category_class(workload_category(workload)), answer.summary);
	if (answer.doubts)
		markup(out, "<p>Caveat: %s.</p>\n", answer.doubts);
	if (answer.evidence)
		markup(out, "<p>%s</p>\n", answer.evidence);
	if (answer.agreement)
		markup(out, "<p>%s</p>\n", answer.agreement);
	if (worth)
		markup(out, "<p>%s</p>\n", worth);
	if (answer.advice)
		markup(out, "<p>%s</p>\n", answer.advice);
	if (next->purpose)
		markup(out, "<p class=\"next\"><b>Next:</b> %s%s <code>%s</code></p>\n",
		       next->purpose, next_step_joint(next), next->command);
	markup(out, "</div>\n");
	answer_free(&answer);
	free(extent);
	free(model);
}

void page_warnings(FILE *out, const struct warnings *warnings)
{
	if (!warnings->count)
		return;
	markup(out, "<ul class=\"warnings\" aria-label=\"Warnings\">\n");
	EACH (warning, *warnings)
		markup(out, "<li>%s</li>\n", warning->message);
	markup(out, "</ul>\n");
}

struct column_plan {
	bool shown;
	double largest; /* for its bars */
	size_t least_row, most_row;
};

static struct column_plan plan_column(const struct table *table, size_t column)
{
	struct column_plan plan = { .shown = !table_column_is_empty(table, column) };

	for (size_t row = 0; row < table->marks.count; row++) {
		double number = table_cell(table, row, column)->number;

		/* One change from almost nothing would leave no bar to the others. */
		plan.largest = fmax(plan.largest, table->columns[column].kind == COLUMN_CHANGE
							  ? (fabs(number) > 1 ? 1 : fabs(number))
							  : fabs(number));
		plan.least_row = number < table_cell(table, plan.least_row, column)->number
					 ? row
					 : plan.least_row;
		plan.most_row = number > table_cell(table, plan.most_row, column)->number
					? row
					: plan.most_row;
	}
	return plan;
}

/* A change's bar starts from the middle. */
static void put_bar(FILE *out, const struct table_column *column, double number, double largest)
{
	double share = fmax(fmin(fabs(number) / largest, 1), 0);

	if (column->kind == COLUMN_CHANGE)
		markup(out,
		       "<svg class=\"bar\" aria-hidden=\"true\"><line x1=\"50%%\" x2=\"50%%\" "
		       "y2=\"100%%\"/><rect x=\"%.1f%%\" width=\"%.1f%%\" height=\"100%%\"/></svg>",
		       number < 0 ? 50 - 50 * share : 50, isnan(number) ? 0 : 50 * share);
	else
		markup(out,
		       "<svg class=\"bar\" aria-hidden=\"true\"><rect width=\"%.1f%%\" "
		       "height=\"100%%\"/></svg>",
		       isnan(number) ? 0 : 100 * share);
}

static void put_cell(FILE *out, const struct table_column *column, const struct table_cell *cell,
		     double largest)
{
	if (column_is_text(column)) {
		char *text = name_shortened(cell->text ? cell->text : "", LONGEST_TEXT);

		markup(out,
		       column->kind == COLUMN_SOURCE ? "<td class=\"source\">%s</td>"
		       : strlen(text) > LONG_TEXT    ? "<td class=\"long\">%s</td>"
						     : "<td>%s</td>",
		       column->kind == COLUMN_SOURCE && cell->text ? cell->text : text);
		free(text);
		return;
	}
	markup(out, "<td class=\"n\" data-v=\"%s\">%s",
	       isnan(cell->number) ? "" : number_exact(cell->number).text,
	       column->kind == COLUMN_FLAG && cell->number == 0
		       ? ""
		       : table_number_text(column->kind, cell->number).text);
	if (column->charted)
		put_bar(out, column, cell->number, largest);
	markup(out, "</td>");
}

static const char *row_class(const struct table *table, size_t row)
{
	for (size_t i = 0; table->columns[i].key; i++)
		if (table->columns[i].kind == COLUMN_EFFECT)
			return table_cell(table, row, i)->text;
	return table->marks.at[row] ? "marked" : NULL;
}

/* On a narrow screen a row becomes a card, and the style sheet puts these before its cells. */
static void open_table(FILE *out, const struct table *table, const struct column_plan *plans)
{
	int shown = 0;

	markup(out, "<div class=\"table\" data-table=\"%s\" style=\"", table->key);
	for (size_t i = 0; table->columns[i].key; i++)
		if (plans[i].shown)
			markup(out, "--c%d:'%s';", ++shown, table->columns[i].title);
	markup(out,
	       "\"><div class=\"scroll\" tabindex=\"0\" role=\"region\" "
	       "aria-label=\"%s\"><table>\n<thead><tr>",
	       table->title);
}

static size_t most_rows(const struct table *table)
{
	return table->most_rows ? table->most_rows : PAGE_ROWS;
}

/* Of too many rows: the first, an even choice of the rest, and each column's extremes. */
static bool keeps_row(const struct table *table, const struct column_plan *plans, size_t row)
{
	for (size_t column = 0; table->columns[column].key; column++)
		if (row == plans[column].least_row || row == plans[column].most_row)
			return true;
	return table->marks.count <= most_rows(table) || row < most_rows(table) / 2 ||
	       row % (2 * table->marks.count / most_rows(table)) == 0;
}

void page_table(FILE *out, const struct table *table)
{
	size_t columns = table_width(table);
	struct column_plan *plans = xcalloc(columns, sizeof(*plans));

	for (size_t i = 0; i < columns; i++)
		plans[i] = plan_column(table, i);
	open_table(out, table, plans);
	for (size_t i = 0; i < columns; i++) {
		if (plans[i].shown)
			markup(out, "<th scope=\"col\" class=\"%s\">%s</th>",
			       table->columns[i].charted	    ? "n charted"
			       : column_is_text(&table->columns[i]) ? ""
								    : "n",
			       table->columns[i].title);
	}
	markup(out, "</tr></thead>\n<tbody>\n");
	for (size_t row = 0; row < table->marks.count; row++) {
		if (!keeps_row(table, plans, row))
			continue;
		markup(out, row_class(table, row) ? "<tr class=\"%s\">" : "<tr>",
		       row_class(table, row));
		for (size_t i = 0; i < columns; i++)
			if (plans[i].shown)
				put_cell(out, &table->columns[i], table_cell(table, row, i),
					 plans[i].largest);
		markup(out, "</tr>\n");
	}
	markup(out, "</tbody></table></div></div>\n");
	if (table->marks.count > most_rows(table))
		markup(out,
		       "<p class=\"note\">Of %d rows, these are the first, the extremes and an "
		       "even choice of the rest. The CSV has all.</p>\n",
		       (int)table->marks.count);
	free(plans);
}
