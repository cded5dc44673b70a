#include "analysis/comparison.h"

#include "base/text.h"

#define DIFFERENT_WORK 0.05
/* perf stat -r does not say how many runs its CSV is of; this assumes five. */
#define DEGREES_OF_OWN_ERROR 4

struct collector {
	struct comparison *comparison;
	enum side side;
	const struct workload *workload;
};

/* key says which rows of the two sides are one. */
static void add(const struct collector *collector, enum quantity quantity, const char *key,
		const char *name, double value, double relative_error)
{
	struct comparison *comparison = collector->comparison;
	const char *pmu = collector->workload->pmu;

	if (isnan(value))
		return;

	char *indexed = xasprintf("%d %s %s", quantity, pmu ? pmu : "", key);
	uint32_t number = names_add(&comparison->index, span_of(indexed));

	free(indexed);
	if (number == comparison->changes.count)
		*APPEND(comparison->changes) = (struct change){
			.quantity = quantity, .name = name, .pmu = pmu, .number = number
		};
	moments_add(&comparison->changes.at[number].files[collector->side], value, 0);
	comparison->changes.at[number].own_error[collector->side] = value * relative_error;
}

static const struct event_row *row_named(const struct workload *workload, const char *name)
{
	EACH (row, workload->events)
		if (name && !isnan(row->total) && event_same(row->event->name, name))
			return row;
	return NULL;
}

/* For one run: clocks in milliseconds, and on a hybrid CPU not scaled up. */
static double per_run(const struct workload *workload, const struct event_row *row)
{
	if (!row)
		return NAN;

	double to_milliseconds = 1000 * unit_seconds(row->event->unit);

	return row->total / workload->runs * (isnan(to_milliseconds) ? 1 : to_milliseconds) *
	       (row->event->pmu ? row->running : 1);
}

static double relative_error(const struct workload *workload, const struct event_row *row)
{
	return row ? row->error * workload->runs / row->total : NAN;
}

static void collect_counts(const struct collector *collector)
{
	const struct workload *workload = collector->workload;
	const struct event_row *time = row_named(workload, workload->time),
			       *work = row_named(workload, workload->work);
	double work_error = relative_error(workload, work);

	if (time)
		add(collector, QUANTITY_TIME, time->event->canonical, workload->time,
		    per_run(workload, time), relative_error(workload, time));
	if (time && work) {
		add(collector, QUANTITY_WORK, work->event->canonical, workload->work,
		    per_run(workload, work), work_error);
		add(collector, QUANTITY_THROUGHPUT, work->event->canonical,
		    workload->throughput_name, workload->throughput * workload->throughput_scale,
		    hypot(relative_error(workload, time), work_error));
	}
	add(collector, QUANTITY_ELAPSED, "", "seconds", workload->seconds / workload->runs, NAN);
	EACH (row, workload->events) {
		if (row == time || row == work)
			continue;
		if (work)
			add(collector, QUANTITY_PER_WORK, row->event->key, row->event->name,
			    1000 * row->total / work->total,
			    hypot(relative_error(workload, row), work_error));
		else
			add(collector, QUANTITY_TOTAL, row->event->key, row->event->name,
			    per_run(workload, row), relative_error(workload, row));
	}
}

/* Two builds may have different names, so a function is known without its module. */
static void collect_parts(const struct collector *collector, double time)
{
	const struct workload *workload = collector->workload;
	double *shares = xcalloc(workload->parts.count, sizeof(*shares));
	struct names names = { 0 };

	EACH (part, workload->parts)
		shares[names_add(&names, span_of(part->name))] += part->share;
	EACH (part, workload->parts) {
		double *share = &shares[names_find(&names, span_of(part->name))];

		add(collector, QUANTITY_PART, part->name, part->name, *share * time, NAN);
		*share = NAN;
	}
	names_free(&names);
	free(shares);
}

static void collect_findings(const struct collector *collector)
{
	const struct workload *workload = collector->workload;
	const struct definitions *definitions = workload->tree.definitions;
	double time = per_run(workload, row_named(workload, workload->weighed_by));

	for (size_t i = 0; i < definitions->tree_size; i++) {
		const struct node *node = &definitions->nodes.at[definitions->order.at[i]];

		add(collector, QUANTITY_TOPDOWN, node->path, node->path,
		    tree_value(&workload->tree, definitions->order.at[i]), NAN);
	}
	/* Each side's own fit would say nothing of the other. */
	EACH (limit, workload->by_ceiling)
		if (workload->source != MODEL_SELF && (*limit)->role == ROLE_CAUSE)
			add(collector, QUANTITY_CEILING, (*limit)->event->key,
			    (*limit)->event->name, (*limit)->ceiling * workload->throughput_scale,
			    NAN);
	collect_parts(collector, time);
}

static void judge(struct change *change, const size_t files[2])
{
	double variance = 0, spread_of_variance = 0;

	for (int side = BEFORE; side <= AFTER; side++) {
		struct moments *values = &change->files[side];

		/* A function that a file has no sample of took no time in it. */
		while (change->quantity == QUANTITY_PART && values->count < (double)files[side])
			moments_add(values, 0, 0);

		bool repeated = values->count > 1;
		double own = repeated ? pow(moments_deviation(values), 2) / values->count
			     : change->quantity == QUANTITY_PART ? NAN
								 : pow(change->own_error[side], 2);

		change->value[side] = values->count > 0 ? values->x : NAN;
		variance += own;
		spread_of_variance +=
			own * own / (repeated ? values->count - 1 : DEGREES_OF_OWN_ERROR);
	}

	double difference = change->value[AFTER] - change->value[BEFORE];

	change->ratio = difference == 0 ? 0 : difference / change->value[BEFORE];
	/* Welch's test. */
	if (!isnan(variance) && !isnan(difference))
		change->significance =
			fabs(difference) > student_95(variance * variance / spread_of_variance) *
						   sqrt(variance)
				? REAL
				: WITHIN_NOISE;
}

