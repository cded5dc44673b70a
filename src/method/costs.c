#include "method/costs.h"

/* In less CPU time than this, a program hardly gets past its own start. */
#define SHORT_SECONDS 0.01
/* The largest of all three losses is named from this share on, unless the IPC is high. */
#define NOTABLE_COST 0.1
#define HIGH_IPC 2
/* Useful work is the finding from this share of the cycles on, or from MOST if no miss was
 * counted. */
#define MUCH_WORK 0.35
#define MOST 0.5
#define FEW_MISSES 0.05
/* Few programs fill more of the slots than this. */
#define UNHINDERED_WORK 0.6
#define MUCH_MORE 1.5
#define HARDLY_RUNNING 0.25

static const char rest_advice[] =
	"The core waits for memory, for other threads' cache lines, or for long chains of "
	"dependent instructions.";

/* The first level. The kernel's work is in no category of the pipeline. */
static const struct root {
	const char *node;
	enum category category;
} roots[] = {
	{ "Bad_Speculation", CATEGORY_SPECULATION },
	{ "Frontend_Bound", CATEGORY_FRONT_END },
	{ "Backend_Bound", CATEGORY_BACK_END },
	{ "Unexplained", CATEGORY_SYSTEM },
};

static struct range share_of(const struct cost_table *cost_table, const struct root *root)
{
	struct range sum = { 0, NAN, 0 };

	EACH (line, *cost_table)
		if (categories_agree(line->category, root->category))
			sum = (struct range){ sum.low + line->share.low,
					      fmax(sum.usual, 0) + line->share.usual,
					      fmin(sum.high + line->share.high, 1) };
	return sum;
}

/* What stall cycles add to the misses is named only if it is most of the category. */
static double claim_of(const struct cost_row *line, struct range category)
{
	return charges[line->charge].is_total && line->share.usual < category.usual / 2
		       ? 0
		       : line->share.usual;
}

static void find_largest(struct costs_rows *rows)
{
	const struct root *best = NULL;

	for (const struct root *root = roots; root < roots + ARRAY_SIZE(roots); root++) {
		struct range share = share_of(&rows->cost_table, root);

		if (!isnan(share.usual) && (!best || share.usual > rows->category.usual)) {
			best = root;
			rows->category = share;
		}
	}
	EACH (line, rows->cost_table)
		if (best && categories_agree(line->category, best->category) &&
		    (!rows->largest ||
		     claim_of(line, rows->category) > claim_of(rows->largest, rows->category)))
			rows->largest = line;
}

static void add_node(struct breakdown *breakdown, const char *node, enum category category,
		     struct range share)
{
	*APPEND(breakdown->causes) = (struct cause){ .node = node,
						     .name = node,
						     .category = category,
						     .share = share.usual,
						     .low = share.low,
						     .high = share.high };
}

static void add_line(struct breakdown *breakdown, const struct root *root,
		     const struct cost_row *line, struct arena *arena)
{
	struct cause *cause;

	add_node(breakdown, arena_printf(arena, "%s.%s", root->node, line->event->name),
		 line->category, line->share);
	cause = &LAST(breakdown->causes);
	cause->name = line->event->name;
	cause->title = line->event->meaning->topic->what;
	cause->advice = line->event->meaning->topic->advice;
	cause->event = line->event;
}

/* Code that starves the front end mispredicts too, so few branch misses speak for it. None at all
 * are a dead counter. Else NaN. */
static double front_end_by_misses(const struct cost_table *cost_table)
{
	double misses = 0;
	bool has_branches = false;

	EACH (line, *cost_table) {
		has_branches |= line->charge == CHARGE_BRANCHES && line->per_cycle > 0;
		if (line->category == CATEGORY_SPECULATION || line->category == CATEGORY_FRONT_END)
			misses += line->share.usual;
	}
	return has_branches && misses < FEW_MISSES ? misses : NAN;
}

/* What useful work, speculation and the kernel take. */
static struct range share_of_others(const struct cost_table *cost_table)
{
	struct range others = cost_table->work;

	EACH (line, *cost_table)
		if (line->category == CATEGORY_SPECULATION || line->category == CATEGORY_SYSTEM)
			others = (struct range){ others.low + line->share.low,
						 others.usual + line->share.usual,
						 others.high + line->share.high };
	return others;
}

/* The front end also delivers too little, in cycles that do not count as stalled. */
static double least_for_back_end(const struct cost_table *cost_table)
{
	return fmax(1 - share_of_others(cost_table).high - 2 * cost_table->front_end_stalls -
			    cost_table->work.usual,
		    0);
}

