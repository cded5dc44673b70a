#include "report/report.h"

#include "base/command_line.h"
#include "counts/by_command.h"
#include "report/parts.h"
#include "report/phases.h"
#include "report/where.h"
#include "trace/calls.h"

/* What report_add_analysis() returns where there is nothing to report on. */
enum { NOTHING_COUNTED = -2 };

static void trace_timeline(struct workload *workload, const struct grid *timeline)
{
	double clock = 0;

	EACH (block, timeline->blocks) {
		double start = clock;

		clock +=
			isnan(workload->totals.seconds) ? (double)block->all.count : block->seconds;
		if (block->time > 0)
			*APPEND(workload->timeline) =
				(struct timeline_point){ start, clock, block->work / block->time,
							 block->slowest, block->fastest };
	}
}

static int add_selection(struct report *report, struct analysis *analysis,
			 const struct selection *selection, struct error *error)
{
	if (formulas_update(&analysis->formulas[selection->pmu], &analysis->options->formulas,
			    selection, error))
		return -1;
	*APPEND(report->workloads) = workload_of(analysis, selection, NULL, &report->arena);
	return 0;
}

static int add_pmu(struct report *report, struct analysis *analysis, const struct pmu_sums *pmu,
		   bool leads_others, struct error *error)
{
	const struct pmu_profile *profile = &analysis->profile.pmus.at[pmu->pmu];
	struct selection selection = {
		&analysis->profile, pmu->pmu, &pmu->sums, grid_blocks(&profile->blocks), NULL, NULL
	};

	if (add_selection(report, analysis, &selection, error))
		return -1;

	struct workload *workload = &LAST(report->workloads);

	verdict_narrow(&workload->verdict, pmu->share);

	struct parts phases = phases_of(&selection, workload, &report->arena);

	if (analysis->command && analysis->recording->commands.count > 1)
		workload->name = arena_printf(&report->arena, "%s %s", workload->name,
					      analysis_label(analysis, &report->arena));
	workload->place.share = pmu->share;
	trace_timeline(workload, &profile->timeline);
	workload->phases = phases.were_asked_for ? (struct parts){ 0 } : phases;
	workload->parts =
		phases.were_asked_for ? phases : parts_of(&selection, workload, &report->arena);
	where_find(workload, leads_others, &report->arena);
	parts_survey(workload, &workload->warnings);
	return 0;
}

static int refuse_uncounted(const struct analysis *analysis, struct error *error)
{
	const char *name = analysis->recording->name;

	if (!analysis->started) {
		error_format(error, "%s: it holds no counts\nRecord a longer run.", name);
		return NOTHING_COUNTED;
	}

	char *why = time_work_explain(&analysis->profile.pairing.time_work);

	error_format(error, "%s: perf counted none of its events\n%s", name, why);
	free(why);
	return NOTHING_COUNTED;
}

int report_add_analysis(struct report *report, struct analysis *analysis, struct error *error)
{
	struct pmu_sums pmus[MAX_PMUS];

	if (analysis_conclude(analysis, error))
		return -1;

	size_t count = profile_sum_pmus(&analysis->profile, pmus);
	int status = count ? 0 : refuse_uncounted(analysis, error);

	for (size_t i = 0; i < count; i++) {
		status = status ? status
				: add_pmu(report, analysis, &pmus[i], !i && count > 1, error);
		sums_free(&pmus[i].sums);
	}
	return status;
}

int report_add_latest(struct report *report, struct analysis *analysis, struct error *error)
{
	const struct profile *profile = &analysis->profile;

	/* On a hybrid CPU, the first has only what belongs to no kind of core. */
	for (uint32_t pmu = profile->pmus.count > 1 && !profile->pmus.at[0].latest.rated.count;
	     pmu < profile->pmus.count; pmu++) {
		struct selection selection = { .profile = profile,
					       .pmu = pmu,
					       .sums = &profile->pmus.at[pmu].latest };

		if (!selection.sums->all.count)
			continue;
		if (add_selection(report, analysis, &selection, error))
			return -1;
		/* They are given once, at the end. */
		warnings_free(&LAST(report->workloads).warnings);
	}
	return 0;
}

