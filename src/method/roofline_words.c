#include "method/roofline_words.h"

#include "base/text.h"
#include "method/costs_words.h"

/* A terminal shows no digits of fewer events than this for each 1,000 of Work. */
#define LEAST_RATE 0.001

enum { RANKING_ROWS = 5 };

struct number_text throughput_text(const struct totals *totals, double throughput)
{
	return number_brief(throughput * totals->throughput_scale);
}

/* Fitted to a few samples or a steady run, every ceiling is just the run's own throughput. */
static bool ceilings_are_known(const struct breakdown *roofline)
{
	return roofline->outcome != OUTCOME_TOO_FEW && roofline->outcome != OUTCOME_STEADY;
}

char *ceiling_note(const struct breakdown *roofline, const struct ceiling *ceiling)
{
	static const char *const roles[] = {
		[ROLE_SYMPTOM] = "symptom, not a cause",
		[ROLE_CLOCK] = "a clock",
		[ROLE_MIX] = "the work itself",
		[ROLE_GAUGE] = "not a cause",
	};

	if (ceiling->role != ROLE_CAUSE)
		return xstrdup(roles[ceiling->role]);
	if (ceiling->rate > 0 && !ceilings_are_known(roofline))
		return xstrdup("effect unknown");
	if (ceiling->duplicate_of)
		return xasprintf("goes with %s", ceiling->duplicate_of->event->name);
	if (ceiling->is_cause)
		return xstrdup(ceiling->refuted ? "refuted by this run" : "fewer would help");
	if (ceiling->rate == 0)
		return xstrdup("always zero");
	return xstrdup(ceiling->cost_is_known ? "little effect" : "effect unknown");
}

bool ceiling_is_notable(const struct ceiling *ceiling)
{
	/* The top-down tree shows its own nodes better. */
	bool is_node = category_name(event_category(ceiling->event)) ||
		       ceiling->event->meaning->measure == MEASURE_SLOTS;

	return (ceiling->role == ROLE_CAUSE && !ceiling->duplicate_of) ||
	       (ceiling->role == ROLE_SYMPTOM && !is_node);
}

static char *tell_what_if(const struct totals *totals, const struct what_if *what_if)
{
	const char *event = what_if->of->event->name;
	char *text = what_if->factor == 0.5 ? xasprintf("Halving %s: ", event)
		     : what_if->factor == 0
			     ? xasprintf("Without %s: ", event)
			     : xasprintf("With %g times the %s: ", what_if->factor, event);
	double change = round(100 / (1 + what_if->gain) - 100);

	if (isnan(what_if->gain))
		text_append(&text, "effect unknown, as this run is faster than the model allows.");
	else if (change == 0 && !what_if->of->is_cause && !what_if->of->cost_is_known)
		text_append(&text, "effect unknown, as the model has not seen what it costs.");
	else if (change == 0)
		text_append(&text, "about the same time.");
	else
		text_append(&text, "about %.0f%% %s time.", fabs(change),
			    change < 0 ? "less" : "more");
	if (what_if->next && what_if->next->value < what_if->ceiling)
		text_append(&text, " The limit is then %s, at %s %s.", what_if->next->event->name,
			    totals->throughput_name,
			    throughput_text(totals, what_if->next->value).text);
	return text;
}

/* "data TLB misses (dTLB-load-misses, 2.4 MPKI)" */
static void tell_events(char **text, const struct totals *totals, const struct ceiling *ceiling)
{
	const struct event *event = ceiling->event;
	const char *what = event->meaning->topic->what;

	if (!what) {
		text_append(text, "%s events", event->name);
		return;
	}
	text_append(text, "%s (%s", what, event->name);
	if (totals->is_ipc && event->meaning->measure == MEASURE_OCCURRENCES &&
	    strstr(what, "miss"))
		text_append(text, ", %s MPKI", number_brief(1000 * ceiling->rate).text);
	text_append(text, ")");
}

static void tell_cause(char **text, const struct method_context *context)
{
	const struct roofline_rows *rows = context->own->rows;
	const struct totals *totals = context->totals;
	const char *name = totals->throughput_name;

	tell_events(text, totals, rows->found);
	if (estimator_is_self_fit(rows->estimator))
		text_append(text, " explain most of the variance in %s.", name);
	else
		text_append(text,
			    rows->found->refuted ? " give the lowest ceiling on %s, %s."
						 : " hold %s to %s.",
			    name, throughput_text(totals, rows->found->value).text);
}

