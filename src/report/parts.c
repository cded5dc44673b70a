#include "report/parts.h"

#include "base/utf8.h"
#include "report/code_places.h"
#include "report/part_walk.h"

static enum { NO_CLOCK, WALL_CLOCK, OWN_CLOCK } clock_rank(const struct event *event)
{
	return event->meaning->role != ROLE_CLOCK ? NO_CLOCK : event->wall ? WALL_CLOCK : OWN_CLOCK;
}

/*
 * The elapsed time of a watched run; else Time, or in its absence whatever clock or event there is.
 * Samples of a clock come before the elapsed time, so that the shares are those of perf report.
 */
static const struct event *weighing_event(const struct selection *selection,
					  const struct totals *totals)
{
	const struct recording *recording = selection_recording(selection);
	uint32_t time =
		time_work_time_event(&selection->profile->pairing.time_work, selection->pmu);
	const struct event *best = NULL, *elapsed = NULL;

	EACH (row, totals->events)
		if (row->event->wall == WALL_TIME &&
		    !(scope_is_place(recording->by) && totals->sampled))
			elapsed = row->event;
		else if (row->total > 0 && (!best || clock_rank(row->event) > clock_rank(best)))
			best = row->event;

	bool has_clock = time != NO_EVENT ? !recording->events.at[time].wall
					  : best && clock_rank(best) == OWN_CLOCK;

	if (elapsed && !(totals->sampled && has_clock))
		return elapsed;
	return time != NO_EVENT ? &recording->events.at[time] : best;
}

struct parts parts_start(const struct selection *selection, const struct workload *whole,
			 enum scope by)
{
	return (struct parts){ .by = by,
			       .were_asked_for = by && by == whole->analysis->options->read.by,
			       .weighed_by = weighing_event(selection, &whole->totals) };
}

static uint32_t weighing_number(const struct parts *parts, const struct selection *selection)
{
	return parts->weighed_by ? selection_event_number(selection, parts->weighed_by) : NO_EVENT;
}

struct workload *parts_add(struct parts *parts, const struct workload *whole,
			   const struct selection *part, struct arena *arena)
{
	*APPEND(*parts) = part_of_sums(parts, whole, part, arena);
	return &LAST(*parts);
}

static void add_intervals(struct parts *parts, const struct selection *selection)
{
	parts->intervals = xcalloc(1, sizeof(*parts->intervals));
	parts->intervals->pmu = selection->pmu;
	parts->intervals->count = selection->profile->pmus.at[selection->pmu].intervals.valid;
	sums_merge(&parts->intervals->whole, selection->sums);
}

/* Before Ice Lake the formulas hold only for the two threads of a core together. */
static struct sums sum_core(const struct recording *recording, const struct pmu_profile *pmu,
			    uint32_t number)
{
	struct site own = recording_site(recording, number);
	struct sums sum = { 0 };

	for (uint32_t i = 0; i < pmu->parts.count; i++) {
		struct site other = recording_site(recording, i);

		if (i == number ||
		    (own.core >= 0 && own.core == other.core && own.socket == other.socket))
			sums_merge(&sum, &pmu->parts.at[i]);
	}
	return sum;
}

static void name_part(struct workload *part, const struct recording *recording, uint32_t number,
		      struct arena *arena)
{
	struct part_label label = number < recording->labels.count ? recording->labels.at[number]
								   : (struct part_label){ 0 };

	part->name = arena_adopt(arena, text_printable(label.name ? span_of(label.name)
								  : recording->parts.at[number]));
	part->place.module = label.module ? arena_strdup(arena, label.module) : NULL;
	EACH (program, recording->programs)
		if (recording->by == BY_COMMAND && !recording->misses_starts &&
		    span_is(recording->parts.at[number], program->name))
			part->place.starts = program->starts;
	part->place.number = number;
	part->place.site = recording_site(recording, number);
}