/*
 * The less is known of the front end, the further the rest must lead the work. And where the back
 * end's own count says otherwise, the core may just be narrower than we take it for.
 */
static bool is_rest_back_end(const struct cost_table *cost_table)
{
	double left = 1 - share_of_others(cost_table).usual -
		      (isnan(cost_table->front_end_stalls) ? front_end_by_misses(cost_table)
							   : cost_table->front_end_stalls),
	       lead = isnan(cost_table->front_end_stalls) ? 2 : MUCH_MORE;

	EACH (line, *cost_table)
		if (line->charge == CHARGE_BACK_END_STALLS)
			lead = 2 * MUCH_MORE;
	return left >= MOST && left > lead * cost_table->work.usual;
}

/* Both ends of the pipeline stall for reasons that no ordinary event counts. */
static struct range share_of_root(const struct costs_rows *rows, const struct root *root)
{
	struct range own = share_of(&rows->cost_table, root), rest = rows->cost_table.unexplained;

	if (rows->rest_is_back_end && root->category == CATEGORY_BACK_END)
		return (struct range){ fmin(least_for_back_end(&rows->cost_table),
					    fmax(own.usual, 0) + rest.usual),
				       fmax(own.usual, 0) + rest.usual,
				       fmin(own.high + rest.high, 1) };
	if (rows->rest_is_back_end && root->category == CATEGORY_SYSTEM)
		return (struct range){ own.low, fmax(own.usual, 0), own.high };
	if (root->category == CATEGORY_SYSTEM)
		return (struct range){ own.low + rest.low, fmax(own.usual, 0) + rest.usual,
				       fmin(own.high + rest.high, 1) };
	if (isnan(own.usual) || root->category != CATEGORY_SPECULATION)
		own.high = fmin(fmax(own.high, fmax(own.usual, 0) + rest.usual), 1);
	return own;
}

/* Returns where the finding is among the causes. */
static size_t list_causes(struct breakdown *breakdown, const struct costs_rows *rows,
			  struct arena *arena)
{
	size_t found = 0;

	RESERVE(breakdown->causes, 1 + ARRAY_SIZE(roots) + rows->cost_table.count);
	add_node(breakdown, "Retiring", CATEGORY_RETIRING, rows->cost_table.work);
	LAST(breakdown->causes).advice = RETIRING_ADVICE;
	for (const struct root *root = roots; root < roots + ARRAY_SIZE(roots); root++) {
		bool is_rest = rows->finding == FINDING_REST && root->category == CATEGORY_BACK_END;

		found = is_rest ? breakdown->causes.count : found;
		add_node(breakdown, root->node, root->category, share_of_root(rows, root));
		LAST(breakdown->causes).advice = is_rest ? rest_advice : NULL;
		EACH (line, rows->cost_table) {
			if (!categories_agree(line->category, root->category))
				continue;
			if (line == rows->largest && rows->finding == FINDING_LINE)
				found = breakdown->causes.count;
			add_line(breakdown, root, line, arena);
		}
	}
	return found;
}

static bool has_close_rival(const struct costs_rows *rows, enum category category, double share)
{
	for (const struct root *root = roots; root < roots + ARRAY_SIZE(roots); root++)
		if (!categories_agree(category, root->category) &&
		    CLEAR_LEAD * share_of(&rows->cost_table, root).usual > share)
			return true;
	return category != CATEGORY_RETIRING && CLEAR_LEAD * rows->cost_table.work.usual > share;
}

/* CPUs in use, up to 1; NaN if unknown. A part has only its own CPU time to explain. */
static double running_share(const struct selection *selection, const struct totals *totals)
{
	return selection->whole || totals->sampled ? NAN : totals->cpu_seconds / totals->seconds;
}

static doubt_set doubts_of(const struct selection *selection, const struct totals *totals,
			   const struct costs_rows *rows, const struct cause *cause)
{
	const struct event *event = cause->event;
	double share = event ? rows->category.usual : cause->share;
	bool owns_rest =
		rows->rest_is_back_end && categories_agree(cause->category, CATEGORY_BACK_END);

	return doubt_if(true, DOUBT_ESTIMATE) |
	       doubt_if(rows->finding == FINDING_REST && isnan(rows->cost_table.front_end_stalls),
			DOUBT_FRONT_END_UNCOUNTED) |
	       doubt_if(!owns_rest && rows->cost_table.unexplained.usual > MUCH_MORE * share,
			DOUBT_MUCH_UNEXPLAINED) |
	       doubt_if(event && event->cost->note == COST_AMBIGUOUS, DOUBT_AMBIGUOUS_EVENT) |
	       doubt_if(!selection->whole && totals->cpu_seconds < SHORT_SECONDS, DOUBT_START_UP) |
	       doubt_if(share < LARGE_COST, DOUBT_SMALL_SHARE) |
	       doubt_if(has_close_rival(rows, cause->category, share), DOUBT_CLOSE_RIVAL) |
	       doubt_if(
		       totals->sampled && event &&
			       sums_event(selection->sums, selection_event_number(selection, event))
					       ->perf_samples < FEW_PERF_SAMPLES,
		       DOUBT_FEW_SAMPLES);
}