/* A report may have thousands of inputs, so it holds only the findings of all but the last. */
static void shed_input(struct report_input *input, const struct analysis_options *options)
{
	EACH (analysis, input->analyses)
		analysis_shed(*analysis);
	if (!input->recording.calls)
		return;
	if (options->draws_stacks)
		code_find_sources(&input->recording.calls->code);
	code_close_files(&input->recording.calls->code);
}

static struct report_input *new_input(struct report *report, const char *name)
{
	if (report->inputs.count)
		shed_input(LAST(report->inputs), report->options);

	struct report_input *input = *APPEND(report->inputs) = xcalloc(1, sizeof(*input));

	recording_init(&input->recording, name);
	return input;
}

static struct analysis *new_analysis(const struct report *report, struct report_input *input,
				     uint32_t command)
{
	struct analysis *analysis = *APPEND(input->analyses) =
		analysis_new(&input->recording, report->options);
	struct recording *recording = &input->recording;

	analysis->command = command ? recording->commands.at[command - 1].at : NULL;
	analysis->shown_command =
		command && report->options->hides_arguments && !title_option(analysis->command)
			? arena_adopt(&recording->arena, command_line_public(analysis->command))
			: analysis->command;
	return analysis;
}

struct analysis *report_new_analysis(struct report *report, const char *name)
{
	return new_analysis(report, new_input(report, name), 0);
}

static struct sink open_command(void *context, uint32_t command)
{
	struct report *report = context;

	return analysis_sink(new_analysis(report, LAST(report->inputs), command));
}

int report_add_source(struct report *report, const char *name, const struct producer *producer,
		      struct error *error)
{
	struct report_input *input = new_input(report, name);
	struct by_command by_command = { .open = open_command, .context = report };
	struct sink sink = by_command_sink(&by_command, true);
	int status = producer->run(producer->context, &input->recording, &sink, error);
	size_t first = report->workloads.count;

	by_command_free(&by_command);
	if (status)
		return -1;
	if (!input->analyses.count)
		new_analysis(report, input, 0);
	/* One command of which nothing was counted does not hide the others. */
	EACH (analysis, input->analyses) {
		runs_end(&(*analysis)->profile.runs, &input->recording);
		status = report_add_analysis(report, *analysis, error);
		if (status && status != NOTHING_COUNTED)
			return -1;
	}
	return report->workloads.count > first ? 0 : -1;
}

int report_add_file(struct report *report, const char *path, struct error *error)
{
	return report_add_source(
		report, path,
		&(struct producer){ read_produce,
				    &(struct file_to_read){ path, &report->options->read } },
		error);
}

int report_check(const struct report *report, struct error *error)
{
	EACH (workload, report->workloads)
		if (workload->parts.intervals && workload->parts.intervals->failed)
			return FAIL(error, "%s", workload->parts.intervals->error.message);
	return 0;
}

void report_truncate(struct report *report, size_t inputs)
{
	while (report->inputs.count > inputs) {
		struct report_input *input = report->inputs.at[--report->inputs.count];

		while (report->workloads.count &&
		       LAST(report->workloads).analysis->recording == &input->recording)
			workload_free(&report->workloads.at[--report->workloads.count]);
		EACH (analysis, input->analyses)
			analysis_free(*analysis);
		free(input->analyses.at);
		calls_free(input->recording.calls);
		recording_free(&input->recording);
		free(input);
	}
}

void report_free(struct report *report)
{
	EACH (workload, report->workloads)
		workload_free(workload);
	report->workloads.count = 0;
	report_truncate(report, 0);
	free(report->workloads.at);
	free(report->inputs.at);
	arena_free(&report->arena);
	*report = (struct report){ .options = report->options };
}
