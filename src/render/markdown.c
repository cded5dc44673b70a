#include "render/markdown.h"

#include <ctype.h>

#include "render/answer.h"
#include "render/comparison_words.h"
#include "render/next_step.h"
#include "render/phrases.h"
#include "render/render.h"
#include "render/sections.h"
#include "symbols/demangle.h"

enum { NAME_WIDTH = 80 };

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

static void put_table(FILE *out, const struct table *table, size_t hidden)
{
	size_t width = table_width(table);
	bool *is_shown = xcalloc(width, sizeof(*is_shown));

	for (size_t i = 0; i < width; i++)
		if ((is_shown[i] = !table_column_is_empty(table, i)))
			fprintf(out, "| %s ", table->columns[i].title);
	fputs("|\n", out);
	for (size_t i = 0; i < width; i++)
		fputs(!is_shown[i]			   ? ""
		      : column_is_text(&table->columns[i]) ? "| --- "
							   : "| --: ",
		      out);
	fputs("|\n", out);
	for (size_t row = 0; row < table->marks.count; row++) {
		for (size_t i = 0; i < width; i++)
			if (is_shown[i])
				put_cell(out, &table->columns[i], table_cell(table, row, i));
		fputs("|\n", out);
	}
	fputc('\n', out);
	if (hidden)
		fprintf(out, "And %zu more.\n\n", hidden);
	free(is_shown);
}

static void put_warnings(FILE *out, const struct warnings *warnings)
{
	EACH (warning, *warnings)
		put_paragraph(out, "> Warning: ", warning->message, "");
}

static void put_answer(FILE *out, const struct workload *workload)
{
	struct answer_text answer = answer_of(workload);
	struct next_step next = next_step_for_people(workload);
	char *title = phrase_title(workload);

	put_paragraph(out, "### ", title, "");
	put_paragraph(out, "**", answer.summary, "**");
	put_paragraph(out, "Caveat: ", answer.doubts, ".");
	put_paragraph(out, "", answer.evidence, "");
	put_paragraph(out, "", answer.agreement, "");
	put_paragraph(out, "", answer.worth, "");
	put_paragraph(out, "", answer.advice, "");
	put_own_paragraph(out, "", phrase_extent(workload));
	put_paragraph(out, "Next: ", next.purpose, next_step_joint(&next));
	/* Indented, a command is code whatever it holds. */
	if (next.command)
		fprintf(out, "    %s\n\n", next.command);
	put_warnings(out, &workload->warnings);
	answer_free(&answer);
	next_step_free(&next);
	free(title);
}

static void put_workload(FILE *out, const struct workload *workload, const struct view *view)
{
	struct sections sections = sections_for(FOR_MARKDOWN, view);

	sections_add(&sections, workload, NULL, NULL);
	EACH (section, sections) {
		if (section->kind == SECTION_ANSWER)
			put_answer(out, workload);
		if (section->table.marks.count) {
			put_paragraph(out, "#### ", section->title, "");
			put_table(out, &section->table, section->hidden_rows);
		}
		EACH (remark, section->remarks)
			put_paragraph(out, "", *remark, "");
	}
	sections_free(&sections);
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
		put_table(out, changes, 0);
	if (hidden)
		fprintf(out, "And %zu more.\n", hidden);
}
