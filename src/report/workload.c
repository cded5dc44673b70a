#include "report/workload.h"

#include "method/table.h"
#include "profile/quality.h"

const struct breakdown *workload_breakdown(const struct workload *workload,
					   const struct method *method)
{
	const struct breakdown *breakdown = workload->breakdowns.at;

	while (breakdown->method != method)
		breakdown++;
	return breakdown;
}

struct method_context workload_context(const struct workload *workload, const struct breakdown *own)
{
	return (struct method_context){ own,
					{ workload->breakdowns.at, workload->breakdowns.count },
					&workload->verdict,
					&workload->totals,
					workload->analysis->recording,
					&workload->analysis->options->methods };
}

/* A watched run, or one sampled by a software clock, needs no throughput unless one was asked
 * for. */
static bool wants_throughput(const struct workload *workload)
{
	const struct read_options *options = &workload->analysis->options->read;
	bool is_asked = options->time || options->work;

	EACH (row, workload->totals.events)
		is_asked |= !strcmp(row->event->canonical, "cycles");
	return is_asked || !(workload_walltime(workload)->was_watched ||
			     workload_walltime(workload)->was_sampled);
}

struct workload workload_of(const struct analysis *analysis, const struct selection *selection,
			    const struct workload *whole, struct arena *arena)
{
	struct workload workload = { .name = analysis->recording->name,
				     .analysis = analysis,
				     .place = { .share = NAN, .site = NO_SITE, .starts = NAN },
				     .totals = totals_of(selection, arena) };
	struct method_inputs inputs = { &analysis->options->methods,
					&workload.totals,
					&analysis->estimator,
					&analysis->formulas[selection->pmu],
					analysis->recording->calls,
					NULL,
					arena };

	if (!whole)
		quality_warn(selection, &workload.totals, &workload.warnings);
	workload.breakdowns.at = arena_alloc(arena, method_count, sizeof(*workload.breakdowns.at));
	for (size_t i = 0; i < method_count; i++) {
		struct breakdown *breakdown = &workload.breakdowns.at[workload.breakdowns.count++];

		inputs.whole = whole ? &whole->breakdowns.at[i] : NULL;
		*breakdown = methods[i]->run(selection, &inputs);
		breakdown->method = methods[i];
		if (!whole && methods[i]->warn)
			methods[i]->warn(selection, &inputs, breakdown, &workload.warnings);
	}
	workload.verdict = verdict_of(workload.breakdowns.at, method_count, &workload.totals);
	if (!whole && !tree_is_known(workload_tree(&workload)) && wants_throughput(&workload))
		quality_warn_of_no_samples(selection, &workload.totals, &workload.warnings);
	return workload;
}

void workload_free(struct workload *workload)
{
	EACH (part, workload->parts)
		workload_free(part);
	EACH (phase, workload->phases)
		workload_free(phase);
	EACH (breakdown, workload->breakdowns)
		free(breakdown->causes.at);
	if (workload->parts.intervals)
		sums_free(&workload->parts.intervals->whole);
	free(workload->parts.intervals);
	free(workload->parts.at);
	free(workload->phases.at);
	free(workload->totals.events.at);
	free(workload->timeline.at);
	warnings_free(&workload->warnings);
}
