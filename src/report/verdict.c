/*
 * The method that stands highest sets the category. Another may name the event within that
 * category, and one that points elsewhere lowers the confidence. Around them all stands the elapsed
 * time.
 */
#include "report/verdict.h"

#include "method/walltime.h"

/* A share that may be under a tenth, and also five times its low end. */
#define LEAST_SURE_SHARE 0.1
#define WIDE_SHARE 5
/* perf scales the counts of a kind of core that ran for less than this up from mere moments. */
#define LEAST_USE 0.05

static bool is_busy(const struct breakdown *breakdown)
{
	return breakdown->found && !breakdown->found->event &&
	       breakdown->found->category == CATEGORY_RETIRING;
}

static bool is_refuted(const struct breakdown *breakdown)
{
	return breakdown->doubts >> DOUBT_REFUTED & 1;
}

static bool is_credible(const struct breakdown *breakdown)
{
	return confidence_with(breakdown->doubts) > CONFIDENCE_LOW;
}

static bool is_trained(const struct breakdown *breakdown)
{
	return breakdown->standing == STANDING_MODELLED;
}

static bool is_estimate(const struct breakdown *breakdown)
{
	return breakdown->doubts >> DOUBT_ESTIMATE & 1;
}

/* A correlation is no news about an event that the cost table has weighed already. */
static bool is_sure(const struct breakdown *breakdown)
{
	const struct event *event = breakdown->found->event;

	return is_credible(breakdown) && (is_estimate(breakdown) || !event || !event->cost);
}

/* Among equals, the surer one, and then the one that is further in. */
static bool outranks(const struct breakdown *a, const struct breakdown *b)
{
	if (a->standing != b->standing)
		return a->standing > b->standing;
	return is_sure(a) != is_sure(b) ? is_sure(a) : a > b;
}

/* A mere hint adds less to a measured category than it takes from its confidence. */
static bool names_event(const struct breakdown *leader, const struct breakdown *other)
{
	if (leader->found->event || !other->found->event || !is_credible(other))
		return false;
	if (other->found->category == CATEGORY_SYSTEM)
		return is_trained(other) || is_estimate(other);
	return is_trained(other) && causes_agree(leader->found, other->found) == ANSWER_YES;
}

/* A weak hint is heard only in support, and what the run itself refutes is not heard. */
static bool is_heard(const struct breakdown *leader, const struct breakdown *other)
{
	if (is_refuted(other) || (is_busy(other) && is_estimate(other)))
		return false;
	return other->found && other != leader &&
	       (other->standing > STANDING_HINT || is_credible(other) ||
		causes_agree(leader->found, other->found) == ANSWER_YES);
}

/* One that disagrees must be told, whatever the others say. */
static bool is_more_telling(const struct breakdown *leader, const struct breakdown *a,
			    const struct breakdown *b)
{
	bool first = causes_agree(leader->found, a->found) == ANSWER_NO,
	     second = causes_agree(leader->found, b->found) == ANSWER_NO;

	return first != second ? first : outranks(a, b);
}

static struct verdict no_verdict(const struct breakdown *breakdowns, size_t count,
				 const struct totals *totals)
{
	const struct breakdown *best = breakdowns;

	for (const struct breakdown *each = breakdowns; each < breakdowns + count; each++)
		best = !each->found && (best->found || each->outcome >= best->outcome) ? each
										       : best;
	return (struct verdict){ .outcome = totals->idle ? OUTCOME_IDLE : best->outcome,
				 .breakdown = best,
				 .saving = NO_SAVING };
}

/* A weak correlation is no match for a cost table on which nothing is large. */
static bool is_outweighed(const struct breakdown *breakdown, const struct breakdown *breakdowns,
			  size_t count)
{
	for (const struct breakdown *each = breakdowns; each < breakdowns + count; each++)
		if (each->outcome == OUTCOME_NOTHING_LARGE || each->outcome == OUTCOME_WAITING ||
		    (is_busy(each) && each != breakdown))
			return breakdown->standing == STANDING_HINT && !is_credible(breakdown);
	return false;
}

/* A ceiling that the run refutes gives way to a method that names another cause. */
static bool gives_way(const struct breakdown *breakdown, const struct breakdown *breakdowns,
		      size_t count)
{
	for (const struct breakdown *each = breakdowns; each < breakdowns + count; each++)
		if (is_refuted(breakdown) && each->found && is_credible(each) && !is_busy(each) &&
		    each->found->event != breakdown->found->event)
			return true;
	return false;
}

static const struct breakdown *choose(const struct breakdown *breakdowns, size_t count)
{
	const struct breakdown *leader = NULL, *namer = NULL;

	for (const struct breakdown *each = breakdowns; each < breakdowns + count; each++)
		if (each->found && !is_outweighed(each, breakdowns, count) &&
		    !gives_way(each, breakdowns, count) && (!leader || outranks(each, leader)))
			leader = each;
	for (const struct breakdown *each = breakdowns; each < breakdowns + count; each++)
		if (leader && each->found && names_event(leader, each) &&
		    (!namer || outranks(each, namer)))
			namer = each;
	return namer ? namer : leader;
}

static double running_share(const struct breakdown *outer)
{
	return fmin(((const struct walltime_rows *)outer->rows)->shares[NODE_RUNNING], 1);
}

