#include "compare/reasons.h"

/* Of the change. */
#define MOST 0.5
/* Of an event's count, and in points of a top-down share. */
#define NOTABLE_CHANGE 0.2
#define NOTABLE_POINTS 5

/* One side's cost tables for a mean run, in cycles or else in seconds. What it lacks is NaN. */
struct account {
	double all, instructions;
	double base; /* what no event accounts for, which grows with the instructions */
	double lines[CHARGE_COUNT], counts[CHARGE_COUNT];
	const struct event *events[CHARGE_COUNT];
};

static bool has_cycles(const struct report *report)
{
	return workload_costs(report->workloads.at)->cost_table.cycles > 0;
}

/* Of the PMU that ran most. */
static struct account account_of(const struct report *report, bool in_cycles)
{
	struct account account = { 0 };
	double runs = 0;

	EACH (workload, report->workloads) {
		const struct cost_table *cost_table = &workload_costs(workload)->cost_table;
		double all = in_cycles ? cost_table->cycles : cost_table->cpu_seconds;

		if (!pmu_same(workload->totals.pmu, report->workloads.at->totals.pmu) || !(all > 0))
			continue;
		runs += workload->totals.runs;
		account.all += all;
		account.instructions += cost_table->instructions;
		account.base += all * (cost_table->work.usual + cost_table->unexplained.usual);
		EACH (line, *cost_table) {
			account.base += all * fmax(line->share.usual - line->at_cost, 0);
			account.lines[line->charge] += all * line->at_cost;
			account.counts[line->charge] += all * line->per_cycle;
			account.events[line->charge] = line->event;
		}
	}
	account.all /= runs;
	account.instructions /= runs;
	account.base /= runs;
	for (int charge = 0; charge < CHARGE_COUNT; charge++) {
		account.lines[charge] /= runs;
		account.counts[charge] /= runs;
	}
	return account;
}

static int compare_changes(const void *a, const void *b, void *whole)
{
	double sign = *(const double *)whole < 0 ? -1 : 1;

	return COMPARE(sign * ((const struct reason *)b)->change,
		       sign * ((const struct reason *)a)->change);
}

/* NaN if unknown. A watched run lists the last two nodes only if it spent time in them. */
static double seconds_in(const struct walltime_rows *rows, int node)
{
	bool is_absent = rows->was_watched && isnan(rows->shares[node]) &&
			 (node == NODE_STOPPED || node == NODE_UNOBSERVED);

	return is_absent ? 0 : rows->shares[node] * rows->seconds;
}

/* The mean seconds of a run in each node, over the first workload of each analysis. */
static void sum_states(const struct report *report, double *seconds, double *all)
{
	double runs = 0;

	EACH (workload, report->workloads) {
		const struct walltime_rows *rows = workload_walltime(workload);

		if (workload > report->workloads.at && workload->analysis == workload[-1].analysis)
			continue;
		runs += workload->totals.runs;
		*all += rows->seconds;
		for (int node = 0; node < WALL_NODE_COUNT; node++)
			seconds[node] += seconds_in(rows, node);
	}
	*all /= runs;
	for (int node = 0; node < WALL_NODE_COUNT; node++)
		seconds[node] /= runs;
}

static bool state_is_within_noise(const struct report *const sides[2], int node)
{
	struct change change = { 0 };

	for (enum side side = BEFORE; side <= AFTER; side++) {
		EACH (workload, sides[side]->workloads) {
			const struct walltime_rows *rows = workload_walltime(workload);
			double seconds = seconds_in(rows, node) / workload->totals.runs;

			if (workload > sides[side]->workloads.at &&
			    workload->analysis->recording == workload[-1].analysis->recording)
				continue;
			pool_add(&change.sides[side],
				 (struct observation){ .value = seconds, .error = NAN, .runs = 1 });
			if (sides[side]->ran_in_turn)
				change_add_to_pair(&change, side, seconds);
		}
	}
	change_judge(&change);
	free(change.unpaired.at);
	return change.significance == WITHIN_NOISE;
}

static bool is_within_noise(const struct change *change)
{
	return change && change->significance == WITHIN_NOISE;
}

static bool is_deepest(const double *changes, int node)
{
	return isfinite(changes[node]) && (node + 1 == WALL_NODE_COUNT ||
					   wall_nodes[node + 1].level <= wall_nodes[node].level ||
					   !isfinite(changes[node + 1]));
}

/* None if the change is mostly in user code, and there are events to tell more of that. */
static struct reasons reasons_of_states(const struct report *before, const struct report *after)
{
	double old[WALL_NODE_COUNT] = { 0 }, changes[WALL_NODE_COUNT] = { 0 }, old_all = 0,
	       new_all = 0;

	sum_states(before, old, &old_all);
	sum_states(after, changes, &new_all);

	struct reasons reasons = { .change = new_all / old_all - 1, .are_states = true };

	for (int node = 0; node < WALL_NODE_COUNT; node++)
		changes[node] = (changes[node] - old[node]) / old_all;

	double in_code =
		changes[isfinite(changes[NODE_USER]) ? NODE_USER : NODE_RUNNING] / reasons.change;

