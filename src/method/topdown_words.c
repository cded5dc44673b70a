#include "method/topdown_words.h"

#include "base/text.h"
#include "counts/known_nodes.h"

enum { NAME_WIDTH = 33 };

const char *node_whole(const struct node *node)
{
	const char *of = strstr(node->unit, " of ");

	if (!of)
		return NULL;
	/* Intel's "stalls" and "clocks" say what is counted. Either is a share of all cycles. */
	if (strstr(of, "stalls") || strstr(of, "clocks"))
		return "cycles";
	return strstr(of, "slots") ? "slots" : of + strlen(" of ");
}

bool node_is_listed(const struct tree *tree, uint32_t number, int level)
{
	const struct node *node = &tree->definitions->nodes.at[number];

	return (!level || node->level <= level) &&
	       !(node->is_extra && isnan(tree_value(tree, number)));
}

static void tell_node(char **text, const struct topdown_rows *rows, uint32_t number)
{
	const struct tree *tree = &rows->tree;
	const struct node *node = &tree->definitions->nodes.at[number];
	const char *whole = node_whole(node);

	text_append(text, "%s is %s%.1f%s%s%s", node->title, rows->are_least ? "at least " : "",
		    tree_value(tree, number), node->is_percent ? "%" : "", whole ? " of the " : "",
		    whole ? whole : "");
}

static void tell_cause(char **text, const struct method_context *context)
{
	const struct topdown_rows *rows = context->own->rows;
	const struct tree *tree = &rows->tree;
	const struct node *nodes = tree->definitions->nodes.at, *node = &nodes[rows->found];
	uint32_t root = tree_root_of(tree, rows->found);
	bool is_busy = node->category == CATEGORY_RETIRING && !isnan(tree_value(tree, root));

	text_append(text, "%s", is_busy ? "the pipeline is busy. " : "");
	tell_node(text, rows, is_busy ? root : rows->found);
	if (is_busy && root != rows->found) {
		text_append(text, ", and within it ");
		tell_node(text, rows, rows->found);
	}
	text_append(text, ".");
	if (is_busy && tree->stall != NO_NODE)
		text_append(text, " The largest stall is %s, at %.1f%%.", nodes[tree->stall].title,
			    tree_value(tree, tree->stall));
	if (rows->larger != NO_NODE)
		text_append(text,
			    " %s is larger, but each %s also leaves the front end with nothing to "
			    "deliver.",
			    nodes[rows->larger].title,
			    strcmp(node->name, "Machine_Clears") ? "branch misprediction"
								 : "machine clear");
}

static void tell_outcome(char **text, const struct method_context *context)
{
	(void)context;
	text_append(text, "No verdict: the top-down events are miscounted.");
}

static bool is_within(const struct tree *tree, uint32_t node, uint32_t ancestor)
{
	while (node != NO_NODE && node != ancestor)
		node = tree->definitions->nodes.at[node].parent;
	return node != NO_NODE;
}

/* Whether a terminal shows a node that has a value. */
static bool value_is_shown(const struct sections *out, const struct tree *tree, uint32_t number)
{
	const struct node *node = &tree->definitions->nodes.at[number];
	uint32_t parent = tree_known_parent(tree, number);

	if (out->level && node->level > out->level)
		return false;
	if (out->verbose || is_within(tree, tree->bottleneck, number))
		return true;
	return node->level &&
	       (parent == NO_NODE || (value_is_shown(out, tree, parent) &&
				      (tree->values[number].above == ANSWER_YES ||
				       (tree->values[number].above == ANSWER_UNKNOWN &&
					is_within(tree, tree->bottleneck, parent)))));
}

static bool node_is_shown(const struct sections *out, const struct tree *tree, uint32_t number)
{
	int level = tree->definitions->nodes.at[number].level;

	if (!isnan(tree_value(tree, number)))
		return value_is_shown(out, tree, number);
	if (level == 1 || (out->verbose && level && level <= out->level))
		return true;
	for (size_t i = 0; level && i < tree->definitions->tree_size; i++) {
		uint32_t below = tree->definitions->order.at[i];

		if (!isnan(tree_value(tree, below)) && is_within(tree, below, number) &&
		    value_is_shown(out, tree, below))
			return true;
	}
	return false;
}

static void add_brief_node(struct sections *out, const struct tree *tree, uint32_t number,
			   const char *usual_unit)
{
	const struct node *node = &tree->definitions->nodes.at[number];
	double value = tree_value(tree, number);
	const char *whole = node->level ? node_whole(node) : NULL,
		   *unknown = tree->printer == PRINTER_TOPLEV ? "under its threshold" : "unknown";
	bool has_own_unit = strcmp(node->unit, usual_unit) != 0 && *node->unit && !isnan(value);

	if (!node_is_shown(out, tree, number))
		return;
	section_row(out, number == tree->bottleneck);
	section_extras(out)->depth = MAX(node->level - 1, 0);
	section_brief(out, "", -NAME_WIDTH, node->title);
	section_cell(out, (struct table_column){ "", "", COLUMN_SHARE, true },
		     isnan(value) ? unknown
				  : section_words(out, node->is_percent ? "%.1f" : "%.3g", value),
		     node->level ? value / 100 : NAN);
	out->current->widths.at[1] = 5;
	section_brief(out, "", 0,
		      has_own_unit ? section_words(out, whole ? "(of %s)" : "(%s)",
						   whole ? whole : node->unit)
				   : NULL);
}

