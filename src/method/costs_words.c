#include "method/costs_words.h"

#include "base/number_format.h"
#include "base/text.h"

/* A sentence names a loss beside its subject from this share of the cycles on. */
#define NOTABLE_SHARE 0.05
/* Without cycles, a table whose largest category is under this share of the CPU time is left
 * out. */
#define LEAST_TELLING_SHARE 0.02
/* A terminal leaves out a line of under this share, unless the table has few. */
#define LEAST_LISTED_SHARE 0.005

enum { FEW_LINES = 4 };

/* "8.35% missed, 16.4 MPKI", for the caller to free; NULL if nothing is known. */
static char *phrase_measured(const struct cost_row *line)
{
	const struct meaning *meaning = line->event->meaning;
	double mpki = 1000 * line->per_instruction;
	char *text = NULL;

	if (line->category == CATEGORY_SYSTEM)
		return isfinite(line->per_second)
			       ? xasprintf("%s/s", number_grouped(round(line->per_second)).text)
			       : NULL;
	if (meaning->measure == MEASURE_CYCLES)
		return isfinite(line->per_cycle)
			       ? xasprintf("%.1f%% of cycles", 100 * line->per_cycle)
			       : NULL;
	if (line->miss_rate <= 1)
		text_append(&text, "%.*f%% missed", line->miss_rate < 0.1 ? 2 : 1,
			    100 * line->miss_rate);
	if (isfinite(mpki))
		text_append(&text, "%s%s MPKI", text ? ", " : "",
			    mpki > 0 && mpki < 0.01 ? "<0.01" : number_brief(mpki).text);
	return text;
}

/* In percent, for the caller to free: "27-37". */
static char *phrase_range(struct range share)
{
	double low = round(100 * share.low), high = round(100 * share.high);

	if (high == 0)
		return xstrdup("<1");
	return low == high ? xasprintf("%.0f", low) : xasprintf("%.0f-%.0f", low, high);
}

/* What the shares are of. The line may be NULL. */
static const char *phrase_cost_basis(const struct cost_table *cost_table,
				     const struct cost_row *line)
{
	return isnan(cost_table->cycles) || (line && line->category == CATEGORY_SYSTEM) ? "CPU time"
											: "cycles";
}

static void tell_work(char **text, const struct costs_rows *rows)
{
	char *share = phrase_range(rows->cost_table.work);

	text_append(text, "at IPC %s, useful work takes about %.0f%% of the cycles",
		    number_brief(rows->cost_table.ipc).text, 100 * rows->cost_table.work.usual);
	text_append(text, strchr(share, '-') ? " (%s%%)." : ".", share);
	if (rows->largest && rows->largest->share.usual >= NOTABLE_SHARE)
		text_append(text, " The largest counted loss is %s%s, at about %.0f%%.",
			    rows->largest->event->name,
			    rows->category.usual > rows->largest->share.usual + 0.005
				    ? " with the other events of that kind"
				    : "",
			    100 * rows->category.usual);
	free(share);
}

static void tell_rest(char **text, const struct cost_table *cost_table, const struct cause *cause)
{
	text_append(text, "at IPC %s, useful work takes about %.0f%% of the cycles, and ",
		    number_brief(cost_table->ipc).text, 100 * cost_table->work.usual);
	if (isnan(cost_table->front_end_stalls))
		text_append(text, "branches are seldom mispredicted");
	else
		text_append(text, "the front end is stalled for only %.*f%%",
			    cost_table->front_end_stalls < 0.01,
			    100 * cost_table->front_end_stalls);
	text_append(text, ", which leaves about %.0f%%.", 100 * cause->share);
}

static void tell_line(char **text, const struct costs_rows *rows)
{
	const struct cost_row *line = rows->largest;
	const char *what = line->event->meaning->topic->what;
	char *measured = charges[line->charge].is_total ? NULL : phrase_measured(line),
	     *share = phrase_range(line->share);

	text_append(text, "%s (%s%s%s) take about %.0f%% of the %s (%s%%).", what ? what : "events",
		    line->event->name, measured ? ", " : "", measured ? measured : "",
		    100 * line->share.usual, phrase_cost_basis(&rows->cost_table, line), share);
	if (rows->category.usual > line->share.usual + NOTABLE_SHARE)
		text_append(text, " With the other events of that kind, it is about %.0f%%.",
			    100 * rows->category.usual);
	free(measured);
	free(share);
}