static void tell_unexplained(char **text, const struct method_context *context)
{
	const struct roofline_rows *rows = context->own->rows;
	const struct totals *totals = context->totals;
	const struct ceiling *nearest = rows->nearest, *lowest = rows->ceilings.lowest;
	const char *name = totals->throughput_name;

	text_append(text, "The cause is not among the counted events");
	if (context->own->outcome == OUTCOME_TIE)
		text_append(text, ", or is several: %s and %s give nearly the same ceiling.",
			    nearest->event->name, rows->rival->event->name);
	else if (nearest)
		text_append(text, ": the nearest, %s, allows %s %s, and the run has %s.",
			    nearest->event->name, name,
			    throughput_text(totals, nearest->value).text,
			    throughput_text(totals, totals->throughput).text);
	else
		text_append(text, ": none of them lowers %s much.", name);
	if (lowest && lowest->role == ROLE_SYMPTOM)
		text_append(text, " %s follows it closely, but is a symptom.", lowest->event->name);
}

static void tell_outcome(char **text, const struct method_context *context)
{
	const struct totals *totals = context->totals;
	enum outcome outcome = context->own->outcome;

	if (outcome == OUTCOME_STEADY)
		text_append(text,
			    "No verdict: there is no model, and %s is too steady to fit one to.",
			    totals->throughput_name);
	else if (outcome == OUTCOME_UNCORRELATED)
		text_append(text,
			    "No verdict: there is no model, and no one event explains the variance "
			    "in %s.",
			    totals->throughput_name);
	else if (outcome == OUTCOME_MODEL_LACKS)
		text_append(text, "No verdict: the model's events do not explain it, and it lacks "
				  "some that were counted.");
	else if (outcome == OUTCOME_UNHINDERED)
		text_append(text,
			    "No counted event holds it back: %s %s is about the most that the "
			    "model's workloads reach.",
			    totals->throughput_name,
			    throughput_text(totals, totals->throughput).text);
	else
		tell_unexplained(text, context);
}

/* Its what-ifs tell that. */
static char *tell_worth(const struct method_context *context)
{
	(void)context;
	return NULL;
}

/* The method's finding, unless the verdict overrules it; else NULL. */
static const struct ceiling *ceiling_of_verdict(const struct method_context *context)
{
	const struct roofline_rows *rows = context->own->rows;
	bool supports = context->own->standing > STANDING_HINT &&
			breakdowns_agree(context->verdict->breakdown, context->own) == ANSWER_YES;

	return context_leads(context) || supports ? rows->found : NULL;
}

/* Unasked, a fit to the run itself gives way to better evidence. */
static bool ceilings_are_shown(const struct method_context *context)
{
	struct method_context costs = context_of(context, &costs_method);

	if (context->verdict->outcome == OUTCOME_HARDLY_USED ||
	    context->verdict->outcome == OUTCOME_IDLE_MACHINE)
		return false;
	return context->own->standing > STANDING_HINT || context_leads(context) ||
	       (!costs_are_shown(&costs) &&
		(ceilings_are_known(context->own) || !context_has_measured(context)));
}

static void add_ceiling(struct sections *out, const struct method_context *context,
			const struct ceiling *ceiling)
{
	double scale = out->medium == FOR_DATA ? 1 : context->totals->throughput_scale,
	       gain = ceiling->halved.of ? ceiling->halved.gain : NAN;

	section_text(out, "metric", "Event", ceiling->event->name);
	section_text(out, "category", "Category", category_name(event_category(ceiling->event)));
	section_bars(out, "ceiling", "Ceiling", COLUMN_NUMBER, ceiling->value * scale);
	section_number(out, "ceiling_low", out->medium == FOR_DATA ? "Low" : "From", COLUMN_NUMBER,
		       ceiling->low * scale);
	section_number(out, "ceiling_high", out->medium == FOR_DATA ? "High" : "To", COLUMN_NUMBER,
		       ceiling->high * scale);
	section_number(out, "per_1000_work", "Per 1,000", COLUMN_NUMBER, 1000 * ceiling->rate);
	if (out->medium == FOR_DATA)
		section_number(out, "gain_at_half", "Gain at half", COLUMN_CHANGE, gain);
	else
		section_number(out, "time_at_half", "Time at half", COLUMN_CHANGE,
			       1 / (1 + gain) - 1);
	section_number(out, "estimate", "Estimate", COLUMN_NUMBER, ceiling->estimate * scale);
	section_number(out, "left", "Left", out->medium == FOR_DATA ? COLUMN_NUMBER : COLUMN_SHARE,
		       ceiling->left);
	section_text(out, "note", "Note",
		     arena_adopt(&out->arena, ceiling_note(context->own, ceiling)));
}

