#include "render/comparison.h"

#include "base/text.h"
#include "render/comparison_words.h"
#include "render/html/comparison_page.h"
#include "render/json.h"
#include "render/json_code.h"
#include "render/lane_rows.h"
#include "render/markdown.h"
#include "render/terminal.h"
#include "render/workbook.h"
#include "symbols/demangle.h"

enum { USUAL_ROWS = 8, MOST_PAGE_ROWS = 5000, LEAST_NAME_WIDTH = 24 };

static const struct table_column program_columns[] = {
	{ "quantity", "What", COLUMN_ORIGIN, false },
	{ "pmu", "PMU", COLUMN_ORIGIN, false },
	{ "name", "Name", COLUMN_TEXT, false },
	{ "before", "Before", COLUMN_NUMBER, false },
	{ "after", "After", COLUMN_NUMBER, false },
	{ "change", "Change", COLUMN_CHANGE, true },
	{ "significance", "Significance", COLUMN_TEXT, false },
	{ "unit", "Unit", COLUMN_TEXT, false },
	{ "low", "Low", COLUMN_CHANGE, false },
	{ "high", "High", COLUMN_CHANGE, false },
	{ 0 },
};

static const struct table_column people_columns[] = {
	{ "pmu", "PMU", COLUMN_ORIGIN, false },
	{ "name", "Mean of a run", COLUMN_TEXT, false },
	{ "before", "Before", COLUMN_NUMBER, false },
	{ "after", "After", COLUMN_NUMBER, false },
	{ "unit", "Unit", COLUMN_TEXT, false },
	{ "change", "Change", COLUMN_CHANGE, true },
	{ "range", "95% range", COLUMN_TEXT, false },
	{ "significance", "Significance", COLUMN_TEXT, false },
	{ "effect", "Effect", COLUMN_EFFECT, false },
	{ 0 },
};

static struct table table_for_programs(const struct changes *changes)
{
	struct table table = { .key = "changes", .title = "Changes", .columns = program_columns };

	EACH (change, *changes) {
		table_row(&table, change->significance == REAL);
		table_text(&table, change->quantity == QUANTITY_PART
					   ? scope_name(changes->by)
					   : quantity_name(change->quantity));
		table_text(&table, change->pmu);
		table_text(&table, change->name);
		table_number(&table, change->value[BEFORE]);
		table_number(&table, change->value[AFTER]);
		table_number(&table, change->ratio);
		table_text(&table, significance_name(change->significance));
		table_text(&table, change->unit);
		table_number(&table, change->low);
		table_number(&table, change->high);
	}
	return table;
}

static const char *unit_for_people(const struct changes *changes, const struct change *change,
				   struct arena *arena)
{
	const struct change *work = changes_first(changes, QUANTITY_WORK);
	bool is_count = change->quantity == QUANTITY_TIME || change->quantity == QUANTITY_WORK ||
			change->quantity == QUANTITY_TOTAL;

	if (change->quantity == QUANTITY_CEILING)
		return arena_printf(arena, "%s ceiling", change->unit);
	if (change->quantity != QUANTITY_PER_WORK)
		return change->unit ? change->unit : is_count ? "count" : "";
	if (!change->unit && (!work || event_same(work->name, "instructions")))
		return "PKI";
	return arena_printf(arena, "%s%sper 1,000 %s", change->unit ? change->unit : "",
			    change->unit ? " " : "", work ? work->name : "work");
}

static bool is_state(enum wall_column column)
{
	return column >= WALL_RUNNING && column <= WALL_UNOBSERVED;
}

static const char *name_for_people(const struct change *change)
{
	enum wall_column state = wall_column_of(change->name);

	if (is_state(state))
		return lane_state_words(state);
	return state == WALL_TIME || change->quantity == QUANTITY_ELAPSED ? "elapsed"
									  : change->name;
}

