/* The report as one page that needs nothing else. */
#include "render/answer.h"
#include "render/html/bars.h"
#include "render/html/charts.h"
#include "render/html/flame_graphs.h"
#include "render/html/markup.h"
#include "render/html/threads.h"
#include "render/next_step.h"
#include "render/phrases.h"
#include "render/render.h"
#include "render/report_tables.h"

enum { OPEN_ROOFLINES = 4, MOST_ROOFLINES = 60, TIMELINE_POINTS = 2 };

static void open_section(FILE *out, const char *title)
{
	markup(out, "<section>\n<h2>%s</h2>\n", title);
}

static void put_what_if(FILE *out, const struct workload *workload, const struct what_if *what_if)
{
	char *text = phrase_what_if(workload, what_if);

	markup(out, "<p>%s</p>\n", text);
	free(text);
}

static void put_tree(FILE *out, const struct workload *workload, const struct table *table,
		     const struct view *view)
{
	bool has_tree = tree_is_known(workload_tree(workload));

	if (!has_tree)
		return;
	markup(out,
	       "<section>\n<h2>Top-down</h2>\n<p class=\"note\">What the core's pipeline did with "
	       "its slots, %s%s. Only Retiring is useful work.</p>\n",
	       workload_tree(workload)->is_printed ? "as it was printed" : "by the formulas for ",
	       workload_tree(workload)->is_printed ? ""
						   : workload_tree(workload)->definitions->title);
	chart_tree(out, workload_tree(workload), view->level);
	markup(out, "<details><summary>Every node and metric</summary>\n");
	page_table(out, table, false);
	markup(out, "</details>\n</section>\n");
}

static void put_cost_table(FILE *out, const struct workload *workload, const struct table *table)
{
	if (!cost_table_is_shown(workload))
		return;
	markup(out,
	       "<section>\n<h2>Estimated costs</h2>\n<p class=\"note\">Shares of the %s, at each "
	       "event's typical cost. What is unexplained %s.</p>\n",
	       phrase_cost_basis(&workload_costs(workload)->cost_table, NULL),
	       workload_costs(workload)->rest_is_back_end ? "is mostly the back end"
							  : "may be the front end");
	page_table(out, table, false);
	markup(out, "</section>\n");
}

static void put_walltime(FILE *out, const struct workload *workload, const struct table *table)
{
	if (isnan(workload_walltime(workload)->shares[NODE_RUNNING]))
		return;
	open_section(out, "Where the time went");

	const char *inner = chart_walltime(out, workload);

	markup(out,
	       "<p class=\"note\">Shares of the elapsed time; each bar divides the one above it.");
	if (inner)
		markup(out, " Below them, the running time is divided by %s.", inner);
	markup(out, "</p>\n");
	page_table(out, table, false);
	markup(out, "</section>\n");
}

static void put_threads(FILE *out, const struct workload *workload)
{
	const struct thread_timeline *lanes = &workload->analysis->recording->lanes;

	if (!(lanes->end > 0))
		return;
	open_section(out, "Threads over time");
	markup(out, "<p class=\"note\">What each thread was doing. One that is idle waits for work "
		    "or for another thread, and holds nothing back.</p>\n");
	chart_threads(out, lanes);
	markup(out, "</section>\n");
}

static void put_code(FILE *out, const char *title, const char *of, const char *more,
		     const struct table *table)
{
	if (!table->marks.count)
		return;
	open_section(out, title);
	markup(out, "<p class=\"note\">Shares of %s.%s</p>\n", of, more);
	page_table(out, table, false);
	markup(out, "</section>\n");
}

static const char *words_of_weight(const struct event *event)
{
	return !event ? "nothing" : event->wall ? "the elapsed time" : event->name;
}

static void put_hotspots(FILE *out, const struct workload *workload,
			 const struct report_tables *tables)
{
	const char *of = words_of_weight(workload->hotspots.of);

	if (where_is_shown(workload))
		put_code(out, "Where that arises", "the cause", "", &tables->at[TABLE_WHERE]);
	put_code(out, "Hotspots", of,
		 " Where there are stacks, time in the kernel and the C library goes to the code "
		 "that called them.",
		 &tables->at[TABLE_HOTSPOTS]);
	put_code(out, "Hot lines", of, "", &tables->at[TABLE_LINES]);
}

static void put_rooflines(FILE *out, const struct workload *workload, bool first)
{
	size_t count = 0, drawn = 0;

	markup(out, "<div class=\"rooflines\">\n");
	EACH (ceiling, workload_ceilings(workload)->by_value)
		if ((ceiling_is_shown(*ceiling, false) && count++ < OPEN_ROOFLINES) == first &&
		    drawn++ < MOST_ROOFLINES)
			chart_roofline(out, workload, *ceiling);
	markup(out, "</div>\n");
}

