#include "read/stat/interval.h"

#include <stdio.h>

#include "base/utf8.h"
#include "read/stat/metric.h"
#include "read/stat/place.h"
#include "read/stat/runs.h"

enum { MAX_ROWS = 1 << 21 };

void interval_init(struct interval *interval, struct source *source)
{
	*interval = (struct interval){ .source = source, .footer = EMPTY_FOOTER };
	names_add(&interval->scopes, (struct span){ "", 1 });
}

void interval_free(struct interval *interval)
{
	names_free(&interval->scopes);
	free(interval->counts.at);
	free(interval->origins.at);
	free(interval->parts.at);
	free(interval->key.at);
	free(interval->usual.at);
	free(interval->positions.at);
	free(interval->order.at);
	free(interval->gathered.at);
	free(interval->gathered_origins.at);
}

struct span interval_expected(const struct interval *interval)
{
	if (interval->counts.count >= interval->usual.count)
		return (struct span){ 0 };
	return interval->usual.at[interval->counts.count].name;
}

/* Some versions of perf print the clocks without a unit: old ones in ms, and 6.17 in ns. */
static const char *clock_unit(const struct row *row)
{
	if (row->unit.length)
		return span_is(row->unit, "ns") ? "ns" : span_is(row->unit, "us") ? "us" : "msec";
	if (row->value > 0 && row->run_ns > 0)
		return row->value > row->run_ns / 1000 ? "ns" : "msec";
	return row->has_decimals ? "msec" : "ns";
}

static const char *unit_of(const struct row *row, const struct event *event, struct arena *arena)
{
	if (row->unit.length)
		return arena_adopt(arena, text_excerpt(row->unit));
	if (event_is_software_clock(event))
		return clock_unit(row);
	return event->timer ? "ns" : NULL;
}

/* One paste may have runs from several versions of perf. */
static double in_unit_of(const struct event *event, const struct row *row)
{
	if (!event_is_software_clock(event) || !strcmp(clock_unit(row), event->unit) ||
	    isnan(unit_seconds(event->unit)))
		return row->value;
	return row->value * unit_seconds(clock_unit(row)) / unit_seconds(event->unit);
}

static int find_event(struct interval *interval, const struct row *row, struct error *error)
{
	struct recording *recording = interval->source->recording;
	uint32_t event;

	if (interval->counts.count == MAX_ROWS)
		return FAIL(error,
			    "%s: more than %d rows in one interval, which is the limit\n"
			    "Count fewer events, or fewer CPUs or threads apart.",
			    recording->name, MAX_ROWS);
	if (recording_event(recording, row->event, &event, error))
		return -1;
	if (!recording->events.at[event].unit)
		recording->events.at[event].unit =
			unit_of(row, &recording->events.at[event], &recording->arena);
	EXTEND(interval->usual, interval->counts.count + 1);
	EXTEND(interval->positions, recording->events.count);
	interval->usual.at[interval->counts.count] =
		(struct usual){ recording->spellings.at[event], event,
				event_is_software_clock(&recording->events.at[event]) };
	return 0;
}

static uint32_t find_scope(struct interval *interval, const struct row *row)
{
	interval->scoped = true;
	interval->key.count = 0;
	EXTEND(interval->key, row->place.length + 1 + row->cgroup.length);
	if (row->place.length)
		memcpy(interval->key.at, row->place.at, row->place.length);
	if (row->cgroup.length)
		memcpy(interval->key.at + row->place.length + 1, row->cgroup.at,
		       row->cgroup.length);
	return names_add(&interval->scopes, (struct span){ interval->key.at, interval->key.count });
}

