#include "render/markdown.h"

#include <ctype.h>

#include "render/answer.h"
#include "render/comparison_words.h"
#include "render/next_step.h"
#include "render/phrases.h"
#include "render/render.h"
#include "render/report_tables.h"
#include "symbols/demangle.h"

enum { USUAL_ROWS = 10, NAME_WIDTH = 80 };

/* A zero-width space keeps a name from mentioning a person, an address, an issue, a site or an
 * emoji. */
static bool would_link(const char *text, const char *at)
{
	bool follows_word = at > text && isalnum((unsigned char)at[-1]);

	if (*at == '@' && strchr(at, '.'))
		return true;
	if (*at == '@' || *at == '#')
		return !follows_word && isalnum((unsigned char)at[1]);
	if (at[1] == '.')
		return at - text >= 2 && !strncasecmp(at - 2, "www", 3);
	return *at == ':' && (at[1] == '/' || (!follows_word && at[-(at > text)] != ':' &&
					       isalpha((unsigned char)at[1])));
}

/* Within a word, an underscore is no emphasis. */
static void put_text(FILE *out, const char *text)
{
	for (const char *at = text; *at; at++) {
		bool in_word = at > text && isalnum((unsigned char)at[-1]) &&
			       isalnum((unsigned char)at[1]);

		if (strchr("<>&", *at))
			fputs(*at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;", out);
		else
			fprintf(out,
				strchr("\\`*[]|~$", *at) || (*at == '_' && !in_word) ? "\\%c"
										     : "%c",
				*at);
		if (would_link(text, at))
			fputs("&#8203;", out);
	}
}

/* The text may be NULL. */
static void put_paragraph(FILE *out, const char *before, const char *text, const char *after)
{
	if (!text)
		return;
	fputs(before, out);
	put_text(out, text);
	fprintf(out, "%s\n\n", after);
}

static void put_own_paragraph(FILE *out, const char *around, char *text)
{
	put_paragraph(out, around, text, around);
	free(text);
}

static void put_cell(FILE *out, const struct table_column *column, const struct table_cell *cell)
{
	char *text = cell->text && column->kind != COLUMN_SOURCE
			     ? name_shortened(cell->text, NAME_WIDTH)
			     : NULL;

	fputs("| ", out);
	put_text(out, text	   ? text
		      : cell->text ? cell->text
				   : table_number_text(column->kind, cell->number).text);
	fputc(' ', out);
	free(text);
}

static void put_table(FILE *out, const struct table *table, size_t most, bool origins)
{
	size_t width = table_width(table);
	bool *is_shown = xcalloc(width, sizeof(*is_shown));

	for (size_t i = 0; i < width; i++)
		if ((is_shown[i] = (origins || table->columns[i].kind != COLUMN_ORIGIN) &&
				   !table_column_is_empty(table, i)))
			fprintf(out, "| %s ", table->columns[i].title);
	fputs("|\n", out);
	for (size_t i = 0; i < width; i++)
		fputs(!is_shown[i]			   ? ""
		      : column_is_text(&table->columns[i]) ? "| --- "
							   : "| --: ",
		      out);
	fputs("|\n", out);
	for (size_t row = 0; row < MIN(table->marks.count, most); row++) {
		for (size_t i = 0; i < width; i++)
			if (is_shown[i])
				put_cell(out, &table->columns[i], table_cell(table, row, i));
		fputs("|\n", out);
	}
	fputc('\n', out);
	if (table->marks.count > most)
		fprintf(out, "And %zu more.\n\n", table->marks.count - most);
	free(is_shown);
}

static void put_section(FILE *out, const char *title, const struct table *table, size_t most)
{
	if (!table->marks.count)
		return;
	fprintf(out, "#### %s\n\n", title);
	put_table(out, table, most, false);
}

static void put_warnings(FILE *out, const struct warnings *warnings)
{
	EACH (warning, *warnings)
		put_paragraph(out, "> Warning: ", warning->message, "");
}

/* A command stands after two blanks. Indented, it is code whatever it holds. */
static void put_next(FILE *out, char *next)
{
	char *command = next ? strstr(next, "  ") : NULL;

	if (command)
		*command = '\0';
	put_paragraph(out, "Next: ", next, "");
	if (command)
		fprintf(out, "    %s\n\n", command + 2);
	free(next);
}

static void put_answer(FILE *out, const struct workload *workload)
{
	struct answer_text answer = answer_of(workload);
	char *title = xasprintf("%s%s%s", workload->name, workload->totals.pmu ? ", " : "",
				workload->totals.pmu ? workload->totals.pmu : "");

	put_paragraph(out, "### ", title, "");
	put_paragraph(out, "**", answer.summary, "**");
	put_paragraph(out, "Caveat: ", answer.doubts, ".");
	put_paragraph(out, "", answer.agreement, "");
	put_paragraph(out, "", answer.worth, "");
	put_paragraph(out, "", answer.advice, "");
	put_own_paragraph(out, "", phrase_extent(workload));
	put_next(out, next_step_for_people(workload));
	put_warnings(out, &workload->warnings);
	answer_free(&answer);
	free(title);
}

static void put_workload(FILE *out, const struct workload *workload, const struct view *view)
{
	enum { USUAL_LEVEL = 2 };
	size_t most = view->rows_given ? view->rows : USUAL_ROWS;
	struct report_tables tables;

	report_tables_init(&tables, view->level ? view->level : USUAL_LEVEL, true);
	report_tables_add(&tables, workload, NULL);
	put_answer(out, workload);
	if (walltime_is_shown(workload))
		put_section(out, "Where the time went", &tables.at[TABLE_WALLTIME], SIZE_MAX);
	if (where_is_shown(workload))
		put_section(out, "Where that arises", &tables.at[TABLE_WHERE], most);
	put_section(out, "Hotspots", &tables.at[TABLE_HOTSPOTS], most);
	put_section(out, "Hot lines", &tables.at[TABLE_LINES], most);
	if (tree_is_known(workload_tree(workload)))
		put_section(out, "Top-down", &tables.at[TABLE_TOPDOWN],
			    MAX(most, 2 * (size_t)USUAL_ROWS));
	if (cost_table_is_shown(workload))
		put_section(out, "Estimated costs", &tables.at[TABLE_COSTS], most);
	if (ceilings_are_shown(workload) && ceilings_are_drawn(workload))
		put_section(out, "Limits", &tables.at[TABLE_RANKING], most);
	if (workload->parts.were_asked_for)
		put_section(out, "Parts", &tables.at[TABLE_PARTS], most);
	report_tables_free(&tables);
}

int render_markdown(FILE *out, const struct report *report, const struct view *view,
		    struct error *error)
{
	(void)error;
	EACH (workload, report->workloads)
		put_workload(out, workload, view);
	return 0;
}

void comparison_markdown(FILE *out, const struct comparison *comparison,
			 const struct table *changes, size_t hidden)
{
	put_own_paragraph(out, "**", words_of_headline(comparison));
	put_own_paragraph(out, comparison->gate.outcome == GATE_FAILED ? "**" : "",
			  words_of_gate(comparison));
	put_own_paragraph(out, "", words_of_reasons(comparison));
	put_own_paragraph(out, "", words_of_places(comparison));
	put_warnings(out, &comparison->warnings);
	for (int side = BEFORE; side <= AFTER; side++) {
		char *runs = words_of_runs(comparison, (enum side)side),
		     *after = xasprintf(" (%s)", runs);

		put_paragraph(out, side == BEFORE ? "Before: " : "After: ",
			      comparison->sides[side]->inputs.at[0]->recording.name, after);
		free(after);
		free(runs);
	}
	if (changes->marks.count)
		put_table(out, changes, SIZE_MAX, true);
	if (hidden)
		fprintf(out, "And %zu more.\n", hidden);
}
