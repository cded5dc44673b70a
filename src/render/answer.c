#include "render/answer.h"

#include <ctype.h>

#include "base/text.h"
#include "render/code_words.h"
#include "render/no_verdict.h"
#include "render/phrases.h"

/* Of the cause: below this, no one function is where it is. */
#define LEAST_PLACE_SHARE 0.15

#define NOTABLE_REST 0.05
#define MOST_SPEEDUP 50
#define MOST_ESTIMATED_SPEEDUP 10

/* "data TLB misses (dTLB-load-misses, 2.4 MPKI)" */
static void add_events(char **text, const struct workload *workload, const struct ceiling *ceiling)
{
	const struct event *event = ceiling->event;
	const char *what = event->meaning->topic->what;

	if (!what) {
		text_append(text, "%s events", event->name);
		return;
	}
	text_append(text, "%s (%s", what, event->name);
	if (workload->totals.is_ipc && event->meaning->measure == MEASURE_OCCURRENCES &&
	    strstr(what, "miss"))
		text_append(text, ", %s MPKI", number_brief(1000 * ceiling->rate).text);
	text_append(text, ")");
}

static void add_roofline(char **text, const struct workload *workload)
{
	const struct roofline_rows *rows = workload_roofline(workload);
	const char *name = workload->totals.throughput_name;

	add_events(text, workload, rows->found);
	if (estimator_is_self_fit(rows->estimator))
		text_append(text, " explain most of the variance in %s.", name);
	else
		text_append(text,
			    rows->found->refuted ? " give the lowest ceiling on %s, %s."
						 : " hold %s to %s.",
			    name, phrase_throughput(workload, rows->found->value).text);
}

static void add_work(char **text, const struct costs_rows *rows)
{
	char *share = phrase_range(rows->cost_table.work);

	text_append(text, "at IPC %s, useful work takes about %.0f%% of the cycles",
		    number_brief(rows->cost_table.ipc).text, 100 * rows->cost_table.work.usual);
	text_append(text, strchr(share, '-') ? " (%s%%)." : ".", share);
	if (rows->largest && rows->largest->share.usual >= NOTABLE_REST)
		text_append(text, " The largest counted loss is %s, at about %.0f%%.",
			    rows->largest->event->name, 100 * rows->largest->share.usual);
	free(share);
}

static void add_rest(char **text, const struct cost_table *cost_table, const struct cause *cause)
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

static void add_line(char **text, const struct costs_rows *rows)
{
	const struct cost_row *line = rows->largest;
	const char *what = line->event->meaning->topic->what;
	char *measured = charges[line->charge].is_total ? NULL : phrase_measured(line),
	     *share = phrase_range(line->share);

	text_append(text, "%s (%s%s%s) take about %.0f%% of the %s (%s%%).", what ? what : "events",
		    line->event->name, measured ? ", " : "", measured ? measured : "",
		    100 * line->share.usual, phrase_cost_basis(&rows->cost_table, line), share);
	if (rows->category.usual > line->share.usual + NOTABLE_REST)
		text_append(text, " With the other events of that kind, it is about %.0f%%.",
			    100 * rows->category.usual);
	free(measured);
	free(share);
}

static void add_costs(char **text, const struct breakdown *breakdown)
{
	const struct costs_rows *rows = breakdown->rows;

	if (rows->finding == FINDING_WORK)
		add_work(text, rows);
	else if (rows->finding == FINDING_REST)
		add_rest(text, &rows->cost_table, breakdown->found);
	else
		add_line(text, rows);
}

/* What any method's finding can be said in. */
static void add_share(char **text, const struct breakdown *breakdown)
{
	static const char *const wholes[] = { [OF_ELAPSED] = "the elapsed time",
					      [OF_CYCLES] = "the cycles",
					      [OF_SLOTS] = "the pipeline slots" };
	const struct cause *cause = breakdown->found;

	text_append(text, "%s", cause->title ? cause->title : cause->name);
	if (!isnan(cause->share))
		text_append(text, " takes %.0f%% of %s", 100 * cause->share, wholes[breakdown->of]);
	text_append(text, ".");
}

static void add_node(char **text, const struct topdown_rows *rows, uint32_t number)
{
	const struct tree *tree = &rows->tree;
	const struct node *node = &tree->definitions->nodes.at[number];
	const char *whole = phrase_whole(node);

	text_append(text, "%s is %s%.1f%s%s%s", node->title, rows->are_least ? "at least " : "",
		    tree_value(tree, number), node->is_percent ? "%" : "", whole ? " of the " : "",
		    whole ? whole : "");
}

