#include "render/phrases.h"

#include <stdio.h>

#include "base/text.h"

/* Without cycles, a cost table of less than this tells nothing. */
#define LEAST_BILL 0.02

struct number_text phrase_throughput(const struct workload *workload, double throughput)
{
	return number_brief(throughput * workload->totals.throughput_scale);
}

static const char *slice_name(const struct totals *totals)
{
	if (totals->sampled)
		return totals->counting == COUNTED_AT_SAMPLES ? "group read" : "window";
	return totals->timed ? "interval" : "run";
}

char *phrase_extent(const struct workload *workload)
{
	const struct totals *totals = &workload->totals;
	const struct walltime_rows *wall = workload_walltime(workload);
	char *text = NULL, usage[64] = "";

	if (wall->cpus_available > 0)
		snprintf(usage, sizeof(usage), " (%.1f of %.3g CPUs)", wall->cpus_used,
			 wall->cpus_available);
	else if (wall->cpus_used >= 0 && !totals->sampled)
		snprintf(usage, sizeof(usage), " (%.1f CPUs)", wall->cpus_used);
	if (totals->seconds > 0)
		text_append(&text, "%s s elapsed, ", number_brief(totals->seconds).text);
	if (totals->cpu_seconds > 0)
		text_append(&text, "%s s CPU time%s, ", number_brief(totals->cpu_seconds).text,
			    usage);
	if (totals->sampled && !totals->timed)
		text_append(&text, "no time stamps");
	else
		text_append(&text, "%s %s%s", number_grouped((double)totals->intervals).text,
			    slice_name(totals), plural(totals->intervals));
	if (!isnan(totals->throughput))
		text_append(&text, ", %s %s", totals->throughput_name,
			    phrase_throughput(workload, totals->throughput).text);
	if (totals->pmu && !isnan(workload->place.share))
		text_append(&text, ", %.1f%% of the time", 100 * workload->place.share);
	return text;
}

char *phrase_model(const struct workload *workload)
{
	const struct estimator *estimator = &workload->analysis->estimator;
	const struct model *model = estimator->model;
	unsigned long long count = model->workloads;
	bool cpu_is_known = workload->analysis->recording->cpu_id || estimator->request.cpu;

	if (estimator_is_self_fit(estimator))
		return xstrdup("fitted to this run itself");
	if (estimator->source == MODEL_FILE)
		return xasprintf("%s (%llu workload%s)", estimator->request.model_name, count,
				 plural(count));
	return xasprintf("%s (%s, %llu workload%s)",
			 cpu_is_known ? "the stored one for its CPU" : "this machine's, assumed",
			 model->origin ? model->origin : "imported", count, plural(count));
}

bool ceilings_are_known(const struct workload *workload)
{
	enum outcome outcome = workload_breakdown(workload, &roofline_method)->outcome;

	return outcome != OUTCOME_TOO_FEW && outcome != OUTCOME_STEADY;
}

char *phrase_ceiling(const struct workload *workload, const struct ceiling *ceiling)
{
	static const char *const roles[] = {
		[ROLE_SYMPTOM] = "symptom, not a cause",
		[ROLE_CLOCK] = "a clock",
		[ROLE_MIX] = "the work itself",
		[ROLE_GAUGE] = "not a cause",
	};

	if (ceiling->role != ROLE_CAUSE)
		return xstrdup(roles[ceiling->role]);
	if (ceiling->rate > 0 && !ceilings_are_known(workload))
		return xstrdup("effect unknown");
	if (ceiling->duplicate_of)
		return xasprintf("goes with %s", ceiling->duplicate_of->event->name);
	if (ceiling->is_cause)
		return xstrdup(ceiling->refuted ? "refuted by this run" : "fewer would help");
	if (ceiling->rate == 0)
		return xstrdup("always zero");
	return xstrdup(ceiling->cost_is_known ? "little effect" : "effect unknown");
}

char *phrase_what_if(const struct workload *workload, const struct what_if *what_if)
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
			    workload->totals.throughput_name,
			    phrase_throughput(workload, what_if->next->value).text);
	return text;
}

char *phrase_measured(const struct cost_row *line)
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

char *phrase_range(struct range share)
{
	double low = round(100 * share.low), high = round(100 * share.high);

	if (high == 0)
		return xstrdup("<1");
	return low == high ? xasprintf("%.0f", low) : xasprintf("%.0f-%.0f", low, high);
}

const char *phrase_cost_basis(const struct cost_table *cost_table, const struct cost_row *line)
{
	return isnan(cost_table->cycles) || (line && line->category == CATEGORY_SYSTEM) ? "CPU time"
											: "cycles";
}

const char *phrase_phase_cause(const struct workload *whole, const struct workload *phase)
{
	const struct cause *cause = phase->verdict.cause;

	if (!cause || !whole->verdict.cause)
		return NULL;
	EACH (ceiling, *workload_ceilings(whole))
		if (ceiling->event == cause->event && ceiling->duplicate_of)
			return ceiling->duplicate_of->event->name;
	return cause->name;
}

const char *phrase_state(const struct walltime_rows *rows, enum wall_node node)
{
	if (node == NODE_BLOCKED && !rows->was_watched)
		return "Blocked, or no CPU free";
	return node == NODE_NETWORK && rows->idle > rows->shares[node] / 2 ? "Idle, awaiting input"
									   : wall_nodes[node].title;
}

