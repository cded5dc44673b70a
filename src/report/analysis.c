#include "report/analysis.h"

#include "method/topdown.h"
#include "profile/vendor.h"
#include "trace/calls.h"

struct analysis *analysis_new(struct recording *recording, const struct analysis_options *options)
{
	struct analysis *analysis = xcalloc(1, sizeof(*analysis));

	analysis->options = options;
	analysis->recording = recording;
	return analysis;
}

const char *analysis_label(const struct analysis *analysis, struct arena *arena)
{
	if (!strcmp(analysis->shown_command, analysis->command))
		return arena_printf(arena, "'%s'", analysis->command);
	return arena_printf(arena, "'%s' (command %u)", analysis->shown_command,
			    names_find(&analysis->recording->commands, span_of(analysis->command)) +
				    1);
}

void analysis_shed(struct analysis *analysis)
{
	/* Intervals are worked out as they are printed. */
	if (analysis->profile.options.keep_intervals)
		return;
	profile_shed(&analysis->profile);
	estimator_shed(&analysis->estimator);
}

void analysis_free(struct analysis *analysis)
{
	profile_free(&analysis->profile);
	estimator_free(&analysis->estimator);
	for (size_t pmu = 0; pmu < MAX_PMUS; pmu++)
		formulas_free(&analysis->formulas[pmu]);
	free(analysis);
}

static int start(struct analysis *analysis, const struct batch *first, struct error *error)
{
	const struct analysis_options *options = analysis->options;
	struct model_request request = { options->model,	options->model_name,
					 options->formulas.cpu, options->read.time,
					 options->read.work,	options->read.jobs };
	struct profile_options wanted = { .keep_intervals = options->read.by == BY_INTERVAL,
					  .keep_runs = options->keep_runs,
					  .keep_latest = options->live };

	if (analysis->started)
		return 0;
	if (estimator_start(&analysis->estimator, &request, analysis->recording, first,
			    &wanted.time_work, error))
		return -1;
	profile_init(&analysis->profile, analysis->recording, &wanted);
	analysis->started = true;
	return 0;
}

static int take(void *context, const struct batch *batch, struct error *error)
{
	struct analysis *analysis = context;

	if (start(analysis, batch, error) || profile_add(&analysis->profile, batch, error))
		return -1;
	return estimator_add(&analysis->estimator, &analysis->profile, error);
}

static int take_parts(void *context, const struct batch *batch, struct error *error)
{
	struct analysis *analysis = context;

	return start(analysis, batch, error) ? -1
					     : profile_add_parts(&analysis->profile, batch, error);
}

struct sink analysis_sink(struct analysis *analysis)
{
	return (struct sink){ take, take_parts, analysis };
}

static void settle_cpu(struct analysis *analysis)
{
	const struct cpu *named = analysis->options->formulas.cpu,
			 *cpu = named ? named : cpu_with_id(analysis->recording->cpu_id);
	enum vendor vendor = named ? core_vendor(named->core) : VENDOR_UNKNOWN;

	recording_apply_cpu(analysis->recording,
			    vendor ? vendor : profile_vendor(&analysis->profile), cpu);
}

int analysis_conclude(struct analysis *analysis, struct error *error)
{
	if (!analysis->started)
		return 0;
	settle_cpu(analysis);
	if (analysis->recording->calls)
		analysis->recording->calls->code.hides_source = analysis->options->no_source;
	if (profile_close(&analysis->profile, error))
		return -1;
	if (estimator_conclude(&analysis->estimator, &analysis->profile, error))
		return FAIL(error, "%s: %s", analysis->recording->name, error->message);
	return 0;
}
