#include "render/html/bars.h"

#include "method/costs_words.h"
#include "method/topdown_words.h"
#include "method/walltime_words.h"
#include "render/html/markup.h"

enum { ROW = 44 };

/* Its place and width are in percent of the chart's. */
struct box {
	const char *title, *unit, *kind;
	double value, left, width;
	int row;
	bool is_marked;
	const char *whole; /* that it is a share of, if not that of the first row; or NULL */
};

static void draw_box(FILE *out, struct box box)
{
	markup(out,
	       "<svg class=\"box %s%s%s\" x=\"%.2f%%\" y=\"%d\" width=\"%.2f%%\" "
	       "height=\"%d\"><title>%s: %.1f %s</title><rect width=\"100%%\" height=\"100%%\"/>",
	       box.kind, box.is_marked ? " marked" : "", box.width < 16 ? " slim" : "", box.left,
	       box.row * ROW, box.width, ROW, box.title, box.value, box.unit);
	if (box.width >= 5)
		markup(out,
		       "<text x=\"8\" y=\"19\">%s</text><text class=\"value\" x=\"8\" "
		       "y=\"35\">%.1f%%%s%s<tspan>%s</tspan></text>",
		       (double)strlen(box.title) * LETTER_WIDTH < box.width ? box.title : "…",
		       box.value, box.whole ? " of " : "", box.whole ? box.whole : "",
		       !box.is_marked	 ? ""
		       : box.width >= 25 ? " ◀ bottleneck"
					 : " ◀");
	markup(out, "</svg>\n");
}

static void open_bars(FILE *out, const char *label, int rows)
{
	markup(out,
	       "<svg class=\"tree\" role=\"img\" aria-label=\"%s as nested bars\" width=\"100%%\" "
	       "height=\"%d\">\n",
	       label, rows * ROW);
}

/* Where a top-down tree is drawn. */
struct canvas {
	FILE *out;
	const struct tree *tree;
	int level, first_row;
	double width;
};

static bool is_drawn(const struct canvas *canvas, uint32_t number, uint32_t parent)
{
	const struct node *node = &canvas->tree->definitions->nodes.at[number];

	return tree_known_parent(canvas->tree, number) == parent &&
	       (!canvas->level || node->level <= canvas->level) &&
	       tree_value(canvas->tree, number) > 0;
}

/* Arm's shares are of their parent. Intel's are of the whole, and shrink if they would not fit. */
static void draw_children(const struct canvas *canvas, uint32_t parent, double left, double width)
{
	const struct tree *tree = canvas->tree;
	const struct definitions *definitions = tree->definitions;
	double sum = 0;

	for (size_t i = 0; i < definitions->tree_size; i++)
		if (is_drawn(canvas, definitions->order.at[i], parent))
			sum += tree_value(tree, definitions->order.at[i]);

	double each = fmin((definitions->is_arm ? width : canvas->width) / 100, width / sum);

	for (size_t i = 0; i < definitions->tree_size; i++) {
		uint32_t number = definitions->order.at[i];
		const struct node *node = &definitions->nodes.at[number];
		double value = tree_value(tree, number);

		if (!is_drawn(canvas, number, parent))
			continue;
		draw_box(canvas->out,
			 (struct box){ node->title, node->unit, category_class(node->category),
				       value, left, each * value,
				       canvas->first_row + node->level - 1,
				       number == tree->bottleneck,
				       strcmp(node->unit,
					      definitions->nodes.at[definitions->order.at[0]].unit)
					       ? node_whole(node)
					       : NULL });
		draw_children(canvas, number, left, each * value);
		left += each * value;
	}
}

static int depth_of(const struct tree *tree, int level)
{
	int depth = 0;

	for (int each = 1; each <= (level ? level : MAX_LEVEL); each++)
		depth = tree_known(tree, each) ? each : depth;
	return depth;
}

void chart_tree(FILE *out, const struct tree *tree, int level)
{
	open_bars(out, "The top-down tree", depth_of(tree, level));
	draw_children(&(struct canvas){ out, tree, level, 0, 100 }, NO_NODE, 0, 100);
	markup(out, "</svg>\n");
}

static const char *kind_of(enum wall_node node)
{
	if (node == NODE_WAITING_FOR_CPU)
		return state_class(WALL_RUNQUEUE);
	return node > NODE_USER && node < NODE_WAITING_FOR_CPU
		       ? "kernel"
		       : state_class(wall_nodes[node].column);
}

static bool is_wide(const struct walltime_rows *rows, enum wall_node node)
{
	return rows->shares[node] >= 0.01;
}

static void draw_states(FILE *out, const struct workload *workload)
{
	const struct walltime_rows *rows = workload_walltime(workload);
	double lefts[WALL_NODE_COUNT] = { 0 }; /* by level: where its next box begins */

	for (enum wall_node node = 0; node < WALL_NODE_COUNT; node++) {
		const struct wall_node_row *row = &wall_nodes[node];
		double width = 100 * fmin(rows->shares[node], 1);

		if (!is_wide(rows, node))
			continue;
		draw_box(out, (struct box){ walltime_title(rows, node),
					    "percent of the elapsed time", kind_of(node), width,
					    lefts[row->level], width, row->level - 1,
					    workload->verdict.cause &&
						    workload->verdict.cause->node == row->path,
					    NULL });
		lefts[row->level + 1] = lefts[row->level];
		lefts[row->level] += width;
	}
}

static void draw_cost_table(FILE *out, const struct workload *workload, int row, double width)
{
	struct method_context context =
		workload_context(workload, workload_breakdown(workload, &costs_method));
	struct box box = { .unit = "percent of the running time, by estimate", .row = row };

	for (size_t i = 0; i < workload_costs(workload)->cost_table.count + 2; i++) {
		struct shown_cost cost = cost_at(&context, i);

		box.title = cost.name;
		box.kind = category_class(cost.category);
		box.value = 100 * cost.share.usual;
		box.is_marked = cost.is_verdict;
		if (!(box.value > 0))
			continue;
		box.width = width * box.value / 100;
		draw_box(out, box);
		box.left += box.width;
	}
}

const char *chart_walltime(FILE *out, const struct workload *workload)
{
	enum { INNER_LEVELS = 2 };
	const struct walltime_rows *rows = workload_walltime(workload);
	const struct tree *tree = workload_tree(workload);
	double running = 100 * fmin(rows->shares[NODE_RUNNING], 1);
	int own = 0, levels = depth_of(tree, INNER_LEVELS);
	bool has_cost_table = !levels && workload_costs(workload)->cost_table.count &&
			      !isnan(workload_costs(workload)->cost_table.cycles);

	for (enum wall_node node = 0; node < WALL_NODE_COUNT; node++)
		own = is_wide(rows, node) ? MAX(own, wall_nodes[node].level) : own;
	open_bars(out, "The elapsed time", own + levels + has_cost_table);
	draw_states(out, workload);
	if (levels)
		draw_children(&(struct canvas){ out, tree, INNER_LEVELS, own, running }, NO_NODE, 0,
			      running);
	if (has_cost_table)
		draw_cost_table(out, workload, own, running);
	markup(out, "</svg>\n");
	return levels ? "top-down" : has_cost_table ? "the estimated costs" : NULL;
}