	if (!isfinite(in_code) || (in_code > 0.5 && has_cycles(before) && has_cycles(after)))
		return reasons;
	for (int node = 0; node < WALL_NODE_COUNT; node++)
		if (is_deepest(changes, node) &&
		    !state_is_within_noise((const struct report *[]){ before, after }, node))
			*APPEND(reasons) =
				(struct reason){ wall_nodes[node].path, wall_nodes[node].state,
						 node <= NODE_USER ? CATEGORY_UNKNOWN
								   : CATEGORY_SYSTEM,
						 changes[node], 0 };
	return reasons;
}

/* Where typical costs leave most of the change unexplained, one event may have cost more than is
 * typical. */
static void raise_to_implied(struct reasons *reasons, const int *charges_of,
			     const struct account *old, const struct account *new)
{
	struct reason *best = NULL;
	double rest = reasons->change, best_each = 0;

	EACH (reason, *reasons)
		rest -= reason->change;
	EACH (reason, *reasons) {
		int charge = charges_of[reason - reasons->at];

		if (charge < 0 || charges[charge].category == CATEGORY_SYSTEM)
			continue;

		const struct event_cost *cost = new->events[charge]->cost;
		double more = new->counts[charge] - old->counts[charge],
		       each = (reason->change + rest) * old->all / more;

		if (fabs(more) > NOTABLE_CHANGE * fmin(old->counts[charge], new->counts[charge]) &&
		    each > cost->each.usual &&
		    each <= (charge == CHARGE_L1D ? L1_MOST_CYCLES : cost->each.high) &&
		    (!best || fabs(reason->change) > fabs(best->change))) {
			best = reason;
			best_each = each;
		}
	}
	if (!best || rest / reasons->change <= MOST)
		return;
	best->change += rest;
	best->cycles_each = best_each;
}

static struct reasons reasons_of_costs(const struct report *before, const struct report *after,
				       const struct changes *changes)
{
	bool in_cycles = has_cycles(before) && has_cycles(after);
	struct account old = account_of(before, in_cycles), new = account_of(after, in_cycles);
	struct reasons reasons = { .change = new.all / old.all - 1 };
	bool has_work = isfinite(old.base + new.instructions) &&
			!is_within_noise(changes_first(changes, QUANTITY_WORK));
	double more_work = has_work ? new.instructions / old.instructions - 1 : 0;
	int charges_of[1 + CHARGE_COUNT] = { -1 };

	if (!isfinite(reasons.change))
		return reasons;
	if (has_work)
		*APPEND(reasons) = (struct reason){ "instructions", NULL, CATEGORY_RETIRING,
						    more_work * old.base / old.all, 0 };
	for (int charge = 0; charge < CHARGE_COUNT; charge++) {
		if (!old.events[charge] || !new.events[charge] ||
		    is_within_noise(changes_of_event(changes, new.events[charge]->key)))
			continue;

		/* Stalls that go in step with the instructions are a part of what those cost. */
		double in_step = charges[charge].is_total ? more_work * old.lines[charge] : 0;

		if (has_work)
			reasons.at->change += in_step / old.all;
		charges_of[reasons.count] = charge;
		*APPEND(reasons) = (struct reason){
			new.events[charge]->name, NULL, charges[charge].category,
			(new.lines[charge] - old.lines[charge] - in_step) / old.all, 0
		};
	}
	raise_to_implied(&reasons, charges_of, &old, &new);
	return reasons;
}

static double points_moved(const struct change *change)
{
	return change->value[AFTER] - change->value[BEFORE];
}

/* The stall that moved most the way the time did, or the part of it that makes most of that
 * move. */
static const struct change *share_that_moved(const struct changes *changes, double direction)
{
	const struct change *best = NULL;

	EACH (change, *changes) {
		double points = points_moved(change);

		if (change->quantity != QUANTITY_TOPDOWN || !change->unit ||
		    is_within_noise(change) || !(fabs(points) >= NOTABLE_POINTS) ||
		    points * direction < 0 ||
		    !strncasecmp(change->name, "Retiring", strlen("Retiring")))
			continue;

		bool is_part = best && pmu_same(change->pmu, best->pmu) &&
			       !strncmp(change->name, best->name, strlen(best->name));

		if (!best || (is_part ? points / points_moved(best) > MOST
				      : !strchr(change->name, '.') &&
						fabs(points) > fabs(points_moved(best))))
			best = change;
	}
	return best;
}

struct reasons reasons_of(const struct report *before, const struct report *after,
			  const struct changes *changes)
{
	struct reasons reasons = reasons_of_states(before, after);
	double elapsed = reasons.change;

	if (!reasons.count)
		reasons = reasons_of_costs(before, after, changes);
	if (!reasons.are_states)
		reasons.moved = share_that_moved(changes, isfinite(reasons.change) ? reasons.change
										   : elapsed);
	if (reasons.count)
		qsort_r(reasons.at, reasons.count, sizeof(*reasons.at), compare_changes,
			&reasons.change);
	return reasons;
}
