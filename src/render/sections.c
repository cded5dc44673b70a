#include "render/sections.h"

#include "base/text.h"
#include "render/answer.h"
#include "render/code_sections.h"
#include "render/lane_rows.h"
#include "render/part_rows.h"
#include "render/phrases.h"
#include "render/wait_sections.h"
#include "report/part_walk.h"
#include "report/phases.h"

enum {
	CAUSE_ROWS = 10,
	EVENT_ROWS = 12,
	PART_ROWS = 15,
	UNASKED_PART_ROWS = 5,
	ROWS_AT_A_TIME = 1000
};
enum { MARKDOWN_LEVEL = 2, TIMELINE_POINTS = 2 };

struct sections sections_for(enum medium medium, const struct view *view)
{
	return (struct sections){
		.medium = medium,
		.verbose = view->verbose && medium == FOR_TERMINAL,
		.rows_asked = view->rows_given ? view->rows : 0,
		.level = !view->level && medium == FOR_MARKDOWN ? MARKDOWN_LEVEL : view->level,
		.width = view->width,
		.plotted = view->plot,
	};
}

/* People get it in the words of render/answer.h, and programs as a row. */
static void add_answer(struct sections *out, const struct workload *workload)
{
	const struct totals *totals = &workload->totals;

	section_open(out, FOR_ALL,
		     (struct section){ "summary", "Summary", .kind = SECTION_ANSWER });
	if (out->medium != FOR_DATA)
		return;

	struct answer_text answer = answer_of(workload);

	section_row(out, false);
	section_text(out, "name", "Throughput of",
		     totals->work ? arena_printf(&out->arena, "%s / %s%s%s", totals->work,
						 totals->time, totals->time_unit ? " in " : "",
						 totals->time_unit ? totals->time_unit : "")
				  : NULL);
	section_number(out, "throughput", "Throughput", COLUMN_NUMBER, totals->throughput);
	section_number(out, "intervals", "Intervals", COLUMN_COUNT, (double)totals->intervals);
	section_number(out, "seconds", "Seconds", COLUMN_NUMBER, totals->seconds);
	section_text(out, "verdict", "Verdict", workload_cause_name(workload));
	section_text(out, "category", "Category", category_name(workload_category(workload)));
	section_text(out, "confidence", "Confidence",
		     workload->verdict.cause ? confidence_name(workload->verdict.confidence)
					     : NULL);
	section_text(out, "model", "Model", arena_adopt(&out->arena, phrase_model(workload)));
	section_text(out, "summary", "Summary", arena_strdup(&out->arena, answer.summary));
	answer_free(&answer);
}

/* The table of a method that has none of its own. */
static void add_causes(struct sections *out, const struct method_context *context)
{
	const struct breakdown *own = context->own;
	const char *name = own->method->name;

	if (!section_open(out, context_leads(context) ? FOR_ALL : FOR_DETAIL,
			  (struct section){ name, name, own->title ? own->title : name,
					    .most_rows = CAUSE_ROWS }))
		return;
	EACH (cause, own->causes) {
		if (!section_row(out, cause == context->verdict->cause))
			continue;
		section_text(out, "node", "Cause", cause->node);
		section_bars(out, "share", "Share", COLUMN_SHARE, cause->share);
	}
}

static void add_methods(struct sections *out, const struct workload *workload, bool outer)
{
	EACH (breakdown, workload->breakdowns) {
		const struct method *method = breakdown->method;
		struct method_context context = workload_context(workload, breakdown);

		if ((breakdown->standing == STANDING_OUTER) == outer)
			(method->add_sections ? method->add_sections : add_causes)(out, &context);
	}
}

