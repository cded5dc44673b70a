#include "read/stat/interval.h"

#include "base/text.h"
#include "read/stat/place.h"

enum { MAX_ROWS = 1 << 21 };

void interval_init(struct interval *interval, struct source *source)
{
	*interval = (struct interval){ .source = source };
	names_add(&interval->scopes, (struct span){ "", 1 });
}

void interval_free(struct interval *interval)
{
	names_free(&interval->scopes);
	free(interval->counts.at);
	free(interval->origins.at);
	free(interval->parts.at);
	free(interval->key.at);
	free(interval->usual_events.at);
	free(interval->positions.at);
	free(interval->order.at);
	free(interval->gathered.at);
	free(interval->gathered_origins.at);
}

struct span interval_expected(const struct interval *interval)
{
	if (interval->counts.count >= interval->usual_events.count)
		return (struct span){ 0 };
	return interval->source->recording->spellings
		.at[interval->usual_events.at[interval->counts.count]];
}

/* Some versions of perf print the clocks without a unit: old ones in ms, and 6.17 in ns. */
static const char *unit_of(const struct row *row, const struct event *event, struct arena *arena)
{
	if (row->unit.length)
		return arena_adopt(arena, text_excerpt(row->unit));
	if (!event_is_software_clock(event) || !(row->value > 0 && row->run_ns > 0))
		return NULL;
	return row->value > row->run_ns / 1000 ? "ns" : "msec";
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
	EXTEND(interval->usual_events, interval->counts.count + 1);
	EXTEND(interval->positions, recording->events.count);
	interval->usual_events.at[interval->counts.count] = event;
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

	uint32_t event = interval->usual_events.at[interval->counts.count];

	*APPEND(interval->origins) = (struct origin){
		row->run_ns, row->place.length || row->cgroup.length ? find_scope(interval, row) : 0
	};
	*APPEND(interval->counts) = (struct count){
		.value = row->value,
		.running = row->running,
		.seconds = row->run_ns * 1e-9,
		.spread = row->spread,
		.event = event,
		.unsupported = row->unsupported,
	};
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

static bool same_column(const struct interval *interval, size_t a, size_t b)
{
	return interval->counts.at[a].event == interval->counts.at[b].event &&
	       interval->origins.at[a].scope == interval->origins.at[b].scope;
}

/*
 * Runs that were appended with 2>> have nothing between them, and an event that recurs may just
 * be in two groups. It starts a new run if all the rows recur, or if it ran all the time twice,
 * for clearly different times.
 */
static bool starts_run(const struct interval *interval, size_t from, size_t at)
{
	const struct count *counts = interval->counts.at;
	const struct origin *origins = interval->origins.at;
	size_t alike = 0;

	while (alike < at - from && at + alike < interval->counts.count &&
	       same_column(interval, from + alike, at + alike))
		alike++;
	if (alike == at - from || (alike && from && at + alike == interval->counts.count))
		return true;
	return alike && counts[from].running == 1 && counts[at].running == 1 &&
	       fabs(origins[from].run_ns - origins[at].run_ns) > 0.01 * origins[from].run_ns;
}

static int emit_runs(struct interval *interval, struct error *error)
{
	bool undivided = !interval->slice.timed && isnan(interval->slice.end);

	for (size_t from = 0, to; from < interval->counts.count; from = to) {
		to = undivided ? from + 1 : interval->counts.count;
		while (to < interval->counts.count && !starts_run(interval, from, to))
			to++;
		if (emit_scopes(interval, from, to, error))
			return -1;
		interval->slice.interval++;
		interval->slice.run += !interval->slice.timed;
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

	interval->whole_size = interval->counts.count;
	interval->counts.count = interval->origins.count = 0;
	interval->scoped = interval->slice.torn = false;
	return status;
}
