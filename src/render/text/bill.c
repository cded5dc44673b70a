#include "render/text/bill.h"

#include "base/utf8.h"
#include "render/phrases.h"

/* A line of less than this is left out, unless it is one of few. */
#define LEAST_SHOWN 0.005

enum { LEAST_NAME_WIDTH = 20, MEASURED_WIDTH = 24, SHARE_COLUMNS = 20, FEW_LINES = 4 };

struct sheet {
	const struct screen *screen;
	int name_width, measured_width; /* the second is 0 on a narrow screen */
};

static void print_start(const struct sheet *sheet, const char *name, const char *measured)
{
	FILE *out = sheet->screen->out;

	fputs("  ", out);
	text_column(out, name, sheet->name_width);
	if (sheet->measured_width)
		fprintf(out, " %-*s", sheet->measured_width, measured ? measured : "");
}

static void print_row(const struct sheet *sheet, const char *name, const char *measured,
		      struct range share, bool is_verdict)
{
	char *range = phrase_range(share);

	screen_style(sheet->screen, is_verdict ? STYLE_ALERT : STYLE_PLAIN);
	print_start(sheet, name, measured);
	fprintf(sheet->screen->out, share.usual < LEAST_SHOWN ? "   <1" : " %4.0f",
		100 * share.usual);
	if (strchr(range, '-'))
		fprintf(sheet->screen->out, "  (%s)", range);
	fputs(is_verdict ? "  <==" : "", sheet->screen->out);
	screen_style(sheet->screen, STYLE_PLAIN);
	fputc('\n', sheet->screen->out);
	free(range);
}

static bool is_shown(const struct screen *screen, const struct bill *bill,
		     const struct bill_line *line)
{
	bool is_one_of_few = bill->count <= FEW_LINES &&
			     (line->category != CATEGORY_SYSTEM || isnan(bill->cycles));

	return screen->view->verbose || line->share.usual >= LEAST_SHOWN || is_one_of_few ||
	       line->charge == CHARGE_BRANCHES;
}

/* An event with a cost that was asked for and not counted, where no other stands in. */
static bool is_missed(const struct bill *bill, const struct event_row *row)
{
	EACH (line, *bill)
		if (row->event->cost && line->charge == row->event->cost->charge)
			return false;
	return row->event->cost && isnan(row->total) && !isnan(bill->cycles) &&
	       !charges[row->event->cost->charge].is_total;
}

static struct sheet sheet_of(const struct screen *screen, const struct bill *bill)
{
	struct sheet sheet = { screen, LEAST_NAME_WIDTH, MEASURED_WIDTH };
	int room = screen->view->width - SHARE_COLUMNS - 2;

	EACH (line, *bill)
		if (is_shown(screen, bill, line))
			sheet.name_width = MAX(sheet.name_width, text_width(line->event->name));
	EACH (row, screen->workload->totals.events)
		if (is_missed(bill, row))
			sheet.name_width = MAX(sheet.name_width, text_width(row->event->name));
	if (!screen->view->wrap)
		return sheet;
	if (room < LEAST_NAME_WIDTH + MEASURED_WIDTH + 1)
		sheet.measured_width = 0;
	sheet.name_width = MIN(sheet.name_width, room - sheet.measured_width - 1);
	return sheet;
}

static void print_lines(const struct sheet *sheet, const struct bill *bill)
{
	const struct workload *workload = sheet->screen->workload;
	const struct verdict *verdict = &workload->verdict;

	EACH (line, *bill) {
		char *measured = phrase_measured(line);

		if (is_shown(sheet->screen, bill, line))
			print_row(sheet, line->event->name, measured, line->share,
				  verdict->cause && verdict->cause->event == line->event);
		free(measured);
	}
	EACH (row, workload->totals.events) {
		if (!is_missed(bill, row))
			continue;
		print_start(sheet, row->event->name,
			    row->not_supported ? "not supported" : "not counted");
		fputs(" unknown\n", sheet->screen->out);
	}
}

void print_bill(const struct screen *screen)
{
	const struct costs_rows *rows = workload_costs(screen->workload);
	const struct bill *bill = &rows->bill;
	const struct verdict *verdict = &screen->workload->verdict;
	bool leads = verdict->cause && verdict->breakdown->method == &costs_method;
	struct sheet sheet = sheet_of(screen, bill);
	char *ipc = xasprintf("IPC %s", number_brief(bill->ipc).text);

	fprintf(screen->out, "\n%-*s %-*s%s%% of %s\n", sheet.name_width + 2, "Estimated costs",
		sheet.measured_width, sheet.measured_width ? "measured" : "",
		sheet.measured_width ? " " : "", phrase_bill_basis(bill, NULL));
	if (!isnan(bill->ipc))
		print_row(&sheet, "Useful work", ipc, bill->work,
			  leads && rows->finding == FINDING_WORK);
	print_lines(&sheet, bill);
	print_row(&sheet, isnan(bill->ipc) ? "All else" : "Unexplained",
		  isnan(bill->ipc) ? NULL : phrase_rest(rows), bill->unexplained,
		  leads && rows->finding == FINDING_REST);
	free(ipc);
}
