/* The report for a terminal: the answer first, and by default no more than a screenful. */
#include "base/number_format.h"
#include "base/text.h"
#include "base/utf8.h"
#include "render/answer.h"
#include "render/next_step.h"
#include "render/phrases.h"
#include "render/render.h"
#include "render/text/bill.h"
#include "render/text/hotspots.h"
#include "render/text/parts.h"
#include "render/text/ranking.h"
#include "render/text/tree.h"
#include "render/text/walltime.h"
#include "report/phases.h"

enum { EVENT_ROWS = 12, SPARKLINE_POINTS = 8 };

static bool shows_ranking(const struct screen *screen)
{
	bool is_asked = screen->view->verbose || screen->view->plot ||
			workload_roofline(screen->workload)->what_ifs.count;

	return is_asked ? workload_ceilings(screen->workload)->count > 0
			: ceilings_are_shown(screen->workload);
}

static void print_heading(const struct screen *screen)
{
	const struct workload *workload = screen->workload;
	char *extent = phrase_extent(workload), *model = phrase_model(workload);
	char *heading = xasprintf("%s%s%s: %s", workload->name, workload->totals.pmu ? ", " : "",
				  workload->totals.pmu ? workload->totals.pmu : "", extent);

	if (shows_ranking(screen)) {
		int gap = screen->view->width - text_width(heading) - text_width(model) -
			  (int)strlen("model: ");

		if (gap < 3) {
			screen_paragraph(screen, heading);
			heading = NULL;
		}
		text_append(&heading, "%*smodel: %s", gap < 3 ? 0 : gap, "", model);
	}
	screen_paragraph(screen, heading);
	free(extent);
	free(model);
	if (workload->timeline.count >= SPARKLINE_POINTS) {
		terminal_sparkline(screen->out, workload, screen->view->width - 12);
		fputs("  over time\n", screen->out);
	}
}

static void print_answer(const struct screen *screen)
{
	struct answer_text answer = answer_of(screen->workload);

	fputc('\n', screen->out);
	terminal_paragraph(screen->out, screen->view, STYLE_BOLD, answer.summary);
	if (answer.doubts)
		screen_paragraph(screen, xasprintf("Caveat: %s.", answer.doubts));
	terminal_paragraph(screen->out, screen->view, STYLE_PLAIN, answer.agreement);
	terminal_paragraph(screen->out, screen->view, STYLE_PLAIN, answer.worth);
	terminal_paragraph(screen->out, screen->view, STYLE_PLAIN, answer.advice);
	answer_free(&answer);
}

/* A time is given in seconds, whichever unit perf had. */
static void print_event(const struct screen *screen, const struct event_row *row)
{
	const char *unit = row->event->unit;
	double seconds = row->total * unit_seconds(unit);

	if (isnan(row->total))
		fprintf(screen->out, "  %20s %-7s",
			row->not_supported ? "not supported" : "not counted", "");
	else if (!isnan(seconds))
		fprintf(screen->out, "  %20s %-7s", number_brief(seconds).text, "s");
	else
		fprintf(screen->out, "  %20s %-7s",
			(row->total == floor(row->total) || row->total >= 1000
				 ? number_grouped
				 : number_brief)(row->total)
				.text,
			unit ? unit : "");
	fprintf(screen->out, " %s\n", row->event->name);
}

static void print_events(const struct screen *screen)
{
	const struct totals *totals = &screen->workload->totals;
	size_t wanted = MIN(screen_rows_wanted(screen, EVENT_ROWS), totals->events.count);

	fputs("\nEvents\n", screen->out);
	for (size_t i = 0; i < wanted; i++)
		print_event(screen, &totals->events.at[i]);
	screen_rest(screen, totals->events.count - wanted, "-n 0");
}

static const struct ceiling *plotted_ceiling(const struct workload *workload, const char *event)
{
	return event ? ceiling_named(workload_ceilings(workload), event) : NULL;
}

/* A command stands after two blanks. It gets a line of its own, so that it can be copied. */
static void print_next(const struct screen *screen, const char *next)
{
	const char *command = strstr(next, ":  ");
	int length = command ? (int)(command + 1 - next) : (int)strlen(next);

	fputc('\n', screen->out);
	screen_paragraph(screen, xasprintf("Next: %.*s", length, next));
	if (command)
		fprintf(screen->out, "%s\n", command + 1);
}

static void print_workload(const struct screen *screen)
{
	const struct workload *workload = screen->workload;
	const struct ceiling *plotted = plotted_ceiling(workload, screen->view->plot);
	char *next = next_step_for_people(workload);
	bool is_watched = workload_walltime(workload)->was_watched;

	print_heading(screen);
	print_answer(screen);
	if (walltime_is_shown(workload) ||
	    (screen->view->verbose && !isnan(workload_walltime(workload)->shares[NODE_RUNNING])))
		print_walltime(screen);
	if (!workload->parts.were_asked_for)
		print_hotspots(screen);
	print_tree(screen);
	if (screen->view->verbose ? workload_costs(workload)->bill.count > 0
				  : bill_is_shown(workload))
		print_bill(screen);
	if (shows_ranking(screen))
		print_ranking(screen);
	if (screen->view->verbose ||
	    (!workload_ceilings(workload)->count && !walltime_is_shown(workload) &&
	     !tree_is_known(workload_tree(workload))))
		print_events(screen);
	print_what_ifs(screen);
	if (plotted) {
		fputc('\n', screen->out);
		terminal_plot(screen->out, workload, plotted, screen->view);
	}
	if (parts_count(workload->parts) &&
	    (workload->parts.were_asked_for || parts_tell_more(workload)))
		print_parts(screen, &workload->parts);
	if (!parts_count(workload_asked_parts(workload)) && phases_differ(&workload->phases))
		print_phases(screen);
	if (is_watched && isnan(workload->totals.throughput) &&
	    isnan(workload_costs(workload)->bill.cycles))
		print_no_ipc(screen);
	if (next)
		print_next(screen, next);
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
		print_workload(&(struct screen){ out, view, workload });
	}
	return 0;
}
