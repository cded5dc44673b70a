#include "render/text/parts.h"

#include "base/text.h"
#include "base/utf8.h"
#include "render/code_words.h"
#include "render/phrases.h"
#include "report/part_walk.h"

#define LEAST_SHARE_WITH_CALLERS 0.05

enum { PART_ROWS = 15, HOTSPOT_ROWS = 5 };

/* Level 1, in the order of the heading. Returns how many columns it took. */
static int print_split(const struct text_output *text_out, const struct tree *tree, bool heading)
{
	int used = 0;

	for (size_t i = 0;
	     tree_known(workload_tree(text_out->workload), 1) && i < tree->definitions->tree_size;
	     i++) {
		uint32_t number = tree->definitions->order.at[i];
		const struct node *node = &tree->definitions->nodes.at[number];

		if (node->level == 1 && heading)
			used += fprintf(text_out->out, " %4s",
					node_area(tree->definitions, number));
		else if (node->level == 1)
			used += fprintf(text_out->out,
					isnan(tree_value(tree, number)) ? "    -" : " %3.0f%%",
					tree_value(tree, number));
	}
	return used;
}

/* A guess is left out of a table that nobody asked for. */
static const char *cause_shown(const struct workload *whole, const struct workload *part)
{
	return whole->parts.were_asked_for || part->verdict.confidence > CONFIDENCE_LOW
		       ? workload_cause_name(part)
		       : NULL;
}

bool parts_tell_more(const struct workload *workload)
{
	const struct parts *parts = &workload->parts;

	if (workload_walltime(workload)->was_watched)
		return false;
	for (size_t i = 0; i < MIN(parts->count, HOTSPOT_ROWS); i++)
		if (cause_shown(workload, &parts->at[i]))
			return true;
	return workload->totals.work || !workload->hotspots.count;
}

static bool has_inclusive(const struct parts *parts)
{
	return parts->count && parts->at->place.code && !isnan(parts->at->place.code->inclusive);
}

static void print_line(const struct text_output *text_out, const struct workload *part, int used)
{
	const struct code_place *place = part->place.code;
	char *line = words_of_line(&place->line);

	text_output_code(text_out, used,
			 (struct code_cell){ place->function, line, place->line.inlined,
					     part->place.module, place->is_named });
	if (place->line.text)
		text_output_aside(text_out, used + 2, place->line.text);
	free(line);
}

static void print_function(const struct text_output *text_out, const struct workload *part,
			   int used)
{
	const struct code_place *place = part->place.code;

	text_output_code(
		text_out, used,
		(struct code_cell){ .name = place->signature ? place->signature : place->function,
				    .module = part->place.module,
				    .is_named = place->is_named });
	if (part->place.share >= LEAST_SHARE_WITH_CALLERS || text_out->view->verbose)
		text_output_neighbours(text_out, used + 2, "called from", &place->callers);
}

static void print_part(const struct text_output *text_out, const struct workload *part,
		       int cause_width)
{
	const struct parts *parts = &text_out->workload->parts;
	const char *cause = cause_shown(text_out->workload, part);
	bool is_marked = part->place.critical && scope_is_ranked(parts->by);

	text_output_style(text_out, is_marked ? STYLE_ALERT : STYLE_PLAIN);

	int used = fprintf(text_out->out, isnan(part->place.share) ? "%c      -" : "%c %5.1f%%",
			   is_marked ? '*' : ' ', 100 * part->place.share);

	if (has_inclusive(parts))
		used += fprintf(text_out->out, " %8.1f%%", 100 * part->place.code->inclusive);
	if (text_out->workload->totals.work)
		used += fprintf(text_out->out, " %7s",
				phrase_throughput(part, part->totals.throughput).text);
	used += print_split(text_out, workload_tree(part), false);
	used += fprintf(text_out->out, "  ");
	if (cause_width) {
		bool doubtful = cause && part->verdict.confidence == CONFIDENCE_LOW;
		char *cell = xasprintf("%s%s", cause ? cause : "-", doubtful ? "?" : "");

		text_column(text_out->out, cell, cause_width);
		free(cell);
		used += cause_width + fprintf(text_out->out, "  ");
	}
	if (part->place.code) {
		(parts->by == BY_LINE ? print_line : print_function)(text_out, part, used);
		return;
	}

	char *name = phrase_part(text_out->workload, part);

	fputs(name, text_out->out);
	text_output_style(text_out, STYLE_PLAIN);
	fputc('\n', text_out->out);
	free(name);
}

void print_parts(const struct text_output *text_out, const struct parts *all)
{
	const struct workload *workload = text_out->workload;
	enum scope by = all->by;
	size_t usual = all->were_asked_for ? PART_ROWS : HOTSPOT_ROWS;
	size_t wanted =
		MIN(text_output_rows_wanted(text_out, scope_is_ranked(by) ? usual : SIZE_MAX),
		    parts_count(*all));
	int cause_width = 0;

	EACH_PART (part, workload, *all) {
		if (part_walk.taken > wanted)
			break;
		if (cause_shown(workload, part))
			cause_width =
				MAX(cause_width,
				    MIN(MAX(text_width(cause_shown(workload, part)) + 1, 5), 28));
	}
	fprintf(text_out->out, "\nBy %s, as shares of %s%s\n   share%s", scope_name(by),
		all->weighed_by ? all->weighed_by->name : "nothing",
		scope_is_ranked(by) ? " (* within 10% of the largest)" : "",
		has_inclusive(all) ? " inclusive" : "");
	if (workload->totals.work)
		fprintf(text_out->out, " %7s",
			text_width(workload->totals.throughput_name) <= 7
				? workload->totals.throughput_name
				: "rate");
	print_split(text_out, workload_tree(workload), true);
	fprintf(text_out->out, "  %-*s%s\n", cause_width ? cause_width + 2 : 0,
		cause_width ? "limit" : "", scope_name(by));
	EACH_PART (part, workload, *all) {
		if (part_walk.taken > wanted)
			break;
		print_part(text_out, part, cause_width);
	}
	text_output_rest(text_out, parts_count(*all) - wanted, "-n 0");
}

void print_phases(const struct text_output *text_out)
{
	const struct workload *workload = text_out->workload;
	struct names causes = { 0 };
	struct text_list list = { 0 };

	EACH (phase, workload->phases)
		if (phase->verdict.confidence > CONFIDENCE_LOW)
			names_add(&causes, span_of(phase->verdict.cause->name));
	EACH (cause, causes)
		text_list_add(&list, cause->at);
	fputc('\n', text_out->out);
	text_output_paragraph(
		text_out,
		xasprintf("The run has %zu phases, with different limits: %s. See --by phase.",
			  workload->phases.count, text_list_end(&list)));
	free(list.text);
	names_free(&causes);
}
