/* The report for a terminal: the answer first, and by default no more than a screenful. */
#include "base/text.h"
#include "base/utf8.h"
#include "render/answer.h"
#include "render/next_step.h"
#include "render/phrases.h"
#include "render/render.h"
#include "render/sections.h"
#include "render/terminal.h"
#include "render/text/section_table.h"

enum { SPARKLINE_POINTS = 8 };

struct text_output {
	FILE *out;
	const struct view *view;
	const struct workload *workload;
};

/* Frees the text. */
static void print_paragraph(const struct text_output *text_out, char *text)
{
	terminal_paragraph(text_out->out, text_out->view, STYLE_PLAIN, text);
	free(text);
}

static void print_heading(const struct text_output *text_out, bool with_model)
{
	const struct workload *workload = text_out->workload;
	char *extent = phrase_extent(workload), *model = phrase_model(workload);
	char *heading = phrase_title(workload);

	text_append(&heading, ": %s", extent);
	if (with_model) {
		int gap = text_out->view->width - text_width(heading) - text_width(model) -
			  (int)strlen("model: ");

		if (gap < 3) {
			print_paragraph(text_out, heading);
			heading = NULL;
		}
		text_append(&heading, "%*smodel: %s", gap < 3 ? 0 : gap, "", model);
	}
	print_paragraph(text_out, heading);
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
		print_paragraph(text_out, xasprintf("Caveat: %s.", answer.doubts));
	terminal_paragraph(text_out->out, text_out->view, STYLE_PLAIN, answer.evidence);
	terminal_paragraph(text_out->out, text_out->view, STYLE_PLAIN, answer.agreement);
	terminal_paragraph(text_out->out, text_out->view, STYLE_PLAIN, answer.worth);
	terminal_paragraph(text_out->out, text_out->view, STYLE_PLAIN, answer.advice);
	answer_free(&answer);
}

static const struct ceiling *plotted_ceiling(const struct workload *workload, const char *event)
{
	return event ? ceiling_named(workload_ceilings(workload), event) : NULL;
}

static void print_sections(const struct sections *sections, void *context)
{
	const struct text_output *text_out = context;
	const struct ceiling *plotted = plotted_ceiling(text_out->workload, text_out->view->plot);

	EACH (section, *sections) {
		if (section->kind == SECTION_ANSWER) {
			print_heading(text_out, sections->rests_on_model);
			print_answer(text_out);
		}
		if (section->table.marks.count)
			section_table_print(text_out->out, text_out->view, section);
		fputs(section->remarks.count ? "\n" : "", text_out->out);
		EACH (remark, section->remarks)
			terminal_paragraph(text_out->out, text_out->view, STYLE_PLAIN, *remark);
		if (section->kind == SECTION_CEILINGS && plotted) {
			fputc('\n', text_out->out);
			terminal_plot(text_out->out, text_out->workload, plotted, text_out->view);
		}
	}
}

/* A whole command gets a line of its own, so that it can be copied. */
static void print_next(const struct text_output *text_out, const struct next_step *next)
{
	fputc('\n', text_out->out);
	print_paragraph(text_out, xasprintf("Next: %s%s%s%s", next->purpose, next_step_joint(next),
					    next->is_pattern ? "  " : "",
					    next->is_pattern ? next->command : ""));
	if (!next->is_pattern)
		fprintf(text_out->out, "  %s\n", next->command);
}

static void print_workload(struct text_output *text_out)
{
	struct sections sections = sections_for(FOR_TERMINAL, text_out->view);
	struct next_step next = next_step_for_people(text_out->workload);

	sections_add(&sections, text_out->workload, NULL,
		     &(struct section_printer){ print_sections, text_out });
	if (next.purpose)
		print_next(text_out, &next);
	next_step_free(&next);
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