static int compare_changes(const void *a, const void *b)
{
	const struct change *first = a, *second = b;
	double x = fabs(first->value[AFTER] - first->value[BEFORE]),
	       y = fabs(second->value[AFTER] - second->value[BEFORE]);

	if (first->quantity != second->quantity)
		return COMPARE(first->quantity, second->quantity);
	return first->quantity == QUANTITY_PART && (x < y || x > y)
		       ? COMPARE(y, x)
		       : COMPARE(first->number, second->number);
}

static const struct change *find_change(const struct comparison *comparison, enum quantity quantity)
{
	EACH (change, comparison->changes)
		if (change->quantity == quantity && !isnan(change->ratio))
			return change;
	return NULL;
}

static void sum_up(struct comparison *comparison)
{
	static const char *const openings[][2] = { { "Perhaps faster", "Perhaps slower" },
						   { "No real change", "No real change" },
						   { "Faster", "Slower" } };
	static const char *const endings[] = { "; with one run a side, the noise is unknown",
					       ", which is within noise",
					       ", which is beyond noise" };
	const struct change *time = find_change(comparison, QUANTITY_TIME),
			    *work = find_change(comparison, QUANTITY_WORK);

	if (!time)
		time = find_change(comparison, QUANTITY_ELAPSED);
	if (!time)
		comparison->summary =
			"The two sides have no Time in common, so only their events are compared.";
	else if (time->ratio == 0)
		comparison->summary =
			arena_printf(&comparison->arena, "No change in %s.", time->name);
	else
		comparison->summary =
			arena_printf(&comparison->arena, "%s: %s %s by %.1f%%%s.",
				     openings[time->significance][time->ratio > 0], time->name,
				     time->ratio > 0 ? "rose" : "fell", 100 * fabs(time->ratio),
				     endings[time->significance]);
	if (work && fabs(work->ratio) > DIFFERENT_WORK)
		warn(&comparison->warnings, "different-work",
		     "the two sides did different amounts of work, %+.1f%% in %s: judge by Time, "
		     "and not by throughput",
		     100 * work->ratio, work->name);
}

/* The mean over a side's files, with the kinds of core of each added up. */
static int gated_count(const struct report *report, const char *event, double *mean,
		       struct error *error)
{
	*mean = 0;
	EACH (study, report->studies) {
		const char *wanted = event			  ? event
				     : report->options->read.time ? report->options->read.time
								  : "cycles";
		bool found = false;

		EACH (workload, report->workloads) {
			const struct event_row *row =
				workload->name == (*study)->recording.name
					? row_named(workload, event || !workload->time
								      ? wanted
								      : workload->time)
					: NULL;

			found |= row != NULL;
			*mean += row ? per_run(workload, row) / (double)report->studies.count : 0;
		}
		if (!found)
			return FAIL(error,
				    "%s: the gate needs a count of %s, which it lacks\nRecord that "
				    "event, or name another with --gate, such as task-clock.",
				    (*study)->recording.name, wanted);
	}
	return 0;
}

static int check_gate(struct comparison *comparison, struct error *error)
{
	struct gate *gate = &comparison->gate;
	double before, after;

	if (isnan(gate->limit))
		return 0;
	if (gated_count(comparison->sides[BEFORE], gate->event, &before, error) ||
	    gated_count(comparison->sides[AFTER], gate->event, &after, error))
		return -1;
	gate->ratio = after == before ? 0 : (after - before) / before;
	gate->tripped = gate->ratio > gate->limit;
	if (!gate->event)
		gate->event = comparison->sides[BEFORE]->workloads.at->time;
	return 0;
}

int compare_reports(struct comparison *comparison, const struct report *before,
		    const struct report *after, struct gate gate, struct error *error)
{
	size_t files[] = { before->studies.count, after->studies.count };

	*comparison = (struct comparison){ .sides = { before, after }, .gate = gate };
	for (int side = BEFORE; side <= AFTER; side++) {
		EACH (study, comparison->sides[side]->studies)
			comparison->runs[side] += (*study)->runs;
		EACH (workload, comparison->sides[side]->workloads) {
			struct collector collector = { comparison, (enum side)side, workload };

			comparison->by = workload->parts.count ? workload->by : comparison->by;
			collect_counts(&collector);
			collect_findings(&collector);
		}
	}
	EACH (change, comparison->changes)
		judge(change, files);
	SORT(comparison->changes, compare_changes);
	sum_up(comparison);
	return check_gate(comparison, error);
}

void comparison_free(struct comparison *comparison)
{
	free(comparison->changes.at);
	names_free(&comparison->index);
	warnings_free(&comparison->warnings);
	arena_free(&comparison->arena);
}

const char *quantity_name(enum quantity quantity)
{
	static const char *const names[] = { "time",	 "work",	   "throughput",
					     "elapsed",	 "per 1,000 work", "total",
					     "top-down", "ceiling",	   "part" };

	return names[quantity];
}

const char *significance_name(enum significance significance)
{
	static const char *const names[] = { "noise unknown", "within noise", "real" };

	return names[significance];
}