static void add_scopes(struct parts *parts, const struct selection *selection,
		       const struct workload *whole, struct arena *arena)
{
	const struct recording *recording = selection_recording(selection);
	const struct pmu_profile *pmu = &selection->profile->pmus.at[selection->pmu];
	bool core_wide = parts->by == BY_CPU &&
			 binding_sums_cores(whole->analysis->formulas[selection->pmu].binding);
	uint32_t event = weighing_number(parts, selection);
	double all = 0;

	if (pmu->parts.count)
		RESERVE(*parts, pmu->parts.count);
	EACH (sums, pmu->parts)
		all += sums_event(sums, event)->total;
	for (uint32_t i = 0; i < pmu->parts.count; i++) {
		if (!pmu->parts.at[i].all.count)
			continue;

		struct sums core = core_wide ? sum_core(recording, pmu, i) : (struct sums){ 0 };
		struct selection part = { selection->profile, selection->pmu,
					  .sums = &pmu->parts.at[i], .whole = selection->sums,
					  .core = core_wide ? &core : NULL };
		struct workload *added = parts_add(parts, whole, &part, arena);

		/* A function's counts may be too few to be valid, and are its share all the
		 * same. */
		if (whole->totals.sampled)
			added->place.share = sums_event(part.sums, event)->total / all;
		name_part(added, recording, i, arena);
		sums_free(&core);
	}
}

static int compare_shares(const void *a, const void *b)
{
	const struct workload *first = a, *second = b;
	int order = COMPARE(second->place.share, first->place.share);

	if (!order && first->place.code)
		order = COMPARE(second->place.code->inclusive, first->place.code->inclusive);
	return order ? order : strverscmp(first->name, second->name);
}

void parts_finish(struct parts *parts)
{
	double largest = 0;

	if (scope_is_ranked(parts->by))
		SORT(*parts, compare_shares);
	EACH (part, *parts)
		largest = fmax(largest, part->place.share);
	EACH (part, *parts)
		part->place.critical = largest > 0 && part->place.share >= CRITICAL_SHARE * largest;
}

struct parts parts_of(const struct selection *selection, const struct workload *whole,
		      struct arena *arena)
{
	struct parts parts = parts_start(selection, whole, selection_recording(selection)->by);

	if (parts.by == BY_INTERVAL)
		add_intervals(&parts, selection);
	else
		add_scopes(&parts, selection, whole, arena);
	code_places_find(&parts, selection_recording(selection), arena);
	parts_finish(&parts);
	return parts;
}

static bool has_too_few(const struct workload *workload)
{
	return workload_breakdown(workload, &roofline_method)->outcome == OUTCOME_TOO_FEW;
}

void parts_survey(const struct workload *whole, struct warnings *warnings)
{
	static const char *const recipes[SCOPE_COUNT] = {
		[BY_CPU] = "perf stat -a -A, or perf record --sample-cpu",
		[BY_CORE] = "perf stat -a --per-core, or perf record --sample-cpu",
		[BY_SOCKET] = "perf stat -a --per-socket, or perf record --sample-cpu",
		[BY_THREAD] = "perf stat --per-thread -p PID, or perf record",
		[BY_CGROUP] = "perf stat -a --for-each-cgroup A,B",
	};
	struct parts parts = workload_asked_parts(whole);
	size_t thin = 0, odd = 0;

	EACH (part, parts)
		part_check(part);
	EACH_PART (part, whole, parts) {
		thin += part->totals.sampled && part->place.share > 0 && has_too_few(part) &&
			!has_too_few(whole);
		odd += part->warnings.count > 0;
		if (parts.intervals)
			parts.intervals->largest =
				fmax(parts.intervals->largest, part->place.share);
	}
	if (!parts.count && scope_is_ranked(parts.by))
		warnings_add(warnings, "no-parts",
			     "the recording does not tell one %s from another. Record with %s",
			     scope_name(parts.by),
			     recipes[parts.by] ? recipes[parts.by] : "perf record");
	if (thin)
		warnings_add(warnings, "few-samples",
			     "%zu of the %zu parts have too few samples for their ratios to mean "
			     "anything. Record longer, or with a higher -F",
			     thin, parts_count(parts));
	if (odd)
		warnings_add(warnings, "topdown-out-of-range",
			     "in %zu of the %zu parts, top-down shares lie outside 0 to 100%% or "
			     "do not add up",
			     odd, parts_count(parts));
}