/* inner is what the other methods find in the running share, or NULL. */
static bool outer_leads(const struct breakdown *outer, const struct breakdown *inner,
			const struct totals *totals)
{
	const struct walltime_rows *rows = outer->rows;

	if (!outer->found)
		return false;
	/* With IPC and misses at hand, that the program runs is no answer. */
	if (rows->found <= NODE_USER)
		return (!inner || (rows->own_queue > SMALL_SHARE &&
				   inner->found->category == CATEGORY_SYSTEM)) &&
		       (rows->was_watched || !totals->is_ipc);
	if (!inner || is_busy(inner) || walltime_finds_trips(rows) ||
	    rows->found == NODE_STARTING || rows->found <= NODE_COMPILER ||
	    rows->found == NODE_MEMORY)
		return true;
	/* Switches and migrations show as sys time, and as gaps between threads. */
	if (inner->found->category == CATEGORY_SYSTEM &&
	    (!inner->found->event || inner->found->event != outer->found->event) &&
	    (rows->found <= NODE_SYSTEM_CALLS || rows->found == NODE_BLOCKED))
		return inner->found->event && inner->found->event->cost &&
		       inner->found->event->cost->charge == CHARGE_FAULTS;
	return rows->found == NODE_PAGE_FAULTS ||
	       outer->found->share > inner->found->share * running_share(outer);
}

static struct verdict outer_verdict(const struct breakdown *outer, const struct breakdown *inner)
{
	bool adds = inner && inner->found->category != CATEGORY_SYSTEM &&
		    running_share(outer) >= SMALL_SHARE;

	return (struct verdict){ .outcome = OUTCOME_BOUND,
				 .breakdown = outer,
				 .cause = outer->found,
				 .confidence = confidence_with(outer->doubts),
				 .doubts = outer->doubts,
				 .saving = outer->saving,
				 .second = adds ? inner : NULL };
}

/* Of the CPU time: the share over which the cause's events were counted. NaN if unknown. */
static double counted_share(const struct cause *cause, const struct totals *totals)
{
	const struct footer *times = &totals->times;

	if (totals->privilege == PRIVILEGE_ALL || cause->category == CATEGORY_SYSTEM)
		return 1;
	return (totals->privilege == PRIVILEGE_KERNEL ? times->system : times->user) /
	       (times->user + times->system);
}

static struct verdict inner_verdict(const struct breakdown *outer, const struct breakdown *leader,
				    const struct totals *totals)
{
	const struct cause *cause = leader->found;
	double counted = counted_share(cause, totals);

	/* Time off the CPU stays, and so does time that was not counted. */
	return (struct verdict){
		.outcome = OUTCOME_BOUND,
		.breakdown = leader,
		.cause = cause,
		.doubts = leader->doubts |
			  doubt_if(cause->event && cause->low < LEAST_SURE_SHARE &&
					   cause->high > WIDE_SHARE * cause->low &&
					   cause->high > SMALL_SHARE,
				   DOUBT_WIDE_SHARE) |
			  doubt_if(totals->machine_use == MACHINE_MOSTLY_IDLE, DOUBT_MOSTLY_IDLE),
		.saving = range_times(leader->saving,
				      isnan(counted) ? 1 : counted * running_share(outer)),
		.saves_of_counted = isnan(counted),
	};
}

struct verdict verdict_of(const struct breakdown *breakdowns, size_t count,
			  const struct totals *totals)
{
	const struct breakdown *outer = breakdowns++, *leader = choose(breakdowns, --count);

	if (outer->outcome == OUTCOME_NO_WORK || outer->outcome == OUTCOME_IDLE_MACHINE)
		return (struct verdict){ .outcome = outer->outcome,
					 .breakdown = outer,
					 .saving = NO_SAVING };
	if (outer_leads(outer, leader, totals))
		return outer_verdict(outer, leader);
	if (!leader && outer->outcome == OUTCOME_TOO_SHORT && !has_hardware_counts(totals))
		return no_verdict(outer, 1, totals);
	if (!leader)
		return no_verdict(breakdowns, count, totals);

	struct verdict verdict = inner_verdict(outer, leader, totals);

	for (const struct breakdown *each = breakdowns; each < breakdowns + count; each++) {
		if (!is_heard(leader, each))
			continue;
		verdict.doubts |=
			doubt_if(causes_agree(leader->found, each->found) == ANSWER_NO,
				 is_trained(each) && is_credible(each) ? DOUBT_METHODS_DISAGREE
								       : DOUBT_HINT_DISAGREES);
		if (!verdict.second || is_more_telling(leader, each, verdict.second))
			verdict.second = each;
	}
	if (verdict.second)
		verdict.agreement = causes_agree(leader->found, verdict.second->found);
	verdict.confidence = confidence_with(verdict.doubts);
	return verdict;
}

bool verdict_admits(const struct verdict *verdict, const struct explanation *explanation)
{
	const struct breakdown *counted = verdict->breakdown->standing == STANDING_OUTER
						  ? verdict->second
						  : verdict->breakdown;

	return !counted || !counted->found || counted->found->category == CATEGORY_SYSTEM ||
	       categories_agree(counted->found->category, explanation->category);
}

void verdict_narrow(struct verdict *verdict, double share)
{
	if (share < LEAST_USE && verdict->outcome != OUTCOME_NO_COUNTS &&
	    verdict->outcome != OUTCOME_IDLE)
		*verdict = (struct verdict){ .outcome = OUTCOME_HARDLY_USED,
					     .breakdown = verdict->breakdown,
					     .saving = NO_SAVING };
	else if (verdict->cause && verdict->cause->category != CATEGORY_SYSTEM && !isnan(share))
		verdict->saving = range_times(verdict->saving, share);
}
