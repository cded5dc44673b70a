/* The text and CSV of Arm's classic topdown-tool, as spire-perf-topdown(7) describes them. */
#include <ctype.h>

#include "base/quote.h"
#include "base/utf8.h"
#include "render/compat/extracts.h"
#include "render/compat/tool_items.h"
#include "render/render.h"

enum { DESCRIBED_WIDTH = 80 };

/* A metric, or one of SPIRE's ceilings. */
struct line {
	const char *group, *title, *unit;
	const struct node *node; /* NULL for a ceiling */
	const struct group *follows; /* if the nodes that lead to its group are to be named */
	int stage, level, indent;
	double value;
};

struct sheet {
	FILE *out;
	const struct view *view;
	const struct definitions *definitions;
	struct tool_items items;
	VECTOR(struct line) lines;
	bool has_values;
	struct arena arena;
};

static void add_ceilings(struct sheet *sheet, const struct workload *workload)
{
	for (unsigned category = 1; category <= CATEGORY_COUNT; category++) {
		const char *name = category_name(category % CATEGORY_COUNT);
		char *group = arena_printf(&sheet->arena, "Ceilings: %s", name ? name : "other");

		EACH (ceiling, workload_ceilings(workload)->by_value)
			if (event_category((*ceiling)->event) == category % CATEGORY_COUNT &&
			    (*ceiling)->role == ROLE_CAUSE && !isnan((*ceiling)->value))
				*APPEND(sheet->lines) = (struct line){
					.group = group,
					.title = (*ceiling)->event->name,
					.stage = 1,
					.level = 1,
					.unit = arena_printf(&sheet->arena, "%s ceiling",
							     workload->totals.throughput_name),
					.value = (*ceiling)->value *
						 workload->totals.throughput_scale,
				};
	}
}

/* With no tree, every item is listed. With one, those that lack events are left to the warnings. */
static void add_items(struct sheet *sheet, const struct tree *tree)
{
	EACH (item, sheet->items) {
		const struct node *node = &sheet->definitions->nodes.at[item->node];
		bool flat = sheet->items.flat && item->group->stage == 2;

		if (!tree || !tree->values[item->node].lacks_input)
			*APPEND(sheet->lines) =
				(struct line){ item->group->title,
					       node->title,
					       node->unit,
					       node,
					       flat ? item->group : NULL,
					       item->group->stage,
					       item->level,
					       flat ? 0 : 2 * (item->level - 1),
					       tree ? tree_value(tree, item->node) : NAN };
	}
}

static int fill(struct sheet *sheet, const struct extract *extract, struct error *error)
{
	if (sheet->definitions != workload_tree(extract->whole)->definitions) {
		sheet->definitions = workload_tree(extract->whole)->definitions;
		free(sheet->items.at);
		if (tool_items_select(&sheet->items, sheet->definitions, sheet->view, error))
			return -1;
	}
	sheet->lines.count = 0;
	sheet->has_values = true;
	if (extract_shows_ceilings(extract) && !sheet->view->groups && !sheet->view->node)
		add_ceilings(sheet, extract->workload);
	add_items(sheet, workload_tree(extract->workload));
	return 0;
}

static void sheet_free(struct sheet *sheet)
{
	free(sheet->items.at);
	free(sheet->lines.at);
	arena_free(&sheet->arena);
}

static void print_stage(const struct sheet *sheet, const struct line *line)
{
	const char *title = line->stage == 2 ? "Stage 2 (uarch metrics)"
			    : line->node     ? "Stage 1 (Topdown metrics)"
					     : "SPIRE ceilings (not top-down shares)";

	fprintf(sheet->out, "%s%s\n", line == sheet->lines.at ? "" : "\n", title);
	for (size_t i = 0; title[i]; i++)
		fputc('=', sheet->out);
	fputc('\n', sheet->out);
}

static void print_group(const struct sheet *sheet, const struct line *line, int width)
{
	const struct definitions *definitions = sheet->definitions;

	fprintf(sheet->out, "%*s[%s]", line->indent, "", line->group);
	if (sheet->items.combined)
		fprintf(sheet->out, "%*s [%s group]",
			width - line->indent - text_width(line->group) - 2, "",
			line->stage == 1 ? "Topdown" : "uarch");
	fputc('\n', sheet->out);
	for (size_t i = 0; line->follows && i < definitions->tree_size; i++)
		if (node_leads_to(&definitions->nodes.at[definitions->order.at[i]], line->follows))
			fprintf(sheet->out, "  (follows %s)\n",
				definitions->nodes.at[definitions->order.at[i]].title);
}

static void print_value(FILE *out, const struct line *line)
{
	if (isnan(line->value))
		fputs(" nan (division by zero?)", out);
	else if (!strncmp(line->unit, "percent of ", strlen("percent of ")))
		fprintf(out, " %.2f%% %s", line->value, line->unit + strlen("percent of "));
	else if (!strcmp(line->unit, "percent"))
		fprintf(out, " %.2f%%", line->value);
	else
		fprintf(out, " %.3f %s", line->value,
			strcmp(line->unit, "MPKI") ? line->unit : "misses per 1,000 instructions");
}

