#include "render/no_verdict.h"

#include "base/text.h"
#include "render/code_words.h"
#include "render/phrases.h"

#define NOTABLE_SHARE 0.05

static bool has_hardware_counts(const struct totals *totals)
{
	EACH (row, totals->events)
		if (!isnan(row->total) && event_is_of_hardware(row->event))
			return true;
	return false;
}

static void add_lack(char **text, const struct workload *workload)
{
	const struct totals *totals = &workload->totals;
	const struct base_names *wanted = &workload->analysis->profile.options.time_work;
	const char *time = wanted->time ? wanted->time : "cycles",
		   *work = wanted->work ? wanted->work : "instructions";
	bool wants_ipc = event_same(time, "cycles") && event_same(work, "instructions");

	if (tree_is_known(workload_tree(workload)))
		text_append(text, "the top-down shares that are known single out no bottleneck.");
	else if (!isnan(totals->throughput) &&
		 estimator_is_self_fit(&workload->analysis->estimator))
		text_append(text, "no event was counted beside %s and %s.", time, work);
	else if (!isnan(totals->throughput))
		text_append(text, "the model has none of these events.");
	else if (totals->pmu && !has_hardware_counts(totals))
		text_append(text, "nothing was counted on %s.", totals->pmu);
	else if (totals->events.count && event_has_only_samples(totals->events.at->event))
		text_append(text, "the samples have no periods, so no IPC.");
	else if (wants_ipc && !has_hardware_counts(totals))
		text_append(text, "no hardware counters, so no IPC.");
	else
		text_append(text, "%s and %s were not both counted, so no %s.", time, work,
			    wants_ipc ? "IPC" : "throughput");
}

static void add_unexplained(char **text, const struct workload *workload)
{
	const struct roofline_rows *rows = workload_roofline(workload);
	const struct ceiling *nearest = rows->nearest, *lowest = rows->ceilings.lowest;
	const char *name = workload->totals.throughput_name;

	text_append(text, "The cause is not among the counted events");
	if (workload->verdict.outcome == OUTCOME_TIE)
		text_append(text, ", or is several: %s and %s give nearly the same ceiling.",
			    nearest->event->name, rows->rival->event->name);
	else if (nearest)
		text_append(text, ": the nearest, %s, allows %s %s, and the run has %s.",
			    nearest->event->name, name,
			    phrase_throughput(workload, nearest->value).text,
			    phrase_throughput(workload, workload->totals.throughput).text);
	else
		text_append(text, ": none of them lowers %s much.", name);
	if (lowest && lowest->role == ROLE_SYMPTOM)
		text_append(text, " %s follows it closely, but is a symptom.", lowest->event->name);
}

static void add_sys_time(char **text, const struct footer *times)
{
	if (times->system > times->user)
		text_append(text,
			    " %.0f%% of the CPU time is in the kernel, perhaps in system calls.",
			    100 * times->system / (times->user + times->system));
}

static void add_nothing_large(char **text, const struct workload *workload)
{
	const struct costs_rows *rows = workload_costs(workload);
	const struct cost_table *cost_table = &rows->cost_table;

	if (isnan(cost_table->cycles) && !has_hardware_counts(&workload->totals)) {
		text_append(
			text,
			"no hardware counters, so no IPC, and faults and switches cost little.");
		add_sys_time(text, &workload->totals.times);
		return;
	}
	text_append(text, "at typical costs, no counted event takes a quarter of the %s.",
		    phrase_cost_basis(cost_table, NULL));
	if (rows->largest->share.usual >= NOTABLE_SHARE)
		text_append(text, " The largest is %s, at about %.0f%%.",
			    rows->largest->event->name, 100 * rows->largest->share.usual);
	if (!isnan(cost_table->ipc))
		text_append(text, " About %.0f%% is unexplained.",
			    100 * cost_table->unexplained.usual);
	add_sys_time(text, &workload->totals.times);
}