static void add_topdown(char **text, const struct workload *workload)
{
	const struct topdown_rows *rows = workload_topdown(workload);
	const struct tree *tree = &rows->tree;
	const struct node *nodes = tree->definitions->nodes.at, *node = &nodes[rows->found];
	uint32_t root = tree_root_of(tree, rows->found);
	bool is_busy = node->category == CATEGORY_RETIRING && !isnan(tree_value(tree, root));

	text_append(text, "%s", is_busy ? "the pipeline is busy. " : "");
	add_node(text, rows, is_busy ? root : rows->found);
	if (is_busy && root != rows->found) {
		text_append(text, ", and within it ");
		add_node(text, rows, rows->found);
	}
	text_append(text, ".");
	if (is_busy && tree->stall != NO_NODE)
		text_append(text, " The largest stall is %s, at %.1f%%.", nodes[tree->stall].title,
			    tree_value(tree, tree->stall));
	if (rows->larger != NO_NODE)
		text_append(text,
			    " %s is larger, but each %s also leaves the front end with nothing to "
			    "deliver.",
			    nodes[rows->larger].title,
			    strcmp(node->name, "Machine_Clears") ? "branch misprediction"
								 : "machine clear");
}

static void add_finding(char **text, const struct workload *workload,
			const struct breakdown *breakdown)
{
	if (breakdown->method == &roofline_method)
		add_roofline(text, workload);
	else if (breakdown->method == &topdown_method)
		add_topdown(text, workload);
	else if (breakdown->method == &costs_method)
		add_costs(text, breakdown);
	else
		add_share(text, breakdown);
}

/* Without stacks, the kernel's own functions would say nothing of why it was entered. */
static bool can_say_where(const struct workload *workload)
{
	return workload->where.count && workload->where.at->owner > OWNER_KERNEL &&
	       workload->where.at->share >= fmax(LEAST_PLACE_SHARE, workload->where.unknown_share);
}

static void add_where(char **text, const struct workload *workload, const char *before)
{
	const struct hotspot *first = workload->where.at;

	if (!can_say_where(workload))
		return;

	char *place = words_of_hotspot(first);

	text_append(text, "%s%s %s", before,
		    first->share > 0.8	 ? "in"
		    : first->share > 0.5 ? "mostly in"
					 : "most often in",
		    place);
	free(place);
}

static void add_walltime(char **text, const struct workload *workload)
{
	const struct walltime_rows *rows = workload_walltime(workload);
	const struct cause *cause = workload->verdict.cause;
	bool is_quota = rows->found == NODE_WAITING_FOR_CPU && rows->throttled > cause->share / 2;

	text_append(text, "%c%s%s: %.0f%% of the elapsed time",
		    toupper((unsigned char)*cause->title), cause->title + 1,
		    is_quota ? ", throttled by its cgroup's CPU quota" : "", 100 * cause->share);
	if (rows->found == NODE_DISK && rows->rests_on_disk_calls)
		text_append(text, " (about %.0f%% with its system calls)",
			    100 * (cause->share + rows->disk_calls));
	add_where(text, workload, ", ");
	text_append(text, ". Confidence: %s.", confidence_name(workload->verdict.confidence));
}

static void add_verdict(char **text, const struct workload *workload)
{
	const struct verdict *verdict = &workload->verdict;
	const char *category = phrase_category(verdict->cause->category);
	bool is_small = verdict->breakdown->method == &costs_method && verdict->cause->event &&
			workload_costs(workload)->category.usual < LARGE_COST;

	text_append(text, "%s %s: ",
		    is_small				    ? "The largest counted loss is in"
		    : verdict->confidence == CONFIDENCE_LOW ? "Perhaps bound by"
							    : "Bound by",
		    category ? category : verdict->cause->name);
	add_finding(text, workload, verdict->breakdown);
	add_where(text, workload, " That is ");
	text_append(text, "%s", can_say_where(workload) ? "." : "");
	text_append(text, " Confidence: %s.", confidence_name(verdict->confidence));
}

static const char *title_of(const struct breakdown *breakdown)
{
	if (breakdown->method == &roofline_method)
		return breakdown->standing == STANDING_HINT ? "A fit to the run" : "The model";
	if (breakdown->method == &costs_method)
		return "The estimate from typical costs";
	return breakdown->method == &topdown_method ? "Top-down" : breakdown->method->name;
}