/* With at most that many rows of each quantity, and the states that either side was in. */
static struct table table_for_people(const struct comparison *comparison, size_t most,
				     bool with_effects, size_t *hidden, struct arena *arena)
{
	struct table table = { .key = "changes", .title = "Changes", .columns = people_columns };
	size_t alike[QUANTITY_COUNT] = { 0 };

	EACH (change, comparison->changes) {
		bool is_of_state = is_state(wall_column_of(change->name)),
		     is_needless = change->is_repeat ||
				   (is_of_state &&
				    !(change->value[BEFORE] > 0 || change->value[AFTER] > 0));

		if (change != comparison->headline && change != comparison->dissent &&
		    (is_needless || (!is_of_state && alike[change->quantity]++ >= most))) {
			*hidden += !is_needless;
			continue;
		}
		table_row(&table, change->significance == REAL);
		table_text(&table,
			   change->pmu || !comparison->sides[BEFORE]->workloads.at->totals.pmu
				   ? change->pmu
				   : "all");
		table_text(&table, name_for_people(change));
		table_number(&table, change->value[BEFORE]);
		table_number(&table, change->value[AFTER]);
		table_text(&table, unit_for_people(&comparison->changes, change, arena));
		table_number(&table, change->ratio);
		table_text(&table, isinf(change->ratio)
					   ? "up from 0"
					   : arena_adopt(arena, words_of_range(change)));
		table_text(&table,
			   change->significance ? significance_name(change->significance) : NULL);
		table_text(&table, with_effects && !comparison->partial[BEFORE] &&
						   !comparison->partial[AFTER]
					   ? effect_name(effect_of(change))
					   : NULL);
	}
	return table;
}

/* Each run of --run has its command's name. */
static bool repeats_name(const struct report *report, struct report_input *const *input)
{
	return input > report->inputs.at &&
	       !strcmp((*input)->recording.name, input[-1]->recording.name);
}

static json_t *json_of_side(const struct comparison *comparison, enum side side)
{
	json_t *files = json_array();

	EACH (input, comparison->sides[side]->inputs)
		json_array_append_new(files, json_text((*input)->recording.name));
	return json_pack("{so so}", "files", files, "runs",
			 json_figure(comparison->changes.has_unknown_runs[side]
					     ? NAN
					     : comparison->changes.runs[side]));
}

static json_t *json_of_gate(const struct gate *gate)
{
	if (!gate->outcome)
		return json_null();
	return json_pack(
		"{ss so so sb ss so so so}", "event",
		gate->change->quantity == QUANTITY_ELAPSED ? "elapsed" : gate->change->name,
		"limit", json_figure(gate->limit), "change", json_figure(gate->change->ratio),
		"tripped", gate->outcome == GATE_FAILED, "outcome",
		gate_outcome_name(gate->outcome), "low", json_figure(gate->change->low), "high",
		json_figure(gate->change->high), "runs_needed", json_figure(gate->runs_needed));
}

static json_t *json_of_reasons(const struct reasons *reasons)
{
	json_t *rows = json_array();

	EACH (reason, *reasons)
		json_array_append_new(
			rows, json_pack("{ss so so so}", "metric", reason->metric, "category",
					json_text(category_name(reason->category)), "change",
					json_figure(reason->change), "cycles_each",
					json_figure(reason->cycles_each > 0 ? reason->cycles_each
									    : NAN)));
	return rows;
}

static json_t *json_of_places(const struct places *places)
{
	json_t *rows = json_array();

	EACH (place, *places) {
		const struct hotspot *hotspot = &place->hotspot;
		json_t *row =
			json_pack("{ss ss so so so ss so}", "function", hotspot->function, "module",
				  hotspot->module, "signature", json_text(hotspot->signature),
				  "before", json_figure(place->amounts[BEFORE]), "after",
				  json_figure(place->amounts[AFTER]), "unit", places->unit, "share",
				  json_figure(place->share));

		json_add_line(row, hotspot->lines.at);
		json_array_append_new(rows, row);
	}
	return rows;
}

static json_t *json_of_comparison(const struct comparison *comparison, const struct table *changes)
{
	char *summary = words_of_headline(comparison);
	json_t *object = json_pack("{si ss so so so so so}", "schema", JSON_SCHEMA, "summary",
				   summary, "before", json_of_side(comparison, BEFORE), "after",
				   json_of_side(comparison, AFTER), "changes", table_json(changes),
				   "gate", json_of_gate(&comparison->gate), "warnings",
				   json_of_warnings(&comparison->warnings));

	json_object_set_new(object, "why", json_of_reasons(&comparison->reasons));
	json_object_set_new(
		object, "moved",
		json_text(comparison->reasons.moved ? comparison->reasons.moved->name : NULL));
	json_object_set_new(object, "where", json_of_places(&comparison->places));
	free(summary);
	return object;
}