static double least_named(const struct cost_table *cost_table)
{
	bool has_branches = false, has_front_end = false, has_back_end = false;

	EACH (line, *cost_table) {
		has_branches |= line->charge == CHARGE_BRANCHES;
		has_front_end |=
			line->charge == CHARGE_FETCHES || line->charge == CHARGE_FRONT_END_STALLS;
		has_back_end |= categories_agree(line->category, CATEGORY_BACK_END);
	}
	return has_branches && has_front_end && has_back_end && cost_table->ipc < HIGH_IPC
		       ? NOTABLE_COST
		       : LARGE_COST;
}

static enum finding finding_of(const struct costs_rows *rows)
{
	const struct cost_table *cost_table = &rows->cost_table;
	bool has_misses = false;

	EACH (line, *cost_table)
		has_misses |= line->category != CATEGORY_SYSTEM;
	if (rows->rest_is_back_end &&
	    !(categories_agree(rows->largest->category, CATEGORY_BACK_END) &&
	      rows->category.usual >= LARGE_COST))
		return FINDING_REST;
	/* With no count of the front end's stalls, a large rest may hide a larger category. */
	if (isnan(cost_table->front_end_stalls) &&
	    cost_table->unexplained.usual > MUCH_MORE * cost_table->work.usual)
		return FINDING_LINE;
	return cost_table->work.usual >= (has_misses ? MUCH_WORK : MOST) &&
			       cost_table->work.usual > rows->category.usual
		       ? FINDING_WORK
		       : FINDING_LINE;
}

static enum outcome decide(const struct selection *selection, const struct totals *totals,
			   const struct costs_rows *rows)
{
	uint32_t time =
		time_work_time_event(&selection->profile->pairing.time_work, selection->pmu);

	if (time != NO_EVENT && selection_is_thin(selection, time))
		return OUTCOME_TOO_FEW;
	if (running_share(selection, totals) < HARDLY_RUNNING)
		return OUTCOME_WAITING;
	return rows->finding != FINDING_LINE ||
			       rows->category.usual >= least_named(&rows->cost_table)
		       ? OUTCOME_BOUND
		       : OUTCOME_NOTHING_LARGE;
}

/* What is left runs no faster than ordinary code that nothing holds back. */
static struct range saving_of(const struct costs_rows *rows)
{
	struct range share = rows->largest->share;

	if (rows->largest->category != CATEGORY_SYSTEM && rows->cost_table.work.usual > 0)
		share.usual =
			fmax(fmin(share.usual, 1 - rows->cost_table.work.usual / UNHINDERED_WORK),
			     share.low);
	return share;
}

struct breakdown costs_run(const struct selection *selection, const struct method_inputs *inputs)
{
	struct costs_rows *rows = arena_alloc(inputs->arena, 1, sizeof(*rows));
	struct breakdown breakdown = { .of = OF_CYCLES,
				       .standing = STANDING_HINT,
				       .saving = NO_SAVING,
				       .title = "The estimate from typical costs",
				       .rows = rows };

	*rows = (struct costs_rows){ .cost_table = cost_table_of(selection, inputs->totals,
								 inputs->arena) };
	rows->rest_is_back_end = is_rest_back_end(&rows->cost_table);
	find_largest(rows);
	rows->finding = finding_of(rows);
	if (!rows->largest && rows->finding == FINDING_LINE)
		return breakdown;

	size_t found = list_causes(&breakdown, rows, inputs->arena);

	breakdown.outcome = decide(selection, inputs->totals, rows);
	if (breakdown.outcome == OUTCOME_BOUND) {
		breakdown.found = &breakdown.causes.at[found];
		breakdown.doubts = doubts_of(selection, inputs->totals, rows, breakdown.found);
		breakdown.is_minor = breakdown.found->event && rows->category.usual < LARGE_COST;
		if (rows->finding == FINDING_LINE)
			breakdown.saving = saving_of(rows);
	}
	return breakdown;
}
