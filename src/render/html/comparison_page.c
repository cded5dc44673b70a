#include "render/html/comparison_page.h"

#include "base/text.h"
#include "render/comparison_words.h"
#include "render/html/bars.h"
#include "render/html/charts.h"
#include "render/html/flame_graphs.h"
#include "render/html/markup.h"
#include "render/sections.h"

static void put_side(FILE *out, const struct comparison *comparison, enum side side, double top)
{
	const struct workload *first = comparison->sides[side]->workloads.at;
	struct sections sections = sections_for(FOR_PAGE, &(struct view){ 0 });

	sections_add(&sections, first, NULL, NULL);
	markup(out, "<section><div>\n<h2>%s: %s</h2>\n", side == BEFORE ? "Before" : "After",
	       first->name);
	if (comparison->sides[side]->inputs.count > 1)
		markup(out, "<p class=\"note\">The first of %d.</p>\n",
		       (int)comparison->sides[side]->inputs.count);
	page_verdict(out, first, &sections, &(struct next_step){ 0 });
	sections_free(&sections);
	markup(out, "</div><div>\n");
	if (!isnan(workload_walltime(first)->shares[NODE_RUNNING]))
		chart_walltime(out, first);
	else if (tree_is_known(workload_tree(first)))
		chart_tree(out, workload_tree(first), 0);
	if (first->timeline.count > 1)
		chart_timeline(out, first, top);
	markup(out, "</div></section>\n");
}

/* Frees the text, which may be NULL. */
static void put_paragraph(FILE *out, const char *kind, char *text)
{
	if (text)
		markup(out, "<p class=\"%s\">%s</p>\n", kind, text);
	free(text);
}

static void put_answer(FILE *out, const struct comparison *comparison)
{
	const char *effect = effect_name(effect_of_headline(comparison));
	char *before = words_of_runs(comparison, BEFORE), *after = words_of_runs(comparison, AFTER);

	markup(out,
	       "<h1>Before and after</h1>\n<p class=\"facts\">%s before, %s after</p>\n<div "
	       "class=\"verdict %s\">\n",
	       before, after, effect ? effect : "other");
	free(before);
	free(after);
	put_paragraph(out, "answer", words_of_headline(comparison));
	put_paragraph(out, comparison->gate.outcome == GATE_FAILED ? "gate failed" : "gate",
		      words_of_gate(comparison));
	put_paragraph(out, "why", words_of_reasons(comparison));
	put_paragraph(out, "why", words_of_places(comparison));
	markup(out, "</div>\n");
}

void comparison_page(FILE *out, const struct comparison *comparison, const struct table *changes)
{
	double top = fmax(timeline_top(comparison->sides[BEFORE]->workloads.at),
			  timeline_top(comparison->sides[AFTER]->workloads.at));

	page_open(out, "Before and after");
	put_answer(out, comparison);
	page_warnings(out, &comparison->warnings);
	markup(out, "<section>\n<h2>Changes</h2>\n<p class=\"note\">The figures are those of one "
		    "run. With several runs a side, a change has the range that it lies in, and is "
		    "coloured only if it is beyond the noise.</p>\n");
	page_table(out, changes);
	markup(out, "</section>\n");
	section_changed_flames(out, comparison);
	markup(out, "<div class=\"sides\">\n");
	put_side(out, comparison, BEFORE, top);
	put_side(out, comparison, AFTER, top);
	markup(out, "</div>\n");
	page_close(out);
}