static void print_fitted(FILE *out, struct table *changes, int width)
{
	size_t columns = table_width(changes), names = table_name_column(changes);
	int room = MAX(width - table_printed_width(changes) + table_column_width(changes, names),
		       LEAST_NAME_WIDTH);
	struct arena arena = { 0 };

	for (size_t row = 0; row < changes->marks.count; row++) {
		struct table_cell *cell = &changes->cells.at[row * columns + names];

		/* Only code has names that are too long to be of use. */
		if (strpbrk(cell->text, "<(") || strstr(cell->text, "::"))
			cell->text = arena_adopt(&arena, name_shortened(cell->text, room));
	}
	table_print(out, changes);
	arena_free(&arena);
}

static void print_text(FILE *out, const struct comparison *comparison, struct table *changes,
		       size_t hidden, const struct view *view)
{
	char *headline = words_of_headline(comparison), *gate = words_of_gate(comparison),
	     *reasons = words_of_reasons(comparison), *places = words_of_places(comparison);

	for (int side = BEFORE; side <= AFTER; side++) {
		struct text_list files = { 0 };
		char *runs = words_of_runs(comparison, (enum side)side);

		EACH (input, comparison->sides[side]->inputs)
			if (!repeats_name(comparison->sides[side], input))
				text_list_add(&files, (*input)->recording.name);
		fprintf(out, "%s %s (%s)\n",
			side == BEFORE ? "before:" : "after: ", text_list_end(&files), runs);
		free(runs);
		free(files.text);
	}
	fputc('\n', out);
	terminal_paragraph(out, view, STYLE_BOLD, headline);
	terminal_paragraph(out, view, STYLE_PLAIN, reasons);
	terminal_paragraph(out, view, STYLE_PLAIN, places);
	terminal_paragraph(out, view,
			   comparison->gate.outcome == GATE_PASSED ? STYLE_GOOD : STYLE_ALERT,
			   gate);
	fputc('\n', out);
	print_fitted(out, changes, view->width);
	if (hidden)
		fprintf(out, "and %zu more: see -n 0\n", hidden);
	free(headline);
	free(gate);
	free(reasons);
	free(places);
}

static int write_workbook(FILE *out, const struct comparison *comparison,
			  const struct table *changes, struct error *error)
{
	struct table tables[] = { *changes, table_of_places(&comparison->places) };
	int status = workbook_write(out, tables, ARRAY_SIZE(tables), error);

	table_free(&tables[1]);
	return status;
}

int render_comparison(FILE *out, const struct comparison *comparison, const struct format *format,
		      const struct view *view, struct error *error)
{
	size_t hidden = 0, text_rows = view->rows_given ? view->rows
				       : view->verbose	? SIZE_MAX
							: USUAL_ROWS;
	bool is_page = format->render == render_html;
	struct arena arena = { 0 };
	bool is_text = format->render == render_text,
	     is_comment = format->render == render_markdown;
	struct table changes =
		is_page || is_text || is_comment
			? table_for_people(comparison, is_page ? SIZE_MAX : text_rows, !is_text,
					   &hidden, &arena)
			: table_for_programs(&comparison->changes);
	int status = 0;

	changes.most_rows = MOST_PAGE_ROWS;
	if (format->render == render_json)
		json_write(out, json_of_comparison(comparison, &changes), JSON_INDENT(1));
	else if (format->render == render_csv)
		table_print_csv(out, &changes, view->separator);
	else if (format->render == render_xlsx)
		status = write_workbook(out, comparison, &changes, error);
	else if (is_comment)
		comparison_markdown(out, comparison, &changes, hidden);
	else if (is_page)
		comparison_page(out, comparison, &changes);
	else
		print_text(out, comparison, &changes, hidden, view);
	table_free(&changes);
	arena_free(&arena);
	return status;
}
