#include "render/phrases.h"

#include <stdio.h>

#include "base/text.h"
#include "method/roofline_words.h"

struct number_text phrase_throughput(const struct workload *workload, double throughput)
{
	return throughput_text(&workload->totals, throughput);
}

char *phrase_title(const struct workload *workload)
{
	const char *pmu = workload->totals.pmu;

	return xasprintf("%s%s%s", workload->name, pmu ? ", " : "", pmu ? pmu : "");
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
		text_append(&text, "%s s %s time%s, ", number_brief(totals->cpu_seconds).text,
			    workload->analysis->recording->sampled_time.omits_kernel ? "user"
										     : "CPU",
			    usage);
	if (totals->sampled && !totals->timed)
		text_append(&text, "no time stamps");
	else if (text && (wall->was_watched || totals->sampled) && isnan(totals->throughput))
		text[strlen(text) - strlen(", ")] = '\0';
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

char *phrase_phase_cause(const struct workload *whole, const struct workload *phase)
{
	const struct cause *cause = phase->verdict.cause;

	if (!cause || !whole->verdict.cause)
		return NULL;
	EACH (ceiling, *workload_ceilings(whole))
		if (ceiling->event == cause->event && ceiling->duplicate_of)
			return xstrdup(ceiling->duplicate_of->event->name);
	return cause_label(cause);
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
