#include "report/reading.h"

void stretch_add_latest(struct stretch *stretch, const struct profile *profile)
{
	const struct sums *times = NULL;

	EACH (pmu, profile->pmus) {
		sums_merge(&stretch->pmus[pmu - profile->pmus.at], &pmu->latest);
		times = pmu->latest.all.count ? &pmu->latest : times;
	}
	if (!times)
		return;
	stretch->start = stretch->has_begun ? stretch->start : times->start;
	stretch->end = times->end;
	stretch->seconds += times->seconds;
	stretch->has_begun = true;
}

void stretch_free(struct stretch *stretch)
{
	for (size_t pmu = 0; pmu < MAX_PMUS; pmu++)
		sums_free(&stretch->pmus[pmu]);
	*stretch = (struct stretch){ 0 };
}

static bool is_charged_as(const struct event *event, enum charge charge)
{
	return event && event->cost && event->cost->charge == charge;
}

static double per_second(const struct totals *totals, enum charge charge)
{
	double count = NAN;

	EACH (row, totals->events)
		if (is_charged_as(row->event, charge))
			count = fmax(count, totals->idle && row->not_counted ? 0 : row->total);
	return totals->seconds > 0 ? count / totals->seconds : NAN;
}

static double cache_mpki(const struct workload *workload)
{
	EACH (line, workload_costs(workload)->cost_table)
		if (line->charge == CHARGE_LLC)
			return 1000 * line->per_instruction;
	return NAN;
}

static void set_rates(double *rates, const struct workload *workload)
{
	const struct walltime_rows *rows = workload_walltime(workload);
	const struct totals *totals = &workload->totals;

	rates[RATE_CPUS] = rows->cpus_used;
	rates[RATE_RUNNING] = rows->shares[NODE_RUNNING];
	rates[RATE_WAITING] = rows->shares[NODE_WAITING_FOR_CPU];
	rates[RATE_BLOCKED] = rows->shares[NODE_BLOCKED];
	rates[RATE_STOPPED] = rows->shares[NODE_STOPPED];
	rates[RATE_UNOBSERVED] = rows->shares[NODE_UNOBSERVED];
	rates[RATE_IPC] = totals->is_ipc ? totals->throughput : NAN;
	rates[RATE_MPKI] = cache_mpki(workload);
	rates[RATE_FAULTS] = per_second(totals, CHARGE_FAULTS);
	rates[RATE_SWITCHES] = per_second(totals, CHARGE_SWITCHES);
}

static const char *state_of(const struct verdict *verdict)
{
	if (verdict->outcome == OUTCOME_NO_WORK)
		return "waiting for work";
	if (!verdict->cause)
		return verdict->outcome == OUTCOME_IDLE ? "idle" : NULL;
	if (verdict->breakdown->standing == STANDING_OUTER)
		return verdict->cause->title;
	/* Which method finds them is no change of cause. */
	return is_charged_as(verdict->cause->event, CHARGE_FAULTS)
		       ? wall_nodes[NODE_PAGE_FAULTS].state
		       : NULL;
}

static struct brief_cause brief_cause_of(const struct verdict *verdict)
{
	const struct cause *cause = verdict->cause;
	struct brief_cause brief = { .state = state_of(verdict) };

	if (brief.state || !cause)
		return brief;
	if (cause->event && (!cause->category || cause->category == CATEGORY_SYSTEM)) {
		const char *what = cause->event->meaning->topic->what;

		brief.events = what ? what : cause->event->name;
	}
	brief.category = cause->category;
	brief.is_doubtful = verdict->confidence == CONFIDENCE_LOW;
	return brief;
}

static int read_pmu(const struct pmu_sums *pmu, struct analysis *analysis, struct reading *reading,
		    struct error *error)
{
	struct selection selection = { .profile = &analysis->profile,
				       .pmu = pmu->pmu,
				       .sums = &pmu->sums };
	struct arena arena = { 0 };

	if (formulas_update(&analysis->formulas[pmu->pmu], &analysis->options->formulas, &selection,
			    error))
		return -1;

	struct workload workload = workload_of(analysis, &selection, NULL, &arena);

	set_rates(reading->rates, &workload);
	reading->cause = brief_cause_of(&workload.verdict);
	workload_free(&workload);
	arena_free(&arena);
	return 0;
}

int stretch_read(struct stretch *stretch, struct analysis *analysis, struct reading *reading,
		 struct error *error)
{
	struct pmu_sums pmus[MAX_PMUS];
	size_t count = profile_rank_pmus(&analysis->profile, stretch->pmus, pmus);

	*reading = (struct reading){ .start = stretch->start,
				     .end = stretch->end,
				     .seconds = stretch->seconds };
	for (int rate = 0; rate < RATE_COUNT; rate++)
		reading->rates[rate] = NAN;

	int status = count ? read_pmu(&pmus[0], analysis, reading, error) : 0;

	for (size_t i = 0; i < count; i++)
		sums_free(&pmus[i].sums);
	stretch_free(stretch);
	return status;
}

static bool same_text(const char *a, const char *b)
{
	return a && b ? !strcmp(a, b) : a == b;
}

bool brief_cause_same(const struct brief_cause *a, const struct brief_cause *b)
{
	return same_text(a->state, b->state) && same_text(a->events, b->events) &&
	       a->category == b->category;
}
