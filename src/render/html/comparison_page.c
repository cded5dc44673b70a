/* diff's page: the changes, then before and after side by side. */
#include "render/comparison.h"
#include "render/html/charts.h"
#include "render/html/markup.h"

static void put_side(FILE *out, const struct comparison *comparison, enum side side, double top)
{
	const struct workload *first = comparison->sides[side]->workloads.at;

	markup(out, "<section><div>\n<h2>%s: %s</h2>\n", side == BEFORE ? "Before" : "After",
	       first->name);
	if (comparison->sides[side]->studies.count > 1)
		markup(out, "<p class=\"note\">The first of %d files.</p>\n",
		       (int)comparison->sides[side]->studies.count);
	page_verdict(out, first);
	markup(out, "</div><div>\n");
	if (tree_known(&first->tree, 1))
		chart_tree(out, &first->tree, 0);
	if (first->moments.count > 1)
		chart_timeline(out, first, top);
	if (first->flames.count)
		chart_flames(out, first);
	markup(out, "</div></section>\n");
}

void comparison_page(FILE *out, const struct comparison *comparison, const struct table *changes)
{
	double top = fmax(timeline_top(comparison->sides[BEFORE]->workloads.at),
			  timeline_top(comparison->sides[AFTER]->workloads.at));

	page_open(out, "Before and after");
	markup(out,
	       "<h1>Before and after</h1>\n<p class=\"facts\">%d run%s before, %d after</p>\n<div "
	       "class=\"verdict other\"><p class=\"answer\">%s</p></div>\n",
	       (int)comparison->runs[BEFORE], plural(comparison->runs[BEFORE]),
	       (int)comparison->runs[AFTER], comparison->summary);
	page_warnings(out, &comparison->warnings);
	markup(out, "<div class=\"sides\">\n");
	put_side(out, comparison, BEFORE, top);
	put_side(out, comparison, AFTER, top);
	markup(out, "</div>\n<section>\n<h2>Changes</h2>\n<p class=\"note\">For one run. Coloured "
		    "rows changed by more than their noise.</p>\n");
	page_table(out, changes, true);
	markup(out, "</section>\n");
	page_close(out);
}