static void print_line(const struct sheet *sheet, const struct line *line, int width)
{
	const struct node *node = line->node;

	fprintf(sheet->out, "%*s%s", line->indent, "", line->title);
	for (int column = line->indent + text_width(line->title);
	     column < width && sheet->has_values; column++)
		fputc('.', sheet->out);
	if (sheet->has_values)
		print_value(sheet->out, line);
	fputc('\n', sheet->out);
	/* Where there is no prose, the formula says best what a metric is. */
	if (node && sheet->view->description == DESCRIBE_ALL)
		text_wrap(sheet->out, node->description ? node->description : node->value.text,
			  line->indent + 2, DESCRIBED_WIDTH);
	if (node && sheet->view->sample_events && node->sample_events && *node->sample_events) {
		fprintf(sheet->out, "%*sSample events: ", line->indent + 2, "");
		for (const char *c = node->sample_events; *c; c++)
			if (*c == ' ')
				fputs(", ", sheet->out);
			else
				fputc(toupper((unsigned char)*c), sheet->out);
		fputc('\n', sheet->out);
	}
}

static void print_lines(const struct sheet *sheet)
{
	const char *groups[MAX_LEVEL + 2] = { 0 }; /* the last at each level */
	int width = sheet->view->description == DESCRIBE_ALL ? DESCRIBED_WIDTH : 0;

	EACH (line, sheet->lines)
		width = MAX(width, line->indent + MAX(text_width(line->title),
						      text_width(line->group) + 2));
	EACH (line, sheet->lines) {
		bool first = line == sheet->lines.at,
		     new_stage = !sheet->items.combined && (first || line->stage != line[-1].stage);

		if (new_stage)
			print_stage(sheet, line);
		if (groups[line->level] != line->group) {
			fputs(first || new_stage || line->level != line[-1].level ? "" : "\n",
			      sheet->out);
			print_group(sheet, line, width);
			groups[line->level] = line->group;
		}
		print_line(sheet, line, width);
	}
}

int render_topdown_tool(FILE *out, const struct report *report, const struct view *view,
			struct error *error)
{
	struct extracts extracts = extracts_of(report, view);
	struct sheet sheet = { .out = out, .view = view };
	int status = 0;
	const struct extract *extract;

	print_endings(out, report);
	for (size_t i = 0;
	     (extract = extracts_next(&extracts)) && !(status = fill(&sheet, extract, error));
	     i++) {
		fputs(i ? "\n" : "", out);
		if (extract->label || extracts.timed)
			fprintf(out, "#%s%s%s%s\n", extracts.timed ? " " : "",
				!extracts.timed	       ? ""
				: isnan(extract->time) ? "SUMMARY"
						       : python_float(extract->time).text,
				extract->label ? " " : "", extract->label ? extract->label : "");
		print_lines(&sheet);
	}
	sheet_free(&sheet);
	extracts_free(&extracts);
	return status;
}

static void print_csv_line(FILE *out, const struct extract *extract, const struct line *line,
			   bool labelled, char separator)
{
	fprintf(out, "%s%c%d%c%d%c", isnan(extract->time) ? "" : python_float(extract->time).text,
		separator, line->level, separator, line->stage, separator);
	text_csv_cell(out, line->group, separator);
	fputc(separator, out);
	text_csv_cell(out, line->title, separator);
	fprintf(out, "%c%s%c", separator,
		isnan(line->value) ? "nan" : python_float(line->value).text, separator);
	text_csv_cell(out, line->unit, separator);
	if (labelled) {
		fputc(separator, out);
		text_csv_cell(out, extract->label ? extract->label : "", separator);
	}
	fputs("\r\n", out);
}

int render_topdown_tool_csv(FILE *out, const struct report *report, const struct view *view,
			    struct error *error)
{
	struct extracts extracts = extracts_of(report, view);
	struct sheet sheet = { .out = out, .view = view };
	int status = 0;

	for (const char *c = extracts.labelled
				     ? "time,level,stage,group,metric,value,units,scope\r\n"
				     : "time,level,stage,group,metric,value,units\r\n";
	     *c; c++)
		fputc(*c == ',' ? view->separator : *c, out);
	for (const struct extract *extract;
	     (extract = extracts_next(&extracts)) && !(status = fill(&sheet, extract, error));)
		EACH (line, sheet.lines)
			print_csv_line(out, extract, line, extracts.labelled, view->separator);
	sheet_free(&sheet);
	extracts_free(&extracts);
	return status;
}

void render_group_list(FILE *out, const struct definitions *definitions)
{
	for (int stage = 1; stage <= 2; stage++)
		EACH (group, definitions->groups)
			if (group->stage == stage)
				fprintf(out, "%s (%s)\n", group->key, group->title);
}

int render_metric_list(FILE *out, const struct definitions *definitions, const struct view *view,
		       struct error *error)
{
	struct sheet sheet = { .out = out, .view = view, .definitions = definitions };
	int status = tool_items_select(&sheet.items, definitions, view, error);

	if (!status) {
		add_items(&sheet, NULL);
		print_lines(&sheet);
	}
	sheet_free(&sheet);
	return status;
}