static void add_no_verdict(char **text, const struct workload *workload)
{
	const struct totals *totals = &workload->totals;

	switch (workload->verdict.outcome) {
	case OUTCOME_NO_COUNTS:
		text_append(text, "No verdict: ");
		add_lack(text, workload);
		break;
	case OUTCOME_TOO_FEW:
		text_append(text, workload->place.kind && totals->sampled
					  ? "No verdict: too few samples."
					  : "No verdict: there is no model, and too few intervals "
					    "to fit one to.");
		break;
	case OUTCOME_STEADY:
		text_append(text,
			    "No verdict: there is no model, and %s is too steady to fit one to.",
			    totals->throughput_name);
		break;
	case OUTCOME_UNCORRELATED:
		text_append(text,
			    "No verdict: there is no model, and no one event explains the variance "
			    "in %s.",
			    totals->throughput_name);
		break;
	case OUTCOME_MODEL_LACKS:
		text_append(text, "No verdict: the model's events do not explain it, and it lacks "
				  "some that were counted.");
		break;
	case OUTCOME_NOTHING_LARGE:
		text_append(text, "No verdict: ");
		add_nothing_large(text, workload);
		break;
	case OUTCOME_WAITING:
		text_append(text,
			    "No verdict: it was on a CPU for only %.*f%% of the elapsed time, and "
			    "these counts do not tell what it waited for.",
			    totals->cpu_seconds < 0.01 * totals->seconds,
			    100 * totals->cpu_seconds / totals->seconds);
		break;
	case OUTCOME_NO_WORK:
		text_append(text,
			    "No verdict: it is idle, waiting for requests or input %.0f%% of the "
			    "time. Record it under load.",
			    100 * workload_walltime(workload)->idle);
		break;
	case OUTCOME_IDLE_MACHINE:
		text_append(text,
			    "No verdict: the %s idle, with %s GHz of cycles in all. Record "
			    "it under load.",
			    workload->place.kind ? "CPU is" : "machine is",
			    number_brief(totals->machine_hertz / 1e9).text);
		break;
	case OUTCOME_HARDLY_USED:
		text_append(text,
			    "No verdict: the program hardly ran on %s, so its counts there tell "
			    "little.",
			    totals->pmu);
		break;
	case OUTCOME_UNHINDERED:
		text_append(text,
			    "No counted event holds it back: %s %s is about the most that the "
			    "model's workloads reach.",
			    totals->throughput_name,
			    phrase_throughput(workload, totals->throughput).text);
		break;
	case OUTCOME_MISCOUNTED:
		text_append(text, "No verdict: the top-down events are miscounted.");
		break;
	case OUTCOME_IDLE:
		text_append(text, "No verdict: the program did not run while it was counted.");
		break;
	default:
		add_unexplained(text, workload);
	}
}

static void add_hotspot(char **text, const struct hotspots *hotspots)
{
	if (hotspots->idle_share >= NOTABLE_SHARE)
		text_append(text, "The CPUs are idle for %.0f%% of %s. ",
			    100 * hotspots->idle_share, hotspots->name);
	if (!hotspots->count || !(hotspots->at->share > 0))
		return;

	char *place = words_of_hotspot(hotspots->at);

	text_append(text, "The hotspot is %s, with %.1f%% of %s. ", place,
		    100 * hotspots->at->share, hotspots->name);
	free(place);
}

static void add_largest_part(char **text, const struct workload *workload)
{
	const struct parts *parts = &workload->parts;

	if (parts->by >= BY_FUNCTION || !scope_is_ranked(parts->by))
		add_hotspot(text, &workload->hotspots);
	else if (parts->count && parts->at->place.share > 0)
		text_append(text, "The largest %s is %s, with %.1f%% of %s. ",
			    scope_name(parts->by), parts->at->name, 100 * parts->at->place.share,
			    parts->weighed_by->name);
}

void no_verdict_tell(char **text, const struct workload *workload)
{
	if (workload->verdict.outcome != OUTCOME_NO_WORK)
		add_largest_part(text, workload);
	add_no_verdict(text, workload);
}