static void tell_cause(char **text, const struct method_context *context)
{
	const struct costs_rows *rows = context->own->rows;

	if (rows->finding == FINDING_WORK)
		tell_work(text, rows);
	else if (rows->finding == FINDING_REST)
		tell_rest(text, &rows->cost_table, context->own->found);
	else
		tell_line(text, rows);
}

static void tell_outcome(char **text, const struct method_context *context)
{
	const struct costs_rows *rows = context->own->rows;
	const struct cost_table *cost_table = &rows->cost_table;
	const struct totals *totals = context->totals;

	if (context->own->outcome == OUTCOME_WAITING) {
		text_append(text,
			    "No verdict: it was on a CPU for only %.*f%% of the elapsed time, and "
			    "these counts do not tell what it waited for.",
			    totals->cpu_seconds < 0.01 * totals->seconds,
			    100 * totals->cpu_seconds / totals->seconds);
		return;
	}
	if (isnan(cost_table->cycles) && !has_hardware_counts(totals)) {
		text_append(text, "No verdict: no hardware counters, so no IPC, and faults and "
				  "switches cost little.");
	} else {
		text_append(
			text,
			"No verdict: at typical costs, no counted event takes a quarter of the %s.",
			phrase_cost_basis(cost_table, NULL));
		if (rows->largest->share.usual >= NOTABLE_SHARE)
			text_append(text, " The largest is %s, at about %.0f%%.",
				    rows->largest->event->name, 100 * rows->largest->share.usual);
		if (!isnan(cost_table->ipc))
			text_append(text, " About %.0f%% is unexplained.",
				    100 * cost_table->unexplained.usual);
	}
	if (totals->times.system > totals->times.user)
		text_append(
			text, " %.0f%% of the CPU time is in the kernel, perhaps in system calls.",
			100 * totals->times.system / (totals->times.user + totals->times.system));
}

struct shown_cost cost_at(const struct method_context *context, size_t row)
{
	const struct costs_rows *rows = context->own->rows;
	const struct cost_table *table = &rows->cost_table;
	const struct cause *cause = context->verdict->cause;
	bool leads = cause && context_leads(context);

	if (!row)
		return (struct shown_cost){ "Useful work", CATEGORY_RETIRING, table->work, NULL,
					    leads && rows->finding == FINDING_WORK };
	if (row > table->count)
		return (struct shown_cost){ "Unexplained", CATEGORY_UNKNOWN, table->unexplained,
					    NULL, leads && rows->finding == FINDING_REST };

	const struct cost_row *line = &table->at[row - 1];

	return (struct shown_cost){ line->event->name, line->category, line->share, line,
				    cause && cause->event == line->event };
}

bool costs_are_shown(const struct method_context *context)
{
	const struct verdict *verdict = context->verdict;
	const struct costs_rows *rows = context->own->rows;
	bool has_cycles = !isnan(rows->cost_table.cycles), has_model = false;

	if ((!rows->cost_table.count && rows->finding != FINDING_WORK) ||
	    (verdict->breakdown->standing == STANDING_OUTER && !verdict->second &&
	     (!has_cycles || (verdict->cause && verdict->cause->category == CATEGORY_SYSTEM))) ||
	    verdict->outcome == OUTCOME_WAITING || verdict->outcome == OUTCOME_IDLE_MACHINE ||
	    verdict->outcome == OUTCOME_HARDLY_USED || verdict->outcome == OUTCOME_TOO_SHORT ||
	    (!has_cycles && rows->category.usual < LEAST_TELLING_SHARE))
		return false;
	EACH (other, context->all)
		has_model |= other->standing == STANDING_MODELLED;
	return context_leads(context) || (!context_has_measured(context) && !has_model);
}

