#include "render/no_verdict.h"

#include "base/number_format.h"
#include "base/text.h"
#include "method/walltime_words.h"
#include "render/code_sections.h"
#include "render/code_words.h"

/* Idle CPUs, and time without samples, are mentioned from this share on. */
#define NOTABLE_SHARE 0.05

bool workload_is_partly_sampled(const struct workload *workload)
{
	const struct sampled_time *time = &workload->analysis->recording->sampled_time;

	return !workload->place.kind && !workload_walltime(workload)->was_watched &&
	       !(time->running > 0) && time->unseen > NOTABLE_SHARE;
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
	else if (workload_is_partly_sampled(workload))
		text_append(text,
			    "the samples are of user mode only, and for %.0f%% of the elapsed time "
			    "it was in the kernel or not running.",
			    100 * workload->analysis->recording->sampled_time.unseen);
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

static void add_no_verdict(char **text, const struct workload *workload)
{
	const struct totals *totals = &workload->totals;
	struct method_context context = workload_context(workload, workload->verdict.breakdown);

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
	case OUTCOME_TOO_SHORT:
		text_append(text, "No verdict: %s s is too short to tell.%s",
			    number_brief(workload_walltime(workload)->seconds).text,
			    workload->place.kind ? "" : " Record a longer run.");
		break;
	case OUTCOME_IDLE:
		text_append(text, "No verdict: the program did not run while it was counted.");
		break;
	default:
		if (context.own->method->tell_outcome)
			context.own->method->tell_outcome(text, &context);
		else
			text_append(text, "No verdict: no method finds a cause.");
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
		    100 * hotspots->at->share,
		    hotspots->of->wall ? code_weight_words(hotspots->of) : hotspots->name);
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
			    code_weight_words(parts->weighed_by));
}

void no_verdict_tell(char **text, const struct workload *workload)
{
	const struct walltime_rows *states = workload_walltime(workload);

	if (workload->verdict.outcome != OUTCOME_NO_WORK)
		add_largest_part(text, workload);
	if (walltime_is_mostly_unobserved(states))
		text_append(text, "No verdict: %.0f%% of the elapsed time was not observed.",
			    100 * states->shares[NODE_UNOBSERVED]);
	else
		add_no_verdict(text, workload);
}
