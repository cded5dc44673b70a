#include "render/text/ranking.h"

#include "base/text.h"
#include "base/utf8.h"
#include "render/phrases.h"

#define LEAST_RATE 0.001

enum { RANKING_ROWS = 5 };

static void print_ceiling(const struct text_output *text_out, const struct ceiling *ceiling,
			  int name_width)
{
	const struct workload *workload = text_out->workload;
	const char *category = category_name(event_category(ceiling->event));
	double rate = 1000 * ceiling->rate;
	char *value = xstrdup(!ceilings_are_known(workload)
				      ? "unknown"
				      : phrase_throughput(workload, ceiling->value).text),
	     *note = phrase_ceiling(workload, ceiling);

	if (!isnan(ceiling->low) && ceilings_are_known(workload))
		text_append(&value, " (%s-%s)", phrase_throughput(workload, ceiling->low).text,
			    phrase_throughput(workload, ceiling->high).text);
	text_output_style(text_out,
			  ceiling == ceiling_of_verdict(workload) ? STYLE_ALERT : STYLE_PLAIN);
	fputs("  ", text_out->out);
	text_column(text_out->out, ceiling->event->name, name_width);
	if (text_out->view->width >= 76)
		fprintf(text_out->out, " %-11s", category ? category : "");
	fprintf(text_out->out, " %-17s %7s", value,
		rate == 0	    ? "0"
		: rate < LEAST_RATE ? "<0.001"
				    : number_brief(rate).text);
	if (!text_out->view->wrap || name_width + text_width(note) + 42 <= text_out->view->width)
		fprintf(text_out->out, "  %s", note);
	text_output_style(text_out, STYLE_PLAIN);
	fputc('\n', text_out->out);
	EACH (other, workload_ceilings(workload)->by_value)
		if ((*other)->duplicate_of == ceiling && !text_out->view->verbose)
			fprintf(text_out->out, "    with %s\n", (*other)->event->name);
	free(value);
	free(note);
}

void print_ranking(const struct text_output *text_out)
{
	const struct workload *workload = text_out->workload;
	size_t wanted = text_output_rows_wanted(text_out, RANKING_ROWS), shown = 0, listed = 0;
	bool all = text_out->view->verbose, is_mpki = workload->totals.is_ipc;
	int width = 12;

	EACH (ceiling, workload_ceilings(workload)->by_value) {
		if (!ceiling_is_shown(*ceiling, all) ||
		    (shown++ >= wanted && *ceiling != workload_roofline(workload)->found))
			continue;
		width = MAX(width, text_width((*ceiling)->event->name));
		is_mpki &= (*ceiling)->event->meaning->measure == MEASURE_OCCURRENCES;
	}
	if (!shown)
		return;
	if (text_out->view->wrap)
		width = MAX(
			MIN(width, text_out->view->width - (text_out->view->width >= 76 ? 40 : 28)),
			8);

	char *title = xasprintf("Limits on %s, lowest first", workload->totals.throughput_name);
	int ceiling_at = width + (text_out->view->width >= 76 ? 15 : 3);
	bool fits = text_width(title) < ceiling_at;

	fprintf(text_out->out, "\n%s%s%*s%-17s %s%s\n", title, fits ? "" : "\n",
		ceiling_at - (fits ? text_width(title) : 0), "", "ceiling",
		is_mpki ? "   MPKI" : "per 1,000 ",
		is_mpki ? ""
		: text_out->view->wrap && ceiling_at + 28 + text_width(workload->totals.work) >
						  text_out->view->width
			? ""
			: workload->totals.work);
	free(title);
	EACH (ceiling, workload_ceilings(workload)->by_value)
		if (ceiling_is_shown(*ceiling, all) &&
		    (listed++ < wanted || *ceiling == workload_roofline(workload)->found))
			print_ceiling(text_out, *ceiling, width);
	text_output_rest(text_out, shown - MIN(shown, wanted), "-n 0");
}

void print_what_ifs(const struct text_output *text_out)
{
	const struct workload *workload = text_out->workload;
	const struct roofline_rows *rows = workload_roofline(workload);
	const struct ceiling *found = ceiling_of_verdict(workload);

	if ((found && found->halved.of) || rows->what_ifs.count)
		fputc('\n', text_out->out);
	EACH (ceiling, rows->ceilings.by_value)
		if (found && (*ceiling)->halved.of &&
		    (text_out->view->verbose || (*ceiling == found && !rows->what_ifs.count)))
			text_output_paragraph(text_out,
					      phrase_what_if(workload, &(*ceiling)->halved));
	EACH (what_if, rows->what_ifs)
		text_output_paragraph(text_out, phrase_what_if(workload, what_if));
}
