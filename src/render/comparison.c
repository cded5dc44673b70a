#include "render/comparison.h"

#include "render/json.h"
#include "render/terminal.h"
#include "render/workbook.h"

enum { USUAL_ROWS = 8, PAGE_ROWS = 500 };

static const struct table_column columns[] = {
	{ "quantity", "What", COLUMN_ORIGIN, false },
	{ "pmu", "Kind of core", COLUMN_ORIGIN, false },
	{ "name", "Name", COLUMN_TEXT, false },
	{ "before", "Before", COLUMN_NUMBER, false },
	{ "after", "After", COLUMN_NUMBER, false },
	{ "change", "Change", COLUMN_CHANGE, true },
	{ "significance", "Significance", COLUMN_TEXT, false },
	{ 0 },
};

/* With at most that many rows of each quantity. */
static struct table changes_table(const struct comparison *comparison, size_t most, size_t *hidden)
{
	struct table table = { .key = "changes", .title = "Changes", .columns = columns };
	size_t alike = 0;

	*hidden = 0;
	EACH (change, comparison->changes) {
		alike = change > comparison->changes.at && change->quantity == change[-1].quantity
				? alike + 1
				: 0;
		*hidden += alike >= most;
		if (alike >= most)
			continue;
		table_row(&table, change->significance == REAL);
		table_text(&table, change->quantity == QUANTITY_PART
					   ? scope_name(comparison->by)
					   : quantity_name(change->quantity));
		table_text(&table, change->pmu);
		table_text(&table, change->name);
		table_number(&table, change->value[BEFORE]);
		table_number(&table, change->value[AFTER]);
		table_number(&table, change->ratio);
		table_text(&table, significance_name(change->significance));
	}
	return table;
}

static json_t *json_of_side(const struct comparison *comparison, enum side side)
{
	json_t *files = json_array();

	EACH (study, comparison->sides[side]->studies)
		json_array_append_new(files, json_text((*study)->recording.name));
	return json_pack("{so sI}", "files", files, "runs", (json_int_t)comparison->runs[side]);
}

static json_t *json_of_comparison(const struct comparison *comparison, const struct table *changes)
{
	const struct gate *gate = &comparison->gate;

	return json_pack("{si ss so so so so so}", "schema", JSON_SCHEMA, "summary",
			 comparison->summary, "before", json_of_side(comparison, BEFORE), "after",
			 json_of_side(comparison, AFTER), "changes", table_json(changes), "gate",
			 isnan(gate->limit)
				 ? json_null()
				 : json_pack("{ss so so sb}", "event", gate->event, "limit",
					     json_figure(gate->limit), "change",
					     json_figure(gate->ratio), "tripped", gate->tripped),
			 "warnings", json_of_warnings(&comparison->warnings));
}

static void print_text(FILE *out, const struct comparison *comparison, const struct table *changes,
		       size_t hidden, const struct view *view)
{
	for (int side = BEFORE; side <= AFTER; side++) {
		struct text_list files = { 0 };

		EACH (study, comparison->sides[side]->studies)
			text_list_add(&files, (*study)->recording.name);
		fprintf(out, "%s %s (%zu run%s)\n",
			side == BEFORE ? "before:" : "after: ", text_list_end(&files),
			comparison->runs[side], plural(comparison->runs[side]));
		free(files.text);
	}
	fputc('\n', out);
	terminal_paragraph(out, view, STYLE_BOLD, comparison->summary);
	fputc('\n', out);
	table_print(out, changes);
	if (hidden)
		fprintf(out, "and %zu more: see -n 0\n", hidden);
}

int render_comparison(FILE *out, const struct comparison *comparison, const struct format *format,
		      const struct view *view, struct error *error)
{
	size_t hidden, text_rows = view->rows_given ? view->rows
				   : view->verbose  ? SIZE_MAX
						    : USUAL_ROWS;
	struct table changes = changes_table(comparison,
					     format->render == render_text   ? text_rows
					     : format->render == render_html ? PAGE_ROWS
									     : SIZE_MAX,
					     &hidden);
	int status = 0;

	if (format->render == render_json)
		json_write(out, json_of_comparison(comparison, &changes), JSON_INDENT(1));
	else if (format->render == render_csv)
		table_print_csv(out, &changes, view->separator);
	else if (format->render == render_xlsx)
		status = workbook_write(out, &changes, 1, error);
	else if (format->render == render_html)
		comparison_page(out, comparison, &changes);
	else
		print_text(out, comparison, &changes, hidden, view);
	table_free(&changes);
	return status;
}
