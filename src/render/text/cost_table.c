#include "render/text/cost_table.h"

#include "base/utf8.h"
#include "render/phrases.h"

/* A line of less than this is left out, unless it is one of few. */
#define LEAST_SHOWN 0.005

enum { LEAST_NAME_WIDTH = 20, MEASURED_WIDTH = 24, SHARE_COLUMNS = 20, FEW_LINES = 4 };

struct sheet {
	const struct text_output *text_out;
	int name_width, measured_width; /* the second is 0 on a narrow screen */
};

static void print_start(const struct sheet *sheet, const char *name, const char *measured)
{
	FILE *out = sheet->text_out->out;

	fputs("  ", out);
	text_column(out, name, sheet->name_width);
	if (sheet->measured_width)
		fprintf(out, " %-*s", sheet->measured_width, measured ? measured : "");
}

static void print_row(const struct sheet *sheet, const char *name, const char *measured,
		      struct range share, bool is_verdict)
{
	char *range = phrase_range(share);

	text_output_style(sheet->text_out, is_verdict ? STYLE_ALERT : STYLE_PLAIN);
	print_start(sheet, name, measured);
	fprintf(sheet->text_out->out, share.usual < LEAST_SHOWN ? "   <1" : " %4.0f",
		100 * share.usual);
	if (strchr(range, '-'))
		fprintf(sheet->text_out->out, "  (%s)", range);
	fputs(is_verdict ? "  <==" : "", sheet->text_out->out);
	text_output_style(sheet->text_out, STYLE_PLAIN);
	fputc('\n', sheet->text_out->out);
	free(range);
}

static bool is_shown(const struct text_output *text_out, const struct cost_table *cost_table,
		     const struct cost_row *line)
{
	bool is_one_of_few = cost_table->count <= FEW_LINES &&
			     (line->category != CATEGORY_SYSTEM || isnan(cost_table->cycles));

	return text_out->view->verbose || line->share.usual >= LEAST_SHOWN || is_one_of_few ||
	       line->charge == CHARGE_BRANCHES;
}

/* An event with a cost that was asked for and not counted, where no other stands in. */
static bool is_missed(const struct cost_table *cost_table, const struct event_row *row)
{
	EACH (line, *cost_table)
		if (row->event->cost && line->charge == row->event->cost->charge)
			return false;
	return row->event->cost && isnan(row->total) && !isnan(cost_table->cycles) &&
	       !charges[row->event->cost->charge].is_total;
}

static struct sheet sheet_of(const struct text_output *text_out,
			     const struct cost_table *cost_table)
{
	struct sheet sheet = { text_out, LEAST_NAME_WIDTH, MEASURED_WIDTH };
	int room = text_out->view->width - SHARE_COLUMNS - 2;

	EACH (line, *cost_table)
		if (is_shown(text_out, cost_table, line))
			sheet.name_width = MAX(sheet.name_width, text_width(line->event->name));
	EACH (row, text_out->workload->totals.events)
		if (is_missed(cost_table, row))
			sheet.name_width = MAX(sheet.name_width, text_width(row->event->name));
	if (!text_out->view->wrap)
		return sheet;
	if (room < LEAST_NAME_WIDTH + MEASURED_WIDTH + 1)
		sheet.measured_width = 0;
	sheet.name_width = MIN(sheet.name_width, room - sheet.measured_width - 1);
	return sheet;
}

static void print_lines(const struct sheet *sheet, const struct cost_table *cost_table)
{
	const struct workload *workload = sheet->text_out->workload;
	const struct verdict *verdict = &workload->verdict;

	EACH (line, *cost_table) {
		char *measured = phrase_measured(line);

		if (is_shown(sheet->text_out, cost_table, line))
			print_row(sheet, line->event->name, measured, line->share,
				  verdict->cause && verdict->cause->event == line->event);
		free(measured);
	}
	EACH (row, workload->totals.events) {
		if (!is_missed(cost_table, row))
			continue;
		print_start(sheet, row->event->name,
			    row->not_supported ? "not supported" : "not counted");
		fputs(" unknown\n", sheet->text_out->out);
	}
}

void print_cost_table(const struct text_output *text_out)
{
	const struct costs_rows *rows = workload_costs(text_out->workload);
	const struct cost_table *cost_table = &rows->cost_table;
	const struct verdict *verdict = &text_out->workload->verdict;
	bool leads = verdict->cause && verdict->breakdown->method == &costs_method;
	struct sheet sheet = sheet_of(text_out, cost_table);
	char *ipc = xasprintf("IPC %s", number_brief(cost_table->ipc).text);

	fprintf(text_out->out, "\n%-*s %-*s%s%% of %s\n", sheet.name_width + 2, "Estimated costs",
		sheet.measured_width, sheet.measured_width ? "measured" : "",
		sheet.measured_width ? " " : "", phrase_cost_basis(cost_table, NULL));
	if (!isnan(cost_table->ipc))
		print_row(&sheet, "Useful work", ipc, cost_table->work,
			  leads && rows->finding == FINDING_WORK);
	print_lines(&sheet, cost_table);
	print_row(&sheet, isnan(cost_table->ipc) ? "All else" : "Unexplained",
		  isnan(cost_table->ipc) ? NULL : phrase_rest(rows), cost_table->unexplained,
		  leads && rows->finding == FINDING_REST);
	free(ipc);
}
