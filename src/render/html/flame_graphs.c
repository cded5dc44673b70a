#include "render/html/flame_graphs.h"

#include "base/text.h"
#include "compare/functions.h"
#include "render/flames.h"
#include "render/html/markup.h"
#include "report/where.h"
#include "symbols/demangle.h"

/* With these, four graphs stay under 5 MB. */
enum { MOST_FRAMES = 1800, TITLE_WIDTH = 400, LABEL_WIDTH = 48, WIDEST_LABEL = 150 };
enum { ROW = 19, ROWS_ON_PAPER = 44 };

/* The colours of frames whose function has no category, and of those of a change. */
enum paint {
	PAINT_OWN = CATEGORY_COUNT,
	PAINT_LIBRARY,
	PAINT_KERNEL,
	PAINT_MUCH_LESS,
	PAINT_LESS,
	PAINT_SAME,
	PAINT_MORE,
	PAINT_MUCH_MORE,
	PAINT_COUNT
};

static const struct {
	const char *kind, *words;
} paints[PAINT_COUNT] = {
	[PAINT_OWN] = { "own", "the program's code" },
	[PAINT_LIBRARY] = { "library", "system libraries" },
	[PAINT_KERNEL] = { "kernel", "the kernel" },
	[PAINT_MUCH_LESS] = { "much-less", "over a third less" },
	[PAINT_LESS] = { "less", "less" },
	[PAINT_SAME] = { "same", "within 10%" },
	[PAINT_MORE] = { "more", "more" },
	[PAINT_MUCH_MORE] = { "much-more", "over half more" },
};

struct painter {
	FILE *out;
	size_t most;
	const enum category *categories; /* by function, or NULL */
	const char *unit; /* of a change; else NULL */
};

static unsigned paint_of(const struct painter *painter, const struct call_node *node)
{
	double ratio = node->totals[AFTER] / node->totals[BEFORE];

	if (painter->unit)
		return ratio > 1.5	 ? PAINT_MUCH_MORE
		       : ratio > 1.1	 ? PAINT_MORE
		       : ratio >= 0.9	 ? PAINT_SAME
		       : ratio >= 2. / 3 ? PAINT_LESS
					 : PAINT_MUCH_LESS;
	if (painter->categories && painter->categories[node->compiled])
		return painter->categories[node->compiled];
	return node->owner > OWNER_RUNTIME   ? PAINT_OWN
	       : node->owner == OWNER_KERNEL ? PAINT_KERNEL
					     : PAINT_LIBRARY;
}

static const char *kind_of(unsigned paint)
{
	return paint < CATEGORY_COUNT ? category_class((enum category)paint) : paints[paint].kind;
}

static const char *words_of(unsigned paint)
{
	if (paint >= CATEGORY_COUNT)
		return paints[paint].words;
	return paint == CATEGORY_BACK_END ? "back end" : category_name((enum category)paint);
}

static void draw_frame(const struct painter *painter, const struct flame *flame)
{
	const struct call_node *node = flame->node;
	unsigned paint = paint_of(painter, node);
	char *title = name_shortened(node->function, TITLE_WIDTH),
	     *label = name_shortened(node->function,
				     MAX(LABEL_WIDTH, (int)(WIDEST_LABEL * flame->share)));

	if (painter->unit)
		text_append(&title, ": from %s to %s %s", number_brief(node->totals[BEFORE]).text,
			    number_brief(node->totals[AFTER]).text, painter->unit);
	else
		text_append(&title, ": %.2f%%", 100 * flame->share);
	if (paint < CATEGORY_COUNT)
		text_append(&title, ", %s", words_of(paint));
	markup(painter->out,
	       "<svg class=\"frame %s%s\" x=\"%.4f%%\" y=\"%d\" width=\"%.4f%%\" "
	       "height=\"%d\"><title>%s%s</title>"
	       "<rect width=\"100%%\" height=\"100%%\"/><text class=\"%s\" x=\"4\" "
	       "y=\"14\">%s</text></svg>\n",
	       kind_of(paint), node->is_inlined ? " inlined" : "", 100 * flame->offset,
	       (int)flame->depth * ROW, 100 * flame->share, ROW, title,
	       node->is_inlined ? ", inlined" : "", flame->share < 0.03 ? "small" : "", label);
	free(title);
	free(label);
}

