#include "render/text/tree.h"

#include "base/utf8.h"
#include "render/phrases.h"

enum { TREE_NAME_WIDTH = 35, BAR_WIDTH = 20 };

static bool is_within(const struct tree *tree, uint32_t node, uint32_t ancestor)
{
	while (node != NO_NODE && node != ancestor)
		node = tree->definitions->nodes.at[node].parent;
	return node != NO_NODE;
}

/* Of a node that has a value. */
static bool value_is_shown(const struct text_output *text_out, uint32_t number)
{
	const struct tree *tree = workload_tree(text_out->workload);
	const struct node *node = &tree->definitions->nodes.at[number];
	uint32_t parent = tree_known_parent(tree, number);

	if (text_out->view->level && node->level > text_out->view->level)
		return false;
	if (text_out->view->verbose || is_within(tree, tree->bottleneck, number))
		return true;
	return node->level &&
	       (parent == NO_NODE || (value_is_shown(text_out, parent) &&
				      (tree->values[number].above == ANSWER_YES ||
				       (tree->values[number].above == ANSWER_UNKNOWN &&
					is_within(tree, tree->bottleneck, parent)))));
}

static bool node_is_shown(const struct text_output *text_out, uint32_t number)
{
	const struct tree *tree = workload_tree(text_out->workload);
	int level = tree->definitions->nodes.at[number].level;

	if (!isnan(tree_value(tree, number)))
		return value_is_shown(text_out, number);
	if (level == 1 || (text_out->view->verbose && level && level <= text_out->view->level))
		return true;
	for (size_t i = 0; level && i < tree->definitions->tree_size; i++) {
		uint32_t below = tree->definitions->order.at[i];

		if (!isnan(tree_value(tree, below)) && is_within(tree, below, number) &&
		    value_is_shown(text_out, below))
			return true;
	}
	return false;
}

static void print_node(const struct text_output *text_out, uint32_t number, const char *usual_unit)
{
	const struct tree *tree = workload_tree(text_out->workload);
	const struct node *node = &tree->definitions->nodes.at[number];
	double value = tree_value(tree, number);
	int indent = 2 * MAX(node->level, 1);

	text_output_style(text_out, number == tree->bottleneck ? STYLE_ALERT : STYLE_PLAIN);
	fprintf(text_out->out, "%*s%s", indent, "", node->title);
	for (int column = indent + text_width(node->title); column < TREE_NAME_WIDTH; column++)
		fputc('.', text_out->out);
	if (isnan(value))
		fputs(tree->printer == PRINTER_TOPLEV ? " under its threshold" : " unknown",
		      text_out->out);
	else
		fprintf(text_out->out, node->is_percent ? " %5.1f" : " %5.3g", value);
	if (node->level && value >= 0.5 && text_out->view->width >= TREE_NAME_WIDTH + 20) {
		fputs("  ", text_out->out);
		terminal_bar(text_out->out, value / 100,
			     MIN(BAR_WIDTH, text_out->view->width - TREE_NAME_WIDTH - 14));
	}
	if (strcmp(node->unit, usual_unit) != 0 && *node->unit && !isnan(value)) {
		const char *whole = node->level ? phrase_whole(node) : NULL;

		fprintf(text_out->out, whole ? "  (of %s)" : "  (%s)", whole ? whole : node->unit);
	}
	fputs(number == tree->bottleneck ? "  <==" : "", text_out->out);
	text_output_style(text_out, STYLE_PLAIN);
	fputc('\n', text_out->out);
}

void print_tree(const struct text_output *text_out)
{
	static const char *const printers[] = { "as perf printed it", "as perf printed it",
						"as toplev printed it", "from topdown-tool" };
	const struct tree *tree = workload_tree(text_out->workload);
	const struct definitions *definitions = tree->definitions;
	bool has_tree = tree_is_known(tree);
	const char *unit = has_tree ? definitions->nodes.at[definitions->order.at[0]].unit : "";

	if (has_tree) {
		char *title = xasprintf("Top-down (%s)", tree->is_printed ? printers[tree->printer]
									  : definitions->cpu);
		double running = tree->values[definitions->order.at[0]].running;

		fprintf(text_out->out, "\n%-*s%s%s", TREE_NAME_WIDTH - 1, title,
			strstr(unit, " of ") ? "% " : "",
			strstr(unit, " of ") ? strstr(unit, " of ") + 4 : "%");
		fputs(workload_topdown(text_out->workload)->are_least ? ", at least" : "",
		      text_out->out);
		fprintf(text_out->out,
			running > 0 && running < 0.95 ? "  (counted for %.*f%% of the time)\n"
						      : "\n",
			running < 0.01, 100 * running);
		free(title);
	}
	for (size_t i = 0; has_tree && i < definitions->tree_size; i++)
		if (node_is_shown(text_out, definitions->order.at[i]))
			print_node(text_out, definitions->order.at[i], unit);
	if (text_out->view->verbose && tree_known(tree, 0))
		fputs("\nOther metrics\n", text_out->out);
	for (size_t i = definitions->tree_size; i < definitions->order.count; i++)
		if (node_is_shown(text_out, definitions->order.at[i]))
			print_node(text_out, definitions->order.at[i], "");
}