static void add_threads(struct sections *out, const struct thread_timeline *timeline)
{
	if (!(timeline->end > 0) ||
	    !section_open(out, FOR_PAGE | FOR_DATA,
			  (struct section){
				  "threads", "Threads", "Threads over time", SECTION_THREADS,
				  .note = "What each thread was doing. One that is idle waits for "
					  "work or for another thread, and holds nothing back." }))
		return;

	struct lane_rows rows = lane_rows_of(timeline, &out->arena);

	EACH (row, rows) {
		section_row(out, false);
		section_text(out, "name", "Thread", row->name);
		section_number(out, "seconds", "Seconds", COLUMN_NUMBER, row->life);
		for (enum wall_column state = WALL_RUNNING; state <= WALL_UNOBSERVED; state++)
			(state == WALL_RUNNING ? section_bars : section_number)(
				out, wall_name(state) + strlen("wall."),
				text_capital(arena_strdup(&out->arena, lane_state_words(state))),
				COLUMN_SHARE,
				row->seconds[state] > 0 ? row->seconds[state] / row->life : NAN);
	}
}

/* Whether functions that nobody asked for have more to show than the hotspots: IPC, or a cause. */
static bool parts_tell_more(const struct workload *workload)
{
	if (workload_walltime(workload)->was_watched)
		return false;
	for (size_t i = 0; i < MIN(workload->parts.count, UNASKED_PART_ROWS); i++)
		if (part_cause_shown(workload, &workload->parts.at[i]))
			return true;
	return workload->totals.work || !workload->hotspots.count;
}

static struct section *open_parts(struct sections *out, const struct workload *workload)
{
	const struct parts *parts = &workload->parts;
	const char *scope = scope_name(parts->by);
	bool is_ranked = scope_is_ranked(parts->by);
	size_t rows = parts->were_asked_for ? PART_ROWS : UNASKED_PART_ROWS;

	return section_open(
		out,
		parts->were_asked_for ? FOR_ALL
				      : FOR_PAGE | (parts_tell_more(workload) ? FOR_TERMINAL : 0),
		(struct section){
			"parts", "Parts", section_words(out, "By %s", scope), SECTION_PARTS,
			.most_rows = is_ranked || out->rows_asked || out->medium != FOR_TERMINAL
					     ? rows
					     : 0,
			.heading = section_words(out, "By %s, as shares of %s%s", scope,
						 code_weight_words(parts->weighed_by),
						 is_ranked ? " (* within 10% of the largest)" : ""),
			.note = section_words(out, "Shares of %s.%s",
					      code_weight_words(parts->weighed_by),
					      is_ranked ? " Critical, and coloured, are those "
							  "within 10% of the largest."
							: "") });
}

static void print_and_empty(struct sections *out, const struct section_printer *printer)
{
	printer->print(out, printer->context);
	sections_free(out);
}

static void add_parts(struct sections *out, const struct workload *whole,
		      const struct section_printer *printer)
{
	const struct calls *calls = whole->analysis->recording->calls;
	size_t count = parts_count(whole->parts);
	struct section *section = count ? open_parts(out, whole) : NULL;

	if (!section)
		return;

	size_t wanted = MIN(count, section->most_rows);

	EACH_PART (part, whole, whole->parts) {
		if (part_walk.taken > wanted)
			break;
		if (printer && section->table.marks.count == ROWS_AT_A_TIME) {
			print_and_empty(out, printer);
			section = open_parts(out, whole);
		}
		part_add_row(out, whole, part);
	}
	section->hidden_rows = count - wanted;
	if (calls && calls->minor_functions && out->medium == FOR_PAGE)
		section_remark(out,
			       xasprintf("The %zu smallest are left out. --by function has all.",
					 (size_t)calls->minor_functions));
}