static void draw_graph(const struct painter *painter, const struct call_graph *graph,
		       const char *label)
{
	struct flames flames = flames_of(graph, painter->most);
	bool is_used[PAINT_COUNT] = { 0 }, has_inlined = false;
	int depth = 1;

	EACH (flame, flames) {
		depth = MAX(depth, (int)flame->depth + 1);
		is_used[paint_of(painter, flame->node)] = true;
		has_inlined |= flame->node->is_inlined;
	}
	markup(painter->out, "<div class=\"flames\"><ul class=\"legend\">\n");
	for (unsigned paint = 0; paint < PAINT_COUNT; paint++)
		if (is_used[paint])
			markup(painter->out, "<li><i class=\"%s\"></i>%s</li>\n", kind_of(paint),
			       words_of(paint));
	if (has_inlined)
		markup(painter->out, "<li><em>inlined</em></li>\n");
	markup(painter->out,
	       "</ul>\n<div class=\"scroll\"><svg class=\"graph\" role=\"group\" aria-label=\"%s\" "
	       "width=\"100%%\" height=\"%d\" style=\"--fit:%.3f\">\n",
	       label, depth * ROW, fmin((double)ROWS_ON_PAPER / depth, 1));
	EACH (flame, flames)
		draw_frame(painter, flame);
	markup(painter->out, "</svg></div></div>\n");
	free(flames.at);
}

static void put_both_ways(const struct painter *painter, const struct call_graph *graph,
			  const char *title, const char *of)
{
	struct call_graph inverted = call_graph_inverted(graph);

	markup(painter->out,
	       "<section>\n<h2>%s</h2>\n<p class=\"note\">A function is as wide as its share of "
	       "%s, and stands above what it calls. Choose one to zoom in.</p>\n",
	       title, of);
	draw_graph(painter, graph, title);
	markup(painter->out, "<details><summary>Callees first: where it is spent, and below that "
			     "who calls it</summary>\n");
	draw_graph(painter, &inverted, "The same, callees first");
	markup(painter->out, "</details>\n</section>\n");
	free(inverted.at);
}

/* The states from one to another, of those that the recording has. */
static struct call_graph graph_of_states(const struct recording *recording, enum wall_column first,
					 enum wall_column last)
{
	const struct event *events[WALL_COUNT];
	size_t count = 0;

	EACH (event, recording->events)
		if (event->wall >= first && event->wall <= last && count < WALL_COUNT)
			events[count++] = event;
	return call_graph_of(recording, events, count);
}

void section_flames(FILE *out, const struct workload *workload, size_t workloads)
{
	const struct recording *recording = workload->analysis->recording;
	const struct event *weighed_by = workload->parts.weighed_by;

	if (!recording->calls || !recording->calls->has_stacks || !weighed_by)
		return;

	struct call_graph running = weighed_by->wall
					    ? graph_of_states(recording, WALL_RUNNING, WALL_RUNNING)
					    : call_graph_of(recording, &weighed_by, 1),
			  blocked = graph_of_states(recording, WALL_DISK, WALL_IDLE);
	enum category *categories =
		xcalloc(recording->calls->code.functions.count, sizeof(*categories));
	struct painter painter = { out, MOST_FRAMES / workloads + 1, categories, NULL };
	bool waits_first = where_samples(&workload->verdict).is_off_cpu;

	EACH (part, workload->parts)
		if (workload->parts.by == BY_FUNCTION && workload_category(part) != CATEGORY_SYSTEM)
			categories[part->place.code->number] = workload_category(part);
	for (int turn = 0; turn < 2; turn++) {
		if (turn == waits_first && running.total > 0)
			put_both_ways(&painter, &running, "Flame graph of running time",
				      weighed_by->wall ? "the running time" : weighed_by->name);
		if (turn != waits_first && blocked.total > 0)
			put_both_ways(&(struct painter){ out, painter.most, NULL, NULL }, &blocked,
				      "Flame graph of blocked time", "the blocked time");
	}
	free(categories);
	free(running.at);
	free(blocked.at);
}

void section_changed_flames(FILE *out, const struct comparison *comparison)
{
	VECTOR(struct graph_side) sides = { 0 };
	const char *unit = NULL;

	for (int side = BEFORE; side <= AFTER && comparison->places.are_comparable; side++) {
		EACH (workload, comparison->sides[side]->workloads) {
			struct call_graph graph = call_graph_of(workload->analysis->recording,
								&workload->hotspots.of, 1);

			*APPEND(sides) = (struct graph_side){
				graph, side == AFTER,
				amount_of_a_run(workload, workload->hotspots.of, &unit) /
					graph.total / (double)comparison->sides[side]->inputs.count
			};
		}
	}

	struct call_graph change = call_graph_of_change(sides.at, sides.count);

	if (change.total > 0) {
		markup(out, "<section>\n<h2>Where it changed</h2>\n<p class=\"note\">A function is "
			    "as wide as on the side that has more of it, and stands above what it "
			    "calls. Its colour is what it takes after, against before.</p>\n");
		draw_graph(&(struct painter){ out, 2 * (size_t)MOST_FRAMES, NULL, unit }, &change,
			   "Differential flame graph");
		markup(out, "</section>\n");
	}
	EACH (side, sides)
		free(side->graph.at);
	free(sides.at);
	free(change.at);
}
