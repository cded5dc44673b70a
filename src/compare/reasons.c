#include "compare/reasons.h"

/* One side's bills, for a mean run, in cycles or else in seconds. NaN for what it lacks. */
struct account {
	double all, instructions;
	double base; /* what no event accounts for, which grows with the instructions */
	double lines[CHARGE_COUNT];
	const struct event *events[CHARGE_COUNT];
};

static bool has_cycles(const struct report *report)
{
	return workload_costs(report->workloads.at)->bill.cycles > 0;
}

/* Of the PMU that ran most. */
static struct account account_of(const struct report *report, bool in_cycles)
{
	struct account account = { 0 };
	double runs = 0;

	EACH (workload, report->workloads) {
		const struct bill *bill = &workload_costs(workload)->bill;
		double all = in_cycles ? bill->cycles : bill->cpu_seconds;

		if (!pmu_same(workload->totals.pmu, report->workloads.at->totals.pmu) || !(all > 0))
			continue;
		runs += workload->totals.runs;
		account.all += all;
		account.instructions += bill->instructions;
		account.base += all * (bill->work.usual + bill->unexplained.usual);
		EACH (line, *bill) {
			account.lines[line->charge] += all * line->at_cost;
			account.events[line->charge] = line->event;
		}
	}
	account.all /= runs;
	account.instructions /= runs;
	account.base /= runs;
	for (int charge = 0; charge < CHARGE_COUNT; charge++)
		account.lines[charge] /= runs;
	return account;
}

static int compare_changes(const void *a, const void *b, void *whole)
{
	double sign = *(const double *)whole < 0 ? -1 : 1;

	return COMPARE(sign * ((const struct reason *)b)->change,
		       sign * ((const struct reason *)a)->change);
}

/* The mean seconds of a run in each node, of the first workload of each analysis; NaN if one lacks
 * it. */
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
			seconds[node] += rows->shares[node] * rows->seconds;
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
			double seconds = rows->shares[node] * rows->seconds / workload->totals.runs;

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
						 changes[node] };
	return reasons;
}

static struct reasons reasons_of_costs(const struct report *before, const struct report *after,
				       const struct changes *changes)
{
	bool in_cycles = has_cycles(before) && has_cycles(after);
	struct account old = account_of(before, in_cycles), new = account_of(after, in_cycles);
	struct reasons reasons = { .change = new.all / old.all - 1 };

	if (!isfinite(reasons.change))
		return reasons;
	if (isfinite(old.base + new.instructions) &&
	    !is_within_noise(changes_first(changes, QUANTITY_WORK)))
		*APPEND(reasons) = (struct reason){ "instructions", NULL, CATEGORY_RETIRING,
						    (new.instructions / old.instructions - 1) *
							    old.base / old.all };
	for (int charge = 0; charge < CHARGE_COUNT; charge++)
		if (old.events[charge] && new.events[charge] &&
		    !is_within_noise(changes_of_event(changes, new.events[charge]->key)))
			*APPEND(reasons) = (struct reason){
				new.events[charge]->name, NULL, charges[charge].category,
				(new.lines[charge] - old.lines[charge]) / old.all
			};
	return reasons;
}

struct reasons reasons_of(const struct report *before, const struct report *after,
			  const struct changes *changes)
{
	struct reasons reasons = reasons_of_states(before, after);

	if (!reasons.count)
		reasons = reasons_of_costs(before, after, changes);
	if (reasons.count)
		qsort_r(reasons.at, reasons.count, sizeof(*reasons.at), compare_changes,
			&reasons.change);
	return reasons;
}