int interval_add(struct interval *interval, const struct row *row, struct error *error)
{
	if (!span_equal(row->event, interval_expected(interval)) &&
	    find_event(interval, row, error))
		return -1;

	uint32_t event = interval->usual.at[interval->counts.count].event;

	*APPEND(interval->origins) = (struct origin){
		.run_ns = row->run_ns,
		.scope = row->place.length || row->cgroup.length ? find_scope(interval, row) : 0,
		.cpus = row->metric == METRIC_CPUS ? (float)row->metric_value : 0,
		.cpus_decimals = row->metric_decimals,
	};
	*APPEND(interval->counts) = (struct count){
		.value = in_unit_of(&interval->source->recording->events.at[event], row),
		.running = row->running,
		.seconds = row->run_ns * 1e-9,
		.spread = row->spread,
		.event = event,
		.unsupported = row->unsupported,
	};
	return 0;
}

size_t interval_add_expected(struct interval *interval, const struct fast_row *fast_rows,
			     size_t count)
{
	size_t first = interval->counts.count, added = 0;

	count = MIN(count, interval->usual.count - first);
	RESERVE(interval->counts, first + count);
	RESERVE(interval->origins, first + count);

	const struct usual *usual = interval->usual.at + first;
	struct count *counts = interval->counts.at + first;
	struct origin *origins = interval->origins.at + first;

	for (; added < count; added++) {
		const struct fast_row *fast_row = &fast_rows[added];

		if (usual[added].is_clock ||
		    !span_equal(fast_row_name(fast_row), usual[added].name))
			break;
		origins[added] = (struct origin){ .run_ns = fast_row->run_ns };
		counts[added] = (struct count){ .value = fast_row->value,
						.running = fast_row->running,
						.seconds = fast_row->run_ns * 1e-9,
						.spread = NAN,
						.event = usual[added].event };
	}
	interval->counts.count = interval->origins.count = first + added;
	return added;
}

int interval_add_share(struct interval *interval, const struct row *metric, const char *pmu,
		       struct error *error)
{
	const char *node = metric_node(metric->metric);
	struct row row = *metric;
	char name[MAX_PMU_BYTES + 64];

	/* No event of perf's has such a name. */
	snprintf(name, sizeof(name), *pmu ? "%s/%% %s/" : "%s%% %s", pmu, node);
	row.event = span_of(name);
	row.value = metric->metric_value;
	row.unit = span_of("%");
	/* The cgroup stands only in the rows of counts. */
	if (interval->counts.count) {
		row.cgroup = interval->scopes.at[LAST(interval->origins).scope];
		span_cut(&row.cgroup, '\0');
	}
	if (interval_add(interval, &row, error))
		return -1;
	interval->source->recording->events.at[LAST(interval->counts).event].node = node;
	interval->source->recording->printer =
		MAX(interval->source->recording->printer, (enum printed_by)metric->printer);
	LAST(interval->counts).is_share = true;
	return 0;
}

void interval_drop_last(struct interval *interval)
{
	interval->counts.count--;
	interval->origins.count--;
}

/*
 * perf does not mark groups. Members are adjacent and ran equally long, and no group has an event
 * twice: where one recurs, the new group starts as far before it as the old one did.
 */
static void mark_groups(struct interval *interval, struct count *counts,
			const struct origin *origins, size_t count)
{
	uint32_t group = 0;

	for (size_t i = 0, start = 0; i < count; i++) {
		size_t before = interval->positions.at[counts[i].event];

		if (i && (isnan(origins[i].run_ns) ? counts[i].running != counts[i - 1].running
						   : origins[i].run_ns != origins[i - 1].run_ns)) {
			start = i;
			group++;
		} else if (before >= start && before < i &&
			   counts[before].event == counts[i].event) {
			start = MAX(i - (before - start), before + 1);
			group++;
			for (size_t j = start; j < i; j++)
				counts[j].group = group;
		}
		counts[i].group = group;
		interval->positions.at[counts[i].event] = (uint32_t)i;
	}
}

