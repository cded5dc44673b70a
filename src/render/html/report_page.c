/* The report as one page that needs nothing else. */
#include "method/roofline_words.h"
#include "render/answer.h"
#include "render/html/bars.h"
#include "render/html/charts.h"
#include "render/html/flame_graphs.h"
#include "render/html/markup.h"
#include "render/html/threads.h"
#include "render/next_step.h"
#include "render/phrases.h"
#include "render/render.h"
#include "render/sections.h"

enum { OPEN_ROOFLINES = 4, MOST_ROOFLINES = 60 };

static void put_rooflines(FILE *out, const struct workload *workload, bool first)
{
	size_t count = 0, drawn = 0;

	markup(out, "<div class=\"rooflines\">\n");
	EACH (ceiling, workload_ceilings(workload)->by_value)
		if ((ceiling_is_notable(*ceiling) && count++ < OPEN_ROOFLINES) == first &&
		    drawn++ < MOST_ROOFLINES)
			chart_roofline(out, workload, *ceiling);
	markup(out, "</div>\n");
}

static void put_roofline_section(FILE *out, const struct workload *workload)
{
	size_t open = 0, count = workload_ceilings(workload)->count;

	markup(out,
	       "<section>\n<h2>Rooflines</h2>\n<p class=\"note\">%s against the work done for each "
	       "event, so fewer events lie further right.</p>\n",
	       workload->totals.throughput_name);
	chart_roofline_legend(out);
	put_rooflines(out, workload, true);
	EACH (ceiling, *workload_ceilings(workload))
		open += ceiling_is_notable(ceiling) && open < OPEN_ROOFLINES;
	if (count > open) {
		markup(out, "<details><summary>%d more</summary>\n",
		       (int)MIN(count - open, MOST_ROOFLINES));
		put_rooflines(out, workload, false);
		markup(out, "</details>\n");
	}
	markup(out, "</section>\n");
}

/* What stands between the title of a section and its table. */
static void put_drawing(FILE *out, const struct workload *workload, enum section_kind kind,
			int level)
{
	if (kind == SECTION_STATES) {
		const char *inner = chart_walltime(out, workload);

		markup(out, "<p class=\"note\">Shares of the elapsed time; each bar divides the "
			    "one above it.");
		if (inner)
			markup(out, " Below them, the running time is divided by %s.", inner);
		markup(out, "</p>\n");
	} else if (kind == SECTION_TREE) {
		chart_tree(out, workload_tree(workload), level);
	} else if (kind == SECTION_THREADS) {
		chart_threads(out, &workload->analysis->recording->timeline);
	} else if (kind == SECTION_TIMELINE) {
		chart_timeline(out, workload, timeline_top(workload));
	} else if (kind == SECTION_CEILINGS) {
		markup(out,
		       "<p class=\"note\">An event's <b>ceiling</b> is the %s that the model "
		       "expects at this run's rate of it, within the range <b>from</b> and "
		       "<b>to</b>. The lowest is the likely limit, and one that the run has beaten "
		       "is <b>refuted</b>. <b>Per 1,000</b> is the number of events for 1,000 %s, "
		       "and <b>time at half</b> the change in time with half as many: a "
		       "correlation, and no promise. <b>Estimate</b> is the ceiling by the "
		       "published SPIRE method. <b>Left</b> is the share of the run that lies left "
		       "of the roofline's peak, where fewer events would help.</p>\n",
		       workload->totals.throughput_name,
		       workload->totals.work ? workload->totals.work : "");
	}
}

static void put_section(FILE *out, const struct workload *workload, const struct section *section,
			int level)
{
	bool is_folded = section->kind == SECTION_TREE;

	markup(out, "<section>\n<h2>%s</h2>\n", section->title);
	if (section->note)
		markup(out, "<p class=\"note\">%s</p>\n", section->note);
	put_drawing(out, workload, section->kind, level);
	markup(out, is_folded ? "<details><summary>Every node and metric</summary>\n" : "");
	if (section->table.marks.count && section->kind != SECTION_THREADS)
		page_table(out, &section->table);
	markup(out, is_folded ? "</details>\n" : "");
	EACH (remark, section->remarks)
		markup(out, "<p>%s</p>\n", *remark);
	markup(out, "</section>\n");
	if (section->kind == SECTION_CEILINGS)
		put_roofline_section(out, workload);
}

static void put_workload(FILE *out, const struct report *report, const struct workload *workload,
			 const struct view *view)
{
	struct sections sections = sections_for(FOR_PAGE, view);
	struct next_step next = next_step_for_people(workload);
	char *title = phrase_title(workload);

	sections_add(&sections, workload, NULL, NULL);
	markup(out, "<article id=\"w%d\">\n<h1>%s</h1>\n",
	       (int)(workload - report->workloads.at) + 1, title);
	EACH (section, sections) {
		if (section->kind == SECTION_PARTS)
			section->table.most_rows = PAGE_ROWS / report->workloads.count + 1;
		if (section->kind == SECTION_ANSWER) {
			page_verdict(out, workload, &sections, &next);
			page_warnings(out, &workload->warnings);
		} else if (section->kind == SECTION_FLAMES) {
			section_flames(out, workload, report->workloads.count);
		} else if (section->table.marks.count || section->kind != SECTION_TABLE) {
			put_section(out, workload, section, view->level);
		}
	}
	markup(out, "</article>\n");
	sections_free(&sections);
	next_step_free(&next);
	free(title);
}

/* The length of the path that the names of all workloads begin with. */
static size_t shared_folder(const struct report *report)
{
	const char *first = report->workloads.at->name;
	size_t length = strcspn(first, " ");

	EACH (workload, report->workloads)
		while (length &&
		       (first[length - 1] != '/' || strncmp(first, workload->name, length) != 0))
			length--;
	return length;
}

static void put_index(FILE *out, const struct report *report)
{
	markup(out, "<nav aria-label=\"Workloads\"><ol>\n");
	EACH (workload, report->workloads) {
		struct answer_text answer = answer_of(workload);
		char *title = phrase_title(workload);

		markup(out, "<li><a href=\"#w%d\">%s</a> %s</li>\n",
		       (int)(workload - report->workloads.at) + 1, title + shared_folder(report),
		       answer.summary);
		free(title);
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
