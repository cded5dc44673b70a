/* The report for a terminal: the answer first, and by default no more than a screenful. */
#include "base/number_format.h"
#include "base/text.h"
#include "base/utf8.h"
#include "render/answer.h"
#include "render/next_step.h"
#include "render/phrases.h"
#include "render/render.h"
#include "render/text/cost_table.h"
#include "render/text/hotspots.h"
#include "render/text/parts.h"
#include "render/text/ranking.h"
#include "render/text/tree.h"
#include "render/text/walltime.h"
#include "report/phases.h"

enum { EVENT_ROWS = 12, SPARKLINE_POINTS = 8 };

static bool shows_ranking(const struct text_output *text_out)
{
	bool is_asked = text_out->view->verbose || text_out->view->plot ||
			workload_roofline(text_out->workload)->what_ifs.count;

	return is_asked ? workload_ceilings(text_out->workload)->count > 0
			: ceilings_are_shown(text_out->workload);
}

static void print_heading(const struct text_output *text_out)
{
	const struct workload *workload = text_out->workload;
	char *extent = phrase_extent(workload), *model = phrase_model(workload);
	char *heading = xasprintf("%s%s%s: %s", workload->name, workload->totals.pmu ? ", " : "",
				  workload->totals.pmu ? workload->totals.pmu : "", extent);

	if (shows_ranking(text_out)) {
		int gap = text_out->view->width - text_width(heading) - text_width(model) -
			  (int)strlen("model: ");

		if (gap < 3) {
			text_output_paragraph(text_out, heading);
			heading = NULL;
		}
		text_append(&heading, "%*smodel: %s", gap < 3 ? 0 : gap, "", model);
	}
	text_output_paragraph(text_out, heading);
	free(extent);
	free(model);
	if (workload->timeline.count >= SPARKLINE_POINTS) {
		terminal_sparkline(text_out->out, workload, text_out->view->width - 12);
		fputs("  over time\n", text_out->out);
	}
}

static void print_answer(const struct text_output *text_out)
{
	struct answer_text answer = answer_of(text_out->workload);

	fputc('\n', text_out->out);
	terminal_paragraph(text_out->out, text_out->view, STYLE_BOLD, answer.summary);
	if (answer.doubts)
		text_output_paragraph(text_out, xasprintf("Caveat: %s.", answer.doubts));
	terminal_paragraph(text_out->out, text_out->view, STYLE_PLAIN, answer.agreement);
	terminal_paragraph(text_out->out, text_out->view, STYLE_PLAIN, answer.worth);
	terminal_paragraph(text_out->out, text_out->view, STYLE_PLAIN, answer.advice);
	answer_free(&answer);
}

/* A time is given in seconds, whichever unit perf had. */
static void print_event(const struct text_output *text_out, const struct event_row *row)
{
	const char *unit = row->event->unit;
	double seconds = row->total * unit_seconds(unit);

	if (isnan(row->total))
		fprintf(text_out->out, "  %20s %-7s",
			row->not_supported ? "not supported" : "not counted", "");
	else if (!isnan(seconds))
		fprintf(text_out->out, "  %20s %-7s", number_brief(seconds).text, "s");
	else
		fprintf(text_out->out, "  %20s %-7s",
			(row->total == floor(row->total) || row->total >= 1000
				 ? number_grouped
				 : number_brief)(row->total)
				.text,
			unit ? unit : "");
	fprintf(text_out->out, " %s\n", row->event->name);
}

static void print_events(const struct text_output *text_out)
{
	const struct totals *totals = &text_out->workload->totals;
	size_t wanted = MIN(text_output_rows_wanted(text_out, EVENT_ROWS), totals->events.count);

	fputs("\nEvents\n", text_out->out);
	for (size_t i = 0; i < wanted; i++)
		print_event(text_out, &totals->events.at[i]);
	text_output_rest(text_out, totals->events.count - wanted, "-n 0");
}

static const struct ceiling *plotted_ceiling(const struct workload *workload, const char *event)
{
	return event ? ceiling_named(workload_ceilings(workload), event) : NULL;
}

/* A command stands after two blanks. It gets a line of its own, so that it can be copied. */
static void print_next(const struct text_output *text_out, const char *next)
{
	const char *command = strstr(next, ":  ");
	int length = command ? (int)(command + 1 - next) : (int)strlen(next);

	fputc('\n', text_out->out);
	text_output_paragraph(text_out, xasprintf("Next: %.*s", length, next));
	if (command)
		fprintf(text_out->out, "%s\n", command + 1);
}

static void print_workload(const struct text_output *text_out)
{
	const struct workload *workload = text_out->workload;
	const struct ceiling *plotted = plotted_ceiling(workload, text_out->view->plot);
	char *next = next_step_for_people(workload);
	bool is_watched = workload_walltime(workload)->was_watched;

	print_heading(text_out);
	print_answer(text_out);
	if (walltime_is_shown(workload) ||
	    (text_out->view->verbose && !isnan(workload_walltime(workload)->shares[NODE_RUNNING])))
		print_walltime(text_out);
	if (!workload->parts.were_asked_for)
		print_hotspots(text_out);
	print_tree(text_out);
	if (text_out->view->verbose ? workload_costs(workload)->cost_table.count > 0
				    : cost_table_is_shown(workload))
		print_cost_table(text_out);
	if (shows_ranking(text_out))
		print_ranking(text_out);
	if (text_out->view->verbose ||
	    (!workload_ceilings(workload)->count && !walltime_is_shown(workload) &&
	     !tree_is_known(workload_tree(workload))))
		print_events(text_out);
	print_what_ifs(text_out);
	if (plotted) {
		fputc('\n', text_out->out);
		terminal_plot(text_out->out, workload, plotted, text_out->view);
	}
	if (parts_count(workload->parts) &&
	    (workload->parts.were_asked_for || parts_tell_more(workload)))
		print_parts(text_out, &workload->parts);
	if (!parts_count(workload_asked_parts(workload)) && phases_differ(&workload->phases))
		print_phases(text_out);
	if (is_watched && isnan(workload->totals.throughput) &&
	    isnan(workload_costs(workload)->cost_table.cycles))
		print_no_ipc(text_out);
	if (next)
		print_next(text_out, next);
	free(next);
}

int render_text(FILE *out, const struct report *report, const struct view *view,
		struct error *error)
{
	bool can_plot = !view->plot;

	EACH (workload, report->workloads)
		can_plot |= plotted_ceiling(workload, view->plot) != NULL;
	if (!can_plot)
		return FAIL(error,
			    "--plot %s: no such event has a roofline here\n-v lists those that do.",
			    view->plot);
	EACH (workload, report->workloads) {
		fputs(workload == report->workloads.at ? "" : "\n\n", out);
		print_workload(&(struct text_output){ out, view, workload });
	}
	return 0;
}
