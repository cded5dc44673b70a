#include "profile/quality.h"

void warn_of_list(struct warnings *warnings, const char *code, struct text_list *list,
		  const char *before, const char *after)
{
	if (list->count)
		warnings_add(warnings, code, "%s%s%s", before, text_list_end(list), after);
	free(list->text);
}

/* perf scales each kind of core up to the whole run, so a share counts beside the kind's
 * largest. */
static double full_share(const struct totals *totals)
{
	double most = 0;

	EACH (row, totals->events)
		if (row->event->pmu)
			most = fmax(most, row->running);
	return totals->pmu ? most : 1;
}

static void check_counters(const struct totals *totals, struct warnings *warnings)
{
	struct text_list dead = { 0 }, thin = { 0 }, absent = { 0 }, traces = { 0 };
	double full = full_share(totals);

	EACH (row, totals->events) {
		if (text_matches_any("intel_pt* intel_bts* cs_etm* arm_spe*", row->event->name)) {
			text_list_add(&traces, row->event->name);
			continue;
		}
		/* It is normal for a run to have no migrations or major faults. */
		if (row->total == 0 && event_is_of_hardware(row->event))
			text_list_add(&dead, row->event->name);
		if (row->running < HEAVY_MULTIPLEXING * full)
			text_list_add(&thin, row->event->name);
		if (isnan(row->total) && totals->work)
			text_list_add(&absent, row->event->name);
	}
	warn_of_list(warnings, "trace-not-decoded", &traces,
		     "a hardware trace is not decoded here: ",
		     ". perf script does that, and its output can be piped in");
	warn_of_list(warnings, "zero-counter", &dead,
		     "always zero, so perhaps not counted at all on this CPU: ", "");
	warn_of_list(warnings, "multiplexing", &thin,
		     "multiplexed, counted for under a quarter of the time, and scaled up: ",
		     ". Count fewer events, or put each in a group with cycles and instructions");
	warn_of_list(warnings, "not-counted", &absent, "never counted or not supported: ", "");
}

static void check_windows(const struct totals *totals, struct warnings *warnings)
{
	struct text_list thin = { 0 };

	/* Where every hit is a sample, as with tracepoints, a small count is still exact. */
	EACH (row, totals->events)
		if (row->samples && row->samples < FEW_PERF_SAMPLES * totals->intervals &&
		    row->total > (double)row->samples && !strchr(row->event->canonical, ':'))
			text_list_add(&thin, row->event->name);
	warn_of_list(warnings, "few-samples", &thin,
		     "too few samples in a window for its ratios to mean much: ",
		     ". Use a longer --window, or record with a higher -F");
}

void quality_warn(const struct selection *selection, const struct totals *totals,
		  struct warnings *warnings)
{
	const struct recording *recording = selection_recording(selection);

	warnings_copy(warnings, &recording->warnings);
	outliers_warn(selection_pmu(selection)->dropped, warnings);
	check_counters(totals, warnings);
	if (totals->work && totals->counting == COUNTED_BY_SAMPLING && !recording->has_group_reads)
		check_windows(totals, warnings);
}

void quality_warn_of_no_samples(const struct selection *selection, const struct totals *totals,
				struct warnings *warnings)
{
	const struct time_work *time_work = &selection->profile->pairing.time_work;
	const struct pmu *main = time_work_main_pmu(time_work);
	const struct event *events = time_work->recording->events.at;

	EACH (event, selection->sums->events)
		if (event->samples)
			return;
	if (totals->idle)
		return;

	char *why = totals->pmu && !totals->work && main
			    ? xasprintf("%s and %s were not counted on %s; the workload may never "
					"have run there",
					events[main->time].canonical, events[main->work].canonical,
					totals->pmu)
			    : time_work_explain(time_work);

	warnings_add(warnings, totals->work ? "no-metrics" : "no-time-or-work", "%s", why);
	free(why);
}