static void add_brief_ceiling(struct sections *out, const struct method_context *context,
			      const struct ceiling *ceiling)
{
	const struct roofline_rows *rows = context->own->rows;
	const struct totals *totals = context->totals;
	bool is_known = ceilings_are_known(context->own);
	double rate = 1000 * ceiling->rate;
	char *value = xstrdup(is_known ? throughput_text(totals, ceiling->value).text : "unknown"),
	     *twins = NULL;

	if (!isnan(ceiling->low) && is_known)
		text_append(&value, " (%s-%s)", throughput_text(totals, ceiling->low).text,
			    throughput_text(totals, ceiling->high).text);
	EACH (other, rows->ceilings.by_value)
		if ((*other)->duplicate_of == ceiling && !out->verbose)
			text_append(&twins, "%s%s", twins ? ", " : "with ", (*other)->event->name);
	section_extras(out)->asides[0] = arena_adopt(&out->arena, twins);
	section_brief(out, "", -12, ceiling->event->name);
	section_brief(out, "", -11, category_name(event_category(ceiling->event)));
	section_brief(out, "ceiling", -17, value);
	section_brief(out, "MPKI", 7,
		      rate == 0		  ? "0"
		      : rate < LEAST_RATE ? "<0.001"
					  : number_brief(rate).text);
	section_brief(out, "", 0, arena_adopt(&out->arena, ceiling_note(context->own, ceiling)));
	if (!totals->is_ipc || ceiling->event->meaning->measure != MEASURE_OCCURRENCES)
		out->current->columns.at[3].title =
			section_words(out, "per 1,000 %s", totals->work);
	free(value);
}

static void add_what_ifs(struct sections *out, const struct method_context *context)
{
	const struct roofline_rows *rows = context->own->rows;
	const struct ceiling *found = ceiling_of_verdict(context);

	if (found && found->halved.of)
		out->what_if =
			arena_adopt(&out->arena, tell_what_if(context->totals, &found->halved));
	/* A page has the what-if of the finding in its answer. */
	EACH (ceiling, rows->ceilings.by_value)
		if (found && (*ceiling)->halved.of && out->medium != FOR_PAGE &&
		    (out->verbose || (*ceiling == found && !rows->what_ifs.count)))
			section_remark(out, tell_what_if(context->totals, &(*ceiling)->halved));
	EACH (what_if, rows->what_ifs)
		section_remark(out, tell_what_if(context->totals, what_if));
}

static void add_sections(struct sections *out, const struct method_context *context)
{
	const struct roofline_rows *rows = context->own->rows;
	const struct ceiling *found = ceiling_of_verdict(context);
	unsigned media = FOR_VERBOSE | FOR_DATA | (out->plotted ? FOR_TERMINAL : 0);
	bool is_brief = out->medium == FOR_TERMINAL;

	if (!rows->ceilings.count)
		return;
	out->explains_events = true;
	if (rows->what_ifs.count)
		media = FOR_ALL;
	else if (ceilings_are_shown(context))
		media |= context->own->standing > STANDING_HINT || ceilings_are_known(context->own)
				 ? FOR_ALL
				 : FOR_TERMINAL;

	struct section *section =
		section_open(out, media,
			     (struct section){ "ranking", "Ranking", .kind = SECTION_CEILINGS,
					       .most_rows = RANKING_ROWS, .hides_marks = true });

	if (!section)
		return;
	out->rests_on_model = true;
	section->title = section_words(out, "Limits on %s", context->totals->throughput_name);
	section->heading = section_words(out, "%s, lowest first", section->title);
	EACH (ceiling, rows->ceilings.by_value)
		if ((!is_brief || out->verbose || ceiling_is_notable(*ceiling)) &&
		    section_row(out, found && *ceiling == found))
			(is_brief ? add_brief_ceiling : add_ceiling)(out, context, *ceiling);
	if (out->medium != FOR_DATA)
		add_what_ifs(out, context);
}

const struct method roofline_method = {
	.name = "roofline",
	.run = roofline_run,
	.warn = roofline_warn,
	.tell_cause = tell_cause,
	.tell_outcome = tell_outcome,
	.add_sections = add_sections,
	.tell_worth = tell_worth,
	.tells_events_apart = true,
};