/* Two methods that name different events agree only on the category, and that is said. */
static char *agreement_of(const struct workload *workload)
{
	static const char *const verbs[] = {
		[ANSWER_UNKNOWN] = "adds", [ANSWER_NO] = "disagrees", [ANSWER_YES] = "agrees"
	};
	const struct verdict *verdict = &workload->verdict;
	const struct cause *own = verdict->cause, *other = verdict->second->found;
	char *text = NULL;

	if (verdict->breakdown->method == &walltime_method)
		text_append(&text, "While it runs: ");
	else if (verdict->agreement == ANSWER_YES && (!own->event || own->event != other->event))
		text_append(&text, "%s also points to %s: ", title_of(verdict->second),
			    phrase_category(own->category == other->category ? own->category
									     : CATEGORY_BACK_END));
	else
		text_append(&text, "%s %s: ", title_of(verdict->second), verbs[verdict->agreement]);
	add_finding(&text, workload, verdict->second);
	return text;
}

static const char *time_saved(const struct workload *workload)
{
	if (!workload->verdict.saves_of_counted)
		return "time";
	return workload->totals.privilege == PRIVILEGE_KERNEL ? "sys time" : "user time";
}

static char *worth_of_range(const struct workload *workload)
{
	struct range saving = workload->verdict.saving;
	double most = speedup_by(saving.high);
	char *text = xasprintf("Without them: %.0f to %.0f%% less %s", 100 * saving.low,
			       100 * saving.high, time_saved(workload));

	if (most <= MOST_ESTIMATED_SPEEDUP && !workload->verdict.saves_of_counted)
		text_append(&text, ", or %s to %s times as fast",
			    number_fixed(speedup_by(saving.low), 1).text,
			    number_fixed(most, 1).text);
	text_append(&text, ".");
	return text;
}

/* Only a share of top-down is a bound. The roofline has its own what-ifs. */
static char *worth_of(const struct workload *workload)
{
	const struct verdict *verdict = &workload->verdict;
	const struct method *method = verdict->breakdown->method;
	double saving = verdict->saving.usual, speedup = speedup_by(saving);

	if (method == &walltime_method && speedup > MOST_SPEEDUP)
		return xstrdup("Without that, hardly any time would be left.");
	if (isnan(speedup) || method == &roofline_method)
		return NULL;
	if (method == &walltime_method)
		return xasprintf("Without that: about %s s, or %s times as fast.",
				 number_brief(workload_walltime(workload)->seconds / speedup).text,
				 number_fixed(speedup, 1).text);
	if (round(100 * verdict->saving.low) < round(100 * verdict->saving.high))
		return worth_of_range(workload);

	char *text = xasprintf("Without %s %.0f%% less %s",
			       method == &topdown_method ? "that: up to" : "them: about",
			       100 * saving, time_saved(workload));

	text_append(&text, verdict->saves_of_counted ? "." : ", or %s times as fast.",
		    number_fixed(speedup, 1).text);
	return text;
}

/* Only the gravest are told, and always that it is an estimate. */
static char *doubts_of(const struct verdict *verdict)
{
	char *text = NULL;

	for (int doubt = 0; doubt < DOUBT_COUNT; doubt++)
		if (verdict->doubts >> doubt & 1 &&
		    (doubt_table[doubt].cap == verdict->confidence || doubt == DOUBT_ESTIMATE))
			text_append(&text, "%s%s", text ? "; " : "", doubt_table[doubt].text);
	return text;
}

struct answer_text answer_of(const struct workload *workload)
{
	const struct verdict *verdict = &workload->verdict;
	struct answer_text answer = { .summary = phrase_ending(workload) };

	if (answer.summary)
		text_append(&answer.summary, " ");
	if (!verdict->cause) {
		no_verdict_tell(&answer.summary, workload);
		return answer;
	}
	(verdict->breakdown->method == &walltime_method ? add_walltime
							: add_verdict)(&answer.summary, workload);
	answer.agreement = verdict->second ? agreement_of(workload) : NULL;
	answer.worth = worth_of(workload);
	answer.doubts = doubts_of(verdict);
	/* A ceiling that the run refutes is no ground for advice, unless another method names its
	 * event too. */
	if (!(verdict->doubts >> DOUBT_REFUTED & 1) ||
	    (verdict->second && verdict->second->found->event == verdict->cause->event))
		answer.advice = verdict->cause->advice;
	return answer;
}

void answer_free(struct answer_text *answer)
{
	free(answer->summary);
	free(answer->agreement);
	free(answer->worth);
	free(answer->doubts);
}