static void put_ceilings(FILE *out, const struct workload *workload, const struct table *table)
{
	size_t shown = 0;

	if (!ceilings_are_drawn(workload))
		return;
	markup(out,
	       "<section>\n<h2>Limits on %s</h2>\n<p class=\"note\">An event's <b>ceiling</b> is "
	       "the most that the model has seen at this run's rate of it, so the lowest is the "
	       "likely limit; that is a correlation, and no promise. <b>Estimate</b> is the same "
	       "by the published SPIRE method. <b>Left</b> is the share of the run that lies left "
	       "of the roofline's peak, where fewer events would help.</p>\n",
	       workload->totals.throughput_name);
	EACH (what_if, workload_roofline(workload)->what_ifs)
		put_what_if(out, workload, what_if);
	page_table(out, table, false);
	markup(out,
	       "</section>\n<section>\n<h2>Rooflines</h2>\n<p class=\"note\">%s against the work "
	       "done for each event, so fewer events lie further right.</p>\n",
	       workload->totals.throughput_name);
	chart_roofline_legend(out);
	put_rooflines(out, workload, true);
	EACH (ceiling, *workload_ceilings(workload))
		shown += ceiling_is_shown(ceiling, false);
	if (workload_ceilings(workload)->count > MIN(shown, OPEN_ROOFLINES)) {
		markup(out, "<details><summary>%d more</summary>\n",
		       (int)MIN(workload_ceilings(workload)->count - MIN(shown, OPEN_ROOFLINES),
				MOST_ROOFLINES));
		put_rooflines(out, workload, false);
		markup(out, "</details>\n");
	}
	markup(out, "</section>\n");
}

static void put_timeline(FILE *out, const struct workload *workload, const struct table *phases)
{
	if (workload->timeline.count < TIMELINE_POINTS)
		return;
	open_section(out, phases->marks.count ? "Timeline and phases" : "Timeline");
	chart_timeline(out, workload, timeline_top(workload));
	if (phases->marks.count)
		page_table(out, phases, false);
	markup(out, "</section>\n");
}

static void put_parts(FILE *out, const struct workload *workload, const struct table *table)
{
	const struct parts *parts = &workload->parts;
	const struct calls *calls = workload->analysis->recording->calls;

	if (!parts_count(*parts))
		return;
	markup(out, "<section>\n<h2>By %s</h2>\n<p class=\"note\">Shares of %s.%s</p>\n",
	       scope_name(parts->by), words_of_weight(parts->weighed_by),
	       scope_is_ranked(parts->by)
		       ? " Critical, and coloured, are those within 10% of the largest."
		       : "");
	page_table(out, table, false);
	if (calls && calls->minor_functions)
		markup(out,
		       "<p class=\"note\">The %d smallest are left out. --by function has "
		       "all.</p>\n",
		       (int)calls->minor_functions);
	markup(out, "</section>\n");
}

static void put_title(FILE *out, const struct workload *workload)
{
	markup(out, "%s%s%s", workload->name, workload->totals.pmu ? ", " : "",
	       workload->totals.pmu ? workload->totals.pmu : "");
}

static void put_workload(FILE *out, const struct report *report, const struct workload *workload,
			 const struct view *view)
{
	char *next = next_step_for_people(workload);
	struct report_tables tables;

	report_tables_init(&tables, view->level, true);
	report_tables_add(&tables, workload, NULL);
	tables.at[TABLE_PARTS].most_rows = PAGE_ROWS / report->workloads.count + 1;
	markup(out, "<article id=\"w%d\">\n<h1>", (int)(workload - report->workloads.at) + 1);
	put_title(out, workload);
	markup(out, "</h1>\n");
	page_verdict(out, workload, next);
	page_warnings(out, &workload->warnings);
	put_walltime(out, workload, &tables.at[TABLE_WALLTIME]);
	put_hotspots(out, workload, &tables);
	put_threads(out, workload);
	put_tree(out, workload, &tables.at[TABLE_TOPDOWN], view);
	put_cost_table(out, workload, &tables.at[TABLE_COSTS]);
	section_flames(out, workload, report->workloads.count);
	put_ceilings(out, workload, &tables.at[TABLE_RANKING]);
	put_timeline(out, workload, &tables.at[TABLE_PHASES]);
	put_parts(out, workload, &tables.at[TABLE_PARTS]);
	if (workload->totals.events.count) {
		open_section(out, "Events");
		page_table(out, &tables.at[TABLE_EVENTS], false);
		markup(out, "</section>\n");
	}
	markup(out, "</article>\n");
	report_tables_free(&tables);
	free(next);
}

static void put_index(FILE *out, const struct report *report)
{
	markup(out, "<nav aria-label=\"Workloads\"><ol>\n");
	EACH (workload, report->workloads) {
		struct answer_text answer = answer_of(workload);

		markup(out, "<li><a href=\"#w%d\">", (int)(workload - report->workloads.at) + 1);
		put_title(out, workload);
		markup(out, "</a> %s</li>\n", answer.summary);
		answer_free(&answer);
	}
	markup(out, "</ol></nav>\n");
}

int render_html(FILE *out, const struct report *report, const struct view *view,
		struct error *error)
{
	(void)error;
	page_open(out, report->workloads.at->name);
	/* Marks differ in shape, so that they need no colour. */
	markup(out, "<svg class=\"shapes\" aria-hidden=\"true\"><circle id=\"run\" r=\"5\"/><path "
		    "id=\"half\" d=\"M0-6 6 0 0 6-6 0z\"/>"
		    "<path id=\"peak\" d=\"M-5-7H5L0 1z\"/></svg>\n");
	if (report->workloads.count > 1)
		put_index(out, report);
	EACH (workload, report->workloads)
		put_workload(out, report, workload, view);
	page_close(out);
	return 0;
}