static void add_phases(struct sections *out, const struct workload *workload)
{
	unsigned media = FOR_DATA | (workload->timeline.count >= TIMELINE_POINTS ? FOR_PAGE : 0);
	struct names causes = { 0 };
	struct text_list list = { 0 };

	if (section_open(
		    out, media,
		    (struct section){ "phases", "Phases",
				      workload->phases.count ? "Timeline and phases" : "Timeline",
				      .kind = SECTION_TIMELINE }))
		EACH (phase, workload->phases)
			part_add_row(out, workload, phase);
	if (parts_count(workload_asked_parts(workload)) || !phases_differ(&workload->phases) ||
	    !section_open(out, FOR_TERMINAL | FOR_MARKDOWN, (struct section){ 0 }))
		return;
	EACH (phase, workload->phases)
		if (phase->verdict.confidence > CONFIDENCE_LOW)
			names_add(&causes, span_of(arena_adopt(&out->arena,
							       cause_label(phase->verdict.cause))));
	EACH (cause, causes)
		text_list_add(&list, cause->at);
	section_remark(
		out, xasprintf("The run has %zu phases, with different limits: %s. See --by phase.",
			       workload->phases.count, text_list_end(&list)));
	free(list.text);
	names_free(&causes);
}

/* A time is given in seconds, whichever unit perf had. */
static void add_brief_event(struct sections *out, const struct event_row *row)
{
	const char *unit = row->event->unit;
	double seconds = row->total * unit_seconds(unit);

	if (isnan(row->total))
		section_brief(out, "", 20, row->not_supported ? "not supported" : "not counted");
	else
		section_brief(out, "", 20,
			      (isnan(seconds) ? table_number_text(COLUMN_COUNT, row->total)
					      : number_brief(seconds))
				      .text);
	section_brief(out, "", -6, isnan(row->total) || !unit ? "" : isnan(seconds) ? unit : "s");
	section_brief(out, "", 0, row->event->name);
}

static void add_events(struct sections *out, const struct totals *totals)
{
	if (!section_open(
		    out, out->explains_events ? FOR_DETAIL : FOR_ALL,
		    (struct section){ "events", "Events", "Events", .most_rows = EVENT_ROWS }))
		return;
	EACH (row, totals->events) {
		/* People have the states in a table of their own. */
		if ((row->event->wall && out->medium != FOR_DATA) || !section_row(out, false))
			continue;
		if (out->medium == FOR_TERMINAL) {
			add_brief_event(out, row);
			continue;
		}
		section_text(out, "name", "Event", row->event->name);
		section_number(out, "total", "Total", COLUMN_COUNT, row->total);
		section_text(out, "unit", "Unit", row->event->unit);
		section_number(out, "running", "Counted for", COLUMN_SHARE, row->running);
		section_number(out, "not_counted", "Rows not counted", COLUMN_COUNT,
			       (double)(row->not_counted + row->not_supported));
		section_number(out, "samples", "Samples", COLUMN_COUNT,
			       totals->counting == COUNTED ? NAN : (double)row->samples);
	}
}

static void add_warnings(struct sections *out, const struct warnings *warnings)
{
	if (!section_open(out, FOR_DATA, (struct section){ "warnings", .sheet = "Warnings" }))
		return;
	EACH (warning, *warnings) {
		section_row(out, false);
		section_text(out, "code", "Code", warning->code);
		section_text(out, "message", "Message", warning->message);
	}
}

void sections_add(struct sections *out, const struct workload *whole, const struct workload *part,
		  const struct section_printer *printer)
{
	const struct workload *workload = part ? part : whole;

	out->origin[0] = whole->name;
	out->origin[1] = whole->totals.pmu;
	out->origin[2] = part ? part->name : NULL;
	add_answer(out, workload);
	add_methods(out, workload, true);
	if (!part)
		wait_sections_add_leading(out, whole);
	code_sections_add(out, workload);
	if (!part) {
		wait_sections_add_ties(out, whole);
		add_threads(out, &whole->analysis->recording->timeline);
	}
	add_methods(out, workload, false);
	section_open(out, FOR_PAGE, (struct section){ .kind = SECTION_FLAMES });
	if (!part)
		add_parts(out, whole, printer);
	add_phases(out, workload);
	add_events(out, &workload->totals);
	add_warnings(out, &workload->warnings);
	if (out->footnote[0] && section_open(out, FOR_TERMINAL, (struct section){ 0 }))
		section_remark(out, xstrdup(out->footnote));
	if (printer)
		print_and_empty(out, printer);
}