char *phrase_part(const struct workload *whole, const struct workload *part)
{
	const struct totals *totals = &part->totals;

	if (part->place.kind != BY_PHASE)
		return xstrdup(part->name);
	if (isnan(whole->totals.seconds))
		return xasprintf("rows %.0f to %.0f", totals->start + 1, totals->end);
	return xasprintf("%s to %s s", number_brief(totals->start).text,
			 number_brief(totals->end).text);
}

const char *phrase_whole(const struct node *node)
{
	const char *of = strstr(node->unit, " of ");

	if (!of)
		return NULL;
	/* Intel's "stalls" and "clocks" say what is counted. Either is a share of all cycles. */
	if (strstr(of, "stalls") || strstr(of, "clocks"))
		return "cycles";
	return strstr(of, "slots") ? "slots" : of + strlen(" of ");
}

const char *phrase_rest(const struct costs_rows *rows)
{
	return rows->rest_is_back_end ? "the back end, mostly" : "front end, or uncounted";
}

const char *phrase_category(enum category category)
{
	static const char *const phrases[CATEGORY_COUNT] = {
		[CATEGORY_FRONT_END] = "the front end",
		[CATEGORY_SPECULATION] = "speculation",
		[CATEGORY_MEMORY] = "memory",
		[CATEGORY_CORE] = "the core",
		[CATEGORY_RETIRING] = "the work itself",
		[CATEGORY_SYSTEM] = "the system",
		[CATEGORY_BACK_END] = "the back end",
	};

	return phrases[category];
}

bool walltime_is_shown(const struct workload *workload)
{
	return (workload->verdict.breakdown->method == &walltime_method &&
		workload->verdict.breakdown->causes.count) ||
	       workload_walltime(workload)->was_watched;
}

bool cost_table_is_shown(const struct workload *workload)
{
	const struct verdict *verdict = &workload->verdict;
	const struct costs_rows *rows = workload_costs(workload);

	if ((!rows->cost_table.count && rows->finding != FINDING_WORK) ||
	    (verdict->breakdown->method == &walltime_method && !verdict->second &&
	     (isnan(rows->cost_table.cycles) || workload_walltime(workload)->found > NODE_USER)) ||
	    verdict->outcome == OUTCOME_WAITING || verdict->outcome == OUTCOME_IDLE_MACHINE ||
	    verdict->outcome == OUTCOME_HARDLY_USED ||
	    (isnan(rows->cost_table.cycles) && rows->category.usual < LEAST_BILL))
		return false;
	return verdict->breakdown->method == &costs_method ||
	       (!tree_is_known(workload_tree(workload)) &&
		estimator_is_self_fit(&workload->analysis->estimator));
}

bool ceilings_are_shown(const struct workload *workload)
{
	if (workload->verdict.outcome == OUTCOME_HARDLY_USED ||
	    workload->verdict.outcome == OUTCOME_IDLE_MACHINE)
		return false;
	if (!workload_ceilings(workload)->count ||
	    !estimator_is_self_fit(&workload->analysis->estimator) ||
	    workload->verdict.breakdown->method == &roofline_method)
		return workload_ceilings(workload)->count;
	return !cost_table_is_shown(workload) &&
	       (ceilings_are_known(workload) || !tree_is_known(workload_tree(workload)));
}

bool ceilings_are_drawn(const struct workload *workload)
{
	return workload_roofline(workload)->what_ifs.count ||
	       (ceilings_are_shown(workload) &&
		(!estimator_is_self_fit(&workload->analysis->estimator) ||
		 ceilings_are_known(workload)));
}

bool where_is_shown(const struct workload *workload)
{
	const struct hotspots *where = &workload->where, *hotspots = &workload->hotspots;

	return where->count &&
	       (workload_walltime(workload)->was_watched || where->of != hotspots->of ||
		!hotspots->count || where->at->number != hotspots->at->number);
}

bool ceiling_is_shown(const struct ceiling *ceiling, bool verbose)
{
	/* The top-down tree shows these better. */
	bool is_node = category_name(event_category(ceiling->event)) ||
		       ceiling->event->meaning->measure == MEASURE_SLOTS;

	return verbose || (ceiling->role == ROLE_CAUSE && !ceiling->duplicate_of) ||
	       (ceiling->role == ROLE_SYMPTOM && !is_node);
}

const struct ceiling *ceiling_of_verdict(const struct workload *workload)
{
	const struct breakdown *roofline = workload_breakdown(workload, &roofline_method),
			       *leader = workload->verdict.breakdown;
	bool supports = roofline->standing > STANDING_HINT &&
			breakdowns_agree(leader, roofline) == ANSWER_YES;

	return leader == roofline || supports ? workload_roofline(workload)->found : NULL;
}

bool node_is_listed(const struct tree *tree, uint32_t number, int level)
{
	const struct node *node = &tree->definitions->nodes.at[number];

	return (!level || node->level <= level) &&
	       !(node->is_extra && isnan(tree_value(tree, number)));
}

char *phrase_ending(const struct workload *workload)
{
	const struct ending *ending = &workload->analysis->recording->ending;

	if (workload->place.kind || !ending_is_bad(ending))
		return NULL;

	bool is_only_cut = !ending_is_bad_exit(ending);
	char *words = ending_words(ending),
	     *text = xasprintf("The %s %s, so this %s only a part of its work.",
			       is_only_cut ? "recording of the run" : "command", words,
			       ending->signal || is_only_cut ? "is" : "may be");

	free(words);
	return text;
}