static const char *heading_of(struct sections *out, const struct topdown_rows *rows)
{
	static const char *const printers[] = { "as perf printed it", "as perf printed it",
						"as toplev printed it", "from topdown-tool" };
	const struct tree *tree = &rows->tree;
	uint32_t first = tree->definitions->order.at[0];
	const char *of = strstr(tree->definitions->nodes.at[first].unit, " of ");
	double running = tree->values[first].running;

	return section_words(
		out, "%-*s%%%s%s%s", NAME_WIDTH + 1,
		section_words(out, "Top-down (%s)",
			      tree->is_printed ? printers[tree->printer] : tree->definitions->cpu),
		of ? of + strlen(" of") : "", rows->are_least ? ", at least" : "",
		running > 0 && running < 0.95
			? section_words(out, "  (counted for %.*f%% of the time)", running < 0.01,
					100 * running)
			: "");
}

static void add_node(struct sections *out, const struct tree *tree, uint32_t number)
{
	const struct node *node = &tree->definitions->nodes.at[number];
	enum answer above = tree->values[number].above;

	section_row(out, number == tree->bottleneck);
	section_text(out, "node", "Node", node->path);
	section_bars(out, "value", "Value", COLUMN_NUMBER, tree_value(tree, number));
	section_text(out, "unit", "Unit", node->unit);
	section_number(out, "above_threshold", "Over threshold", COLUMN_FLAG,
		       above == ANSWER_UNKNOWN ? NAN : (double)(above == ANSWER_YES));
	section_number(out, "bottleneck", "Bottleneck", COLUMN_FLAG,
		       node->level ? (double)(number == tree->bottleneck) : NAN);
}

static void add_sections(struct sections *out, const struct method_context *context)
{
	const struct topdown_rows *rows = context->own->rows;
	const struct tree *tree = &rows->tree;
	const struct definitions *definitions = tree->definitions;
	const uint32_t *order = definitions->order.at;
	bool is_known = tree_is_known(tree), is_brief = out->medium == FOR_TERMINAL;
	struct section *section = section_open(
		out, is_known ? FOR_ALL : FOR_DATA,
		(struct section){ "topdown", "Top-down", "Top-down", .kind = SECTION_TREE });

	out->explains_events |= is_known;
	if (section && is_brief) {
		section->heading = heading_of(out, rows);
		for (size_t i = 0; i < definitions->tree_size; i++)
			add_brief_node(out, tree, order[i], definitions->nodes.at[order[0]].unit);
	} else if (section) {
		section->note = section_words(out,
					      "What the core's pipeline did with its slots, %s%s. "
					      "Only Retiring is useful work.",
					      tree->is_printed ? "as it was printed"
							       : "by the formulas for ",
					      tree->is_printed ? "" : definitions->title);
		EACH (number, definitions->order)
			if (node_is_listed(tree, *number, out->level))
				add_node(out, tree, *number);
	}
	if (section_open(out, FOR_VERBOSE,
			 (struct section){ .title = "Other metrics", .kind = SECTION_TREE }))
		for (size_t i = definitions->tree_size; i < definitions->order.count; i++)
			add_brief_node(out, tree, order[i], "");
}

static bool has_known_child(const struct tree *tree, uint32_t parent)
{
	EACH (node, tree->definitions->nodes)
		if (node->parent == parent &&
		    !isnan(tree_value(tree, (uint32_t)(node - tree->definitions->nodes.at))))
			return true;
	return false;
}

/* perf's groups for all levels down to the children of the node. */
static char *groups_down_to(const struct tree *tree, uint32_t number)
{
	const struct node *node = &tree->definitions->nodes.at[number];
	char *text = node->parent == NO_NODE ? xstrdup("stat -M TopdownL1")
					     : groups_down_to(tree, node->parent),
	     *name = text_lower(xstrdup(node->name));

	text_append(&text, ",tma_%s_group", name);
	free(name);
	return text;
}

/* Counts the level under the verdict's node, if there is one and it is not known. */
static struct step next_step(const struct method_context *context)
{
	const struct topdown_rows *rows = context->own->rows;
	const struct tree *tree = &rows->tree;
	const struct node *node = &tree->definitions->nodes.at[rows->found];
	const struct known_node *known = known_node_named(span_of(node->name));
	bool is_amds = context->recording->vendor == VENDOR_AMD ||
		       definitions_find(tree->definitions, "SMT_Contention") != NO_NODE,
	     is_intels = !tree->definitions->is_arm && !is_amds &&
			 (!tree->is_printed || tree->printer == PRINTER_PERF_TMA ||
			  tree->printer == PRINTER_TOPLEV),
	     was_tried = context->recording->target && context->options->level > node->level;

	if (node->category == CATEGORY_RETIRING || context->totals->sampled || was_tried ||
	    !known || !known_node_has_children(known) || has_known_child(tree, rows->found) ||
	    !(is_intels || (is_amds && node->level == 1)))
		return (struct step){ .tool = TOOL_USUAL };

	char *purpose = xasprintf("split %s up", node->title);

	if (context->recording->target)
		return (struct step){ TOOL_STAT, purpose,
				      xasprintf("--level %d", node->level + 1) };
	if (tree->printer == PRINTER_TOPLEV)
		return (struct step){ TOOL_TOPLEV, purpose, xasprintf("-l%d", node->level + 1) };
	return (struct step){ TOOL_PERF, purpose,
			      is_amds ? xstrdup("stat -M PipelineL1,PipelineL2")
				      : groups_down_to(tree, rows->found) };
}

const struct method topdown_method = {
	.name = "topdown",
	.run = topdown_run,
	.warn = topdown_warn,
	.tell_cause = tell_cause,
	.tell_outcome = tell_outcome,
	.add_sections = add_sections,
	.next_step = next_step,
};