static void add_cost(struct sections *out, struct shown_cost cost)
{
	if (out->medium != FOR_DATA && cost.line && cost.share.high < 0.0005)
		return;
	section_row(out, cost.is_verdict);
	section_text(out, "name", "Cost of", cost.name);
	section_text(out, "category", "Category", cost.line ? category_name(cost.category) : NULL);
	section_bars(out, "share", "Share", COLUMN_SHARE, cost.share.usual);
	section_number(out, "low", out->medium == FOR_DATA ? "Low" : "From", COLUMN_SHARE,
		       cost.share.low);
	section_number(out, "high", out->medium == FOR_DATA ? "High" : "To", COLUMN_SHARE,
		       cost.share.high);
	section_number(out, "mpki", "MPKI", COLUMN_NUMBER,
		       cost.line ? 1000 * cost.line->per_instruction : NAN);
	section_number(out, "miss_rate", "Miss rate", COLUMN_SHARE,
		       cost.line ? cost.line->miss_rate : NAN);
}

static void add_brief_cost(struct sections *out, const struct cost_table *table,
			   struct shown_cost cost, const char *measured)
{
	double share = cost.share.usual;
	const char *range = isnan(share) ? "" : arena_adopt(&out->arena, phrase_range(cost.share));

	section_row(out, cost.is_verdict);
	section_brief(out, "", -20, cost.name);
	section_brief(out, "measured", -24, measured ? measured : "");
	section_brief(out, section_words(out, "%% of %s", phrase_cost_basis(table, NULL)), 4,
		      isnan(share)		   ? "unknown"
		      : share < LEAST_LISTED_SHARE ? "<1"
						   : section_words(out, "%.0f", 100 * share));
	section_brief(out, "", -8, strchr(range, '-') ? section_words(out, "(%s)", range) : NULL);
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

static void add_brief_costs(struct sections *out, const struct method_context *context)
{
	const struct costs_rows *rows = context->own->rows;
	const struct cost_table *table = &rows->cost_table;
	struct shown_cost rest = cost_at(context, table->count + 1);

	if (!isnan(table->ipc))
		add_brief_cost(out, table, cost_at(context, 0),
			       section_words(out, "IPC %s", number_brief(table->ipc).text));
	EACH (line, *table)
		if (out->verbose || line->share.usual >= LEAST_LISTED_SHARE ||
		    line->charge == CHARGE_BRANCHES ||
		    (table->count <= FEW_LINES &&
		     (line->category != CATEGORY_SYSTEM || isnan(table->cycles))))
			add_brief_cost(out, table, cost_at(context, (size_t)(line - table->at) + 1),
				       arena_adopt(&out->arena, phrase_measured(line)));
	EACH (row, context->totals->events)
		if (is_missed(table, row))
			add_brief_cost(
				out, table,
				(struct shown_cost){ .name = row->event->name, .share = NO_SAVING },
				row->not_supported ? "not supported" : "not counted");
	rest.name = isnan(table->ipc) ? "All else" : rest.name;
	add_brief_cost(out, table, rest,
		       isnan(table->ipc)	? NULL
		       : rows->rest_is_back_end ? "the back end, mostly"
						: "front end, or uncounted");
}

static void add_sections(struct sections *out, const struct method_context *context)
{
	const struct costs_rows *rows = context->own->rows;
	const struct cost_table *table = &rows->cost_table;
	unsigned media = (costs_are_shown(context) ? FOR_ALL & ~FOR_DATA : 0) |
			 (table->count ? FOR_VERBOSE | FOR_DATA : 0);
	struct section *section = section_open(
		out, media, (struct section){ "costs", "Costs", .title = "Estimated costs" });

	if (!section)
		return;
	section->note = section_words(
		out, "Shares of the %s, at each event's typical cost. What is unexplained %s.",
		phrase_cost_basis(table, NULL),
		rows->rest_is_back_end ? "is mostly the back end" : "may be the front end");
	if (out->medium == FOR_TERMINAL)
		add_brief_costs(out, context);
	else
		for (size_t row = isnan(table->ipc) ? 1U : 0U; row <= table->count + 1; row++)
			add_cost(out, cost_at(context, row));
}

const struct method costs_method = {
	.name = "costs",
	.run = costs_run,
	.tell_cause = tell_cause,
	.tell_outcome = tell_outcome,
	.add_sections = add_sections,
};