static int emit(struct interval *interval, struct count *counts, const struct origin *origins,
		size_t count, struct error *error)
{
	struct slice *slice = &interval->slice;

	mark_groups(interval, counts, origins, count);
	for (size_t i = 0; i < count && isnan(origins[i].run_ns); i++)
		counts[i].seconds = counts[i].running * (slice->end - slice->start);
	slice->counts = counts;
	slice->count = count;
	slice->part = interval->scoped ? interval->parts.at[origins[0].scope] : NO_PART;
	return source_emit(interval->source, slice, error);
}

static int compare_rows(const void *a, const void *b)
{
	const struct sorted_row *first = a, *second = b;

	return first->scope != second->scope ? COMPARE(first->scope, second->scope)
					     : COMPARE(first->row, second->row);
}

static int emit_scopes(struct interval *interval, size_t from, size_t to, struct error *error)
{
	if (!interval->scoped)
		return emit(interval, interval->counts.at + from, interval->origins.at + from,
			    to - from, error);
	interval->order.count = 0;
	for (size_t row = from; row < to; row++)
		*APPEND(interval->order) =
			(struct sorted_row){ interval->origins.at[row].scope, (uint32_t)row };
	SORT(interval->order, compare_rows);
	EACH (sorted, interval->order) {
		*APPEND(interval->gathered) = interval->counts.at[sorted->row];
		*APPEND(interval->gathered_origins) = interval->origins.at[sorted->row];
		if (sorted != &LAST(interval->order) && sorted[1].scope == sorted->scope)
			continue;
		interval->slice.more_follow = sorted != &LAST(interval->order);
		if (emit(interval, interval->gathered.at, interval->gathered_origins.at,
			 interval->gathered.count, error))
			return -1;
		interval->gathered.count = interval->gathered_origins.count = 0;
	}
	return 0;
}

/* CSV has no elapsed time, but the task clock over "CPUs utilized" is that. */
static void deduce_elapsed(const struct interval *interval, size_t from, size_t to,
			   struct footer *footer)
{
	for (size_t i = from; i < to && !interval->scoped; i++) {
		const struct count *count = &interval->counts.at[i];
		const struct origin *origin = &interval->origins.at[i];
		const char *unit = interval->source->recording->events.at[count->event].unit;

		/* With -r, its variance would stay unknown. */
		if (origin->cpus > 0 && count->value > 0 && isnan(count->spread)) {
			footer->elapsed = count->value * unit_seconds(unit) / origin->cpus;
			footer->slack = 0.5 * pow(10, -origin->cpus_decimals) / origin->cpus;
			return;
		}
	}
}

static int emit_runs(struct interval *interval, struct error *error)
{
	struct slice *slice = &interval->slice;
	bool undivided = !slice->timed && isnan(slice->end) && !slice->command;
	struct run_rows rows = { interval->counts.at, interval->origins.at,
				 interval->counts.count };
	size_t period = undivided ? runs_period(&rows) : rows.count;

	for (size_t from = 0, to; from < rows.count; from = to) {
		struct footer footer = interval->footer;

		to = period ? MIN(from + period, rows.count) : runs_next(&rows, from);
		if (!slice->timed && isnan(slice->end))
			deduce_elapsed(interval, from, to, &footer);
		slice->footer = isnan(footer.elapsed) && isnan(footer.repeats) ? NULL : &footer;

		int status = emit_scopes(interval, from, to, error);

		slice->footer = NULL;
		if (status)
			return -1;
		slice->interval++;
		slice->run += !slice->timed;
	}
	return 0;
}

int interval_flush(struct interval *interval, struct error *error)
{
	if (!interval->counts.count)
		return 0;
	if (interval->scoped && interval->parts.count < interval->scopes.count) {
		size_t named = interval->parts.count;

		EXTEND(interval->parts, interval->scopes.count);
		if (places_to_parts(interval->source, &interval->scopes, named, interval->parts.at,
				    error))
			return -1;
	}

	int status = emit_runs(interval, error);

	interval->whole_size = MAX(interval->whole_size, interval->counts.count);
	interval->counts.count = interval->origins.count = 0;
	interval->scoped = interval->slice.torn = false;
	return status;
}
