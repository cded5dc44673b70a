#include "read/counter_deltas.h"

#include <math.h>

enum { MAX_COUNTERS = 1 << 20 };

int counter_deltas_add(struct counter_deltas *deltas, struct counter_key key, uint32_t event,
		       struct reading reading, struct error *error)
{
	uint32_t number = names_add(&deltas->index, KEY(key));

	if (number == MAX_COUNTERS)
		return FAIL(error,
			    "%s: more than %d counters, which is the limit\nCount fewer events, "
			    "CPUs or threads.",
			    deltas->recording->name, MAX_COUNTERS);
	if (number == deltas->counters.count) {
		*APPEND(deltas->counters) =
			(struct counter){ .key = key, .event = event, .part = NO_PART };
		if (key.cpu < MAX_CPUS && recording_cpu_part(deltas->recording, key.cpu, deltas->by,
							     &LAST(deltas->counters).part, error))
			return -1;
	}
	deltas->counters.at[number].now = reading;
	deltas->pending = deltas->counters.at[number].fresh = true;
	return 0;
}

static int compare_columns(const void *a, const void *b)
{
	const struct counter *first = *(struct counter *const *)a,
			     *second = *(struct counter *const *)b;

	return first->key.column != second->key.column
		       ? COMPARE(first->key.column, second->key.column)
		       : COMPARE(first, second);
}

static int compare_parts(const void *a, const void *b)
{
	uint32_t first = (*(struct counter *const *)a)->part,
		 second = (*(struct counter *const *)b)->part;

	return first != second ? COMPARE(first, second) : compare_columns(a, b);
}

/* As in perf, each CPU's and thread's count is scaled by its own times, and then they are added. */
static struct count sum_column(const struct counter_deltas *deltas, struct counter **first,
			       struct counter **end)
{
	struct count count = { .spread = NAN, .samples = 1, .event = (*first)->event };
	double enabled = 0, running = 0;

	for (struct counter **each = first; each < end; each++) {
		const struct counter *counter = *each;
		double own_enabled = (double)(counter->now.enabled - counter->last.enabled),
		       own_running = (double)(counter->now.running - counter->last.running);

		if (own_running > 0)
			count.value += (double)(counter->now.value - counter->last.value) *
				       fmax(own_enabled / own_running, 1);
		enabled += own_enabled;
		running += own_running;
	}
	count.value = running > 0 ? round(count.value) : NAN;
	if (count.event < deltas->scales.count)
		count.value *= deltas->scales.at[count.event];
	count.seconds = running / 1e9;
	count.running = enabled > 0 ? (float)fmin(running / enabled, 1) : 1;
	return count;
}

/* Of counters that are sorted by column. */
static const struct slice *make_slice(struct counter_deltas *deltas, struct counter **first,
				      struct counter **last)
{
	uint32_t group = 0;

	deltas->counts.count = 0;
	for (struct counter **end = first; first < last; first = end) {
		while (end < last && (*end)->key.column == (*first)->key.column)
			end++;
		*APPEND(deltas->counts) = sum_column(deltas, first, end);
	}
	/* The members of a group ran equally long. */
	EACH (count, deltas->counts)
		count->group = group +=
			count > deltas->counts.at && count->seconds != count[-1].seconds;
	EACH (count, deltas->unsupported)
		*APPEND(deltas->counts) = *count;
	deltas->slice.counts = deltas->counts.at;
	deltas->slice.count = deltas->counts.count;
	return &deltas->slice;
}

static int emit_parts(struct counter_deltas *deltas, struct error *error)
{
	struct counter **last = deltas->order.at + deltas->order.count;

	SORT(deltas->order, compare_parts);
	for (struct counter **first = deltas->order.at, **end = first; first < last; first = end) {
		while (end < last && (*end)->part == (*first)->part)
			end++;
		deltas->slice.part = (*first)->part;
		if (batcher_add_part(deltas->batcher, make_slice(deltas, first, end), error))
			return -1;
	}
	return 0;
}

void counter_deltas_skip(struct counter_deltas *deltas, double seconds)
{
	EACH (counter, deltas->counters) {
		counter->last = counter->now;
		counter->fresh = false;
	}
	deltas->pending = false;
	deltas->slice.end = seconds;
	deltas->slice.interval++;
}

int counter_deltas_end(struct counter_deltas *deltas, double seconds, bool timed,
		       struct error *error)
{
	if (!deltas->pending)
		return 0;
	deltas->order.count = 0;
	EACH (counter, deltas->counters)
		if (counter->fresh)
			*APPEND(deltas->order) = counter;
	deltas->slice.start = deltas->slice.end;
	deltas->slice.end = seconds;
	deltas->slice.timed = timed;
	deltas->slice.edge = timed && !deltas->slice.interval;
	if (scope_is_place(deltas->by) && deltas->batcher->sink->take_parts &&
	    emit_parts(deltas, error))
		return -1;
	SORT(deltas->order, compare_columns);
	deltas->slice.part = NO_PART;
	if (batcher_add(
		    deltas->batcher,
		    make_slice(deltas, deltas->order.at, deltas->order.at + deltas->order.count),
		    error))
		return -1;
	counter_deltas_skip(deltas, seconds);
	return 0;
}

void counter_deltas_free(struct counter_deltas *deltas)
{
	names_free(&deltas->index);
	free(deltas->counters.at);
	free(deltas->order.at);
	free(deltas->scales.at);
	free(deltas->unsupported.at);
	free(deltas->counts.at);
}
