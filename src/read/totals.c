#include "read/totals.h"

#include <math.h>

enum { MAX_COUNTERS = 1 << 20 };

int totals_add(struct totals *totals, struct counter_key key, uint32_t event,
	       struct reading reading, struct error *error)
{
	uint32_t number = names_add(&totals->index, KEY(key));

	if (number == MAX_COUNTERS)
		return FAIL(error,
			    "%s: more than %d counters, which is the limit\nCount fewer events, "
			    "CPUs or threads.",
			    totals->recording->name, MAX_COUNTERS);
	if (number == totals->counters.count) {
		*APPEND(totals->counters) =
			(struct counter){ .key = key, .event = event, .part = NO_PART };
		if (key.cpu < MAX_CPUS && recording_cpu_part(totals->recording, key.cpu, totals->by,
							     &LAST(totals->counters).part, error))
			return -1;
	}
	totals->counters.at[number].now = reading;
	totals->pending = totals->counters.at[number].fresh = true;
	return 0;
}

static int compare_counters(const void *a, const void *b)
{
	const struct counter *first = *(struct counter *const *)a,
			     *second = *(struct counter *const *)b;

	if (first->part != second->part)
		return COMPARE(first->part, second->part);
	return first->key.column != second->key.column
		       ? COMPARE(first->key.column, second->key.column)
		       : COMPARE(first, second);
}

/* Each CPU's and thread's count is scaled by its own times, as perf does, and then they are added.
 */
static struct count sum_column(struct counter **first, struct counter **end)
{
	struct count count = { .spread = NAN, .event = (*first)->event };
	double enabled = 0, running = 0;

	for (struct counter **each = first; each < end; each++) {
		struct counter *counter = *each;
		double own_enabled = (double)(counter->now.enabled - counter->last.enabled),
		       own_running = (double)(counter->now.running - counter->last.running);

		if (own_running > 0)
			count.value += (double)(counter->now.value - counter->last.value) *
				       fmax(own_enabled / own_running, 1);
		enabled += own_enabled;
		running += own_running;
		counter->last = counter->now;
		counter->fresh = false;
	}
	count.value = running > 0 ? round(count.value) : NAN;
	count.seconds = running / 1e9;
	count.running = enabled > 0 ? (float)fmin(running / enabled, 1) : 1;
	return count;
}

static int emit_part(struct totals *totals, uint32_t part, bool is_first, struct error *error)
{
	uint32_t group = 0;

	EACH (count, totals->counts) {
		/* The members of a group ran equally long. */
		count->group = group +=
			count > totals->counts.at && count->seconds != count[-1].seconds;
		count->samples = is_first;
	}
	totals->slice.part = part;
	totals->slice.counts = totals->counts.at;
	totals->slice.count = totals->counts.count;
	totals->counts.count = 0;
	return totals->sink->take(totals->sink->context, &totals->slice, error);
}

int totals_end_round(struct totals *totals, double seconds, bool timed, struct error *error)
{
	if (!totals->pending)
		return 0;
	totals->pending = false;
	totals->order.count = 0;
	EACH (counter, totals->counters)
		if (counter->fresh)
			*APPEND(totals->order) = counter;
	SORT(totals->order, compare_counters);
	totals->slice.start = totals->slice.end;
	totals->slice.end = seconds;
	totals->slice.timed = timed;
	totals->slice.edge = timed && !totals->slice.interval;

	struct counter **all_end = totals->order.at + totals->order.count;

	for (struct counter **first = totals->order.at, **end; first < all_end; first = end) {
		uint32_t part = (*first)->part;

		for (end = first; end < all_end && (*end)->part == part &&
				  (*end)->key.column == (*first)->key.column;)
			end++;
		*APPEND(totals->counts) = sum_column(first, end);
		totals->slice.more_follow = end < all_end;
		if ((end == all_end || (*end)->part != part) &&
		    emit_part(totals, part, part == totals->order.at[0]->part, error))
			return -1;
	}
	totals->slice.interval++;
	return 0;
}

void totals_free(struct totals *totals)
{
	names_free(&totals->index);
	free(totals->counters.at);
	free(totals->order.at);
	free(totals->counts.at);
}
