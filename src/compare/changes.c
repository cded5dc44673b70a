#include "compare/changes.h"

#include "compare/functions.h"
#include "report/part_walk.h"

struct collector {
	struct changes *changes;
	enum side side;
	const struct recording *recording;
	const struct workload *main; /* names Time and Work */
	const struct run *run;
	const struct function_names *functions;
};

/* key says which rows of the two sides are one. */
static void add(const struct collector *collector, struct change row, const char *key,
		struct observation seen)
{
	struct changes *changes = collector->changes;

	if (!isfinite(seen.value))
		return;

	char *indexed = xasprintf("%d %s %s", row.quantity, row.pmu ? row.pmu : "", key);

	row.number = names_add(&changes->index, span_of(indexed));
	free(indexed);
	if (row.number == changes->count)
		*APPEND(*changes) = row;
	pool_add(&changes->at[row.number].sides[collector->side], seen);
	if (changes->paired)
		change_add_to_pair(&changes->at[row.number], collector->side, seen.value);
}

static struct observation single(double value)
{
	return (struct observation){ .value = value, .error = NAN, .runs = 1 };
}

static const struct run_total *total_of(const struct collector *collector,
					const struct event *event)
{
	size_t number = (size_t)(event - collector->recording->events.at);
	const struct run_total *total =
		number < collector->run->totals.count ? &collector->run->totals.at[number] : NULL;

	return total && !isnan(total->value) && !event_was_blind(event, total->value) ? total
										      : NULL;
}

static bool is_same_count(const struct event *a, const struct event *b)
{
	return a == b || (a->pmu && b->pmu && !strcmp(a->key, b->key));
}

/*
 * Of one kind of core or of all; clocks in milliseconds. The kinds' running shares add up to less
 * than 1 only by multiplexing, which is made up for.
 */
static struct observation observe(const struct collector *collector, const struct event *event,
				  bool all_kinds)
{
	double scale = isnan(unit_seconds(event->unit)) ? 1 : 1000 * unit_seconds(event->unit),
	       running = 0;
	struct run_total sum = { 0 };
	bool any = false;

	for (const struct event *other = event->pmu ? collector->recording->events.at : event;
	     other <= (event->pmu ? &LAST(collector->recording->events) : event); other++) {
		const struct run_total *total =
			is_same_count(event, other) ? total_of(collector, other) : NULL;

		running += total ? total->running : 0;
		if (!total || (other != event && !all_kinds))
			continue;
		sum = (struct run_total){ sum.value + total->value, sum.low + total->low,
					  sum.high + total->high,
					  .variance = sum.variance + total->variance,
					  .is_repeated = total->is_repeated };
		any = true;
	}
	scale /= event->pmu && running > 0 ? fmin(running, 1) : 1;
	return (struct observation){ any ? scale * sum.value : NAN,
				     scale * sum.low,
				     scale * sum.high,
				     0,
				     sum.is_repeated || collector->run->times.repeats > 1
					     ? scale * sqrt(sum.variance)
					     : NAN,
				     collector->run->times.repeats,
				     0 };
}

static struct observation ratio_of(struct observation top, struct observation bottom, double scale)
{
	double value = scale * top.value / bottom.value;

	return (struct observation){ .value = value,
				     .error = value * hypot(top.error / top.value,
							    bottom.error / bottom.value),
				     .runs = top.runs };
}

/* The best event that has that name's meaning, on that kind of core or else on any. */
static const struct event *event_like(const struct collector *collector, const char *name,
				      const char *pmu)
{
	const struct event *found = NULL;
	char *canonical = name ? event_canonical(span_of(name)) : NULL;

	EACH (event, collector->recording->events)
		if (canonical && total_of(collector, event) &&
		    !strcmp(event->canonical, canonical) &&
		    (!pmu || !event->pmu || pmu_same(event->pmu, pmu)) &&
		    (!found || !strcmp(event->name, name)))
			found = event;
	free(canonical);
	return found;
}

static struct change row_of(const struct event *event, enum quantity quantity, bool all_kinds)
{
	return (struct change){ .quantity = quantity,
				.name = all_kinds && event->pmu ? event->key : event->name,
				.pmu = all_kinds ? NULL : event->pmu,
				.unit = isnan(unit_seconds(event->unit)) ? event->unit : "ms",
				.key = event->key,
				.is_repeat = event->timer >= TIMER_ELAPSED ||
					     event->wall == WALL_TIME ||
					     event->wall > WALL_UNOBSERVED };
}

/* pmu is NULL for all kinds of core together. */
static void collect_throughput(const struct collector *collector, const char *pmu)
{
	const struct event *time = event_like(collector, collector->main->totals.time, pmu),
			   *work = event_like(collector, collector->main->totals.work, pmu);

	if (!time)
		return;

	struct observation times = observe(collector, time, !pmu);

	if (!pmu || time->pmu)
		add(collector, row_of(time, QUANTITY_TIME, !pmu), time->canonical, times);
	if (!work || (pmu && !work->pmu))
		return;

	struct observation works = observe(collector, work, !pmu);

	add(collector, row_of(work, QUANTITY_WORK, !pmu), work->canonical, works);
	add(collector,
	    (struct change){ .quantity = QUANTITY_THROUGHPUT,
			     .name = collector->main->totals.throughput_name,
			     .pmu = pmu },
	    work->canonical, ratio_of(works, times, isnan(unit_seconds(time->unit)) ? 1 : 1000));
}

static void collect_times(const struct collector *collector)
{
	const struct footer *times = &collector->run->times;

	add(collector,
	    (struct change){ .quantity = QUANTITY_ELAPSED, .name = "seconds", .unit = "s" }, "",
	    (struct observation){ .value = times->elapsed,
				  .slack = times->slack,
				  .error = times->spread * times->elapsed,
				  .runs = times->repeats });
	add(collector, (struct change){ .quantity = QUANTITY_TOTAL, .name = "user", .unit = "s" },
	    " user", single(times->user));
	add(collector, (struct change){ .quantity = QUANTITY_TOTAL, .name = "sys", .unit = "s" },
	    " sys", single(times->system));
}

/* The rate is the report's: over the intervals in which the event was counted. */
static void collect_rate(const struct collector *collector, const struct event *event,
			 const struct event *work)
{
	const struct run_total *total = total_of(collector, event);
	struct change row = row_of(event, QUANTITY_PER_WORK, false);
	struct observation own = observe(collector, event, false),
			   rate = ratio_of(own, observe(collector, work, !event->pmu), 1000);

	if (total->work > 0)
		rate.value =
			1000 * total->metric / total->work *
			(isnan(unit_seconds(event->unit)) ? 1 : 1000 * unit_seconds(event->unit));
	row.is_repeat |= event->timer != TIMER_NONE;
	add(collector, row, event->key, rate);
}

static bool is_first_of_its_kinds(const struct collector *collector, const struct event *event)
{
	for (const struct event *other = collector->recording->events.at;
	     event->pmu && other < event; other++)
		if (is_same_count(event, other) && total_of(collector, other))
			return false;
	return true;
}

static void collect_event(const struct collector *collector, const struct event *event)
{
	const struct event *time = event_like(collector, collector->main->totals.time, event->pmu),
			   *work = event_like(collector, collector->main->totals.work, event->pmu);
	struct change row = row_of(event, QUANTITY_TOTAL, true);

	if (event == time || (event == work && time))
		return;
	/* Beside Work, the rate says more than the count; but not of a clock. */
	row.is_repeat |= work && !event->timer;
	if (is_first_of_its_kinds(collector, event))
		add(collector, row, event->key, observe(collector, event, true));
	if (event->pmu) {
		row = row_of(event, QUANTITY_TOTAL, false);
		row.is_repeat = true;
		add(collector, row, event->key, observe(collector, event, false));
	}
	if (work)
		collect_rate(collector, event, work);
}

static void collect_run(struct collector *collector, const struct run *run)
{
	struct names kinds = { 0 };

	collector->run = run;
	collect_throughput(collector, NULL);
	collect_times(collector);
	EACH (event, collector->recording->events) {
		if (!total_of(collector, event))
			continue;
		if (event->pmu)
			names_add(&kinds, span_of(event->pmu));
		collect_event(collector, event);
	}
	EACH (kind, kinds)
		collect_throughput(collector, arena_strdup(&collector->changes->arena, kind->at));
	names_free(&kinds);

	bool is_repeated = false;

	EACH (total, run->totals)
		is_repeated |= total->is_repeated && isnan(run->times.repeats);
	collector->changes->has_unknown_runs[collector->side] |= is_repeated;
	collector->changes->runs[collector->side] +=
		run->times.repeats > 1 ? run->times.repeats : 1 + is_repeated;
}

/* Several commands are added up: the first run of each, then the second, and so on. */
static void collect_runs(struct collector *collector, const struct report_input *input)
{
	size_t rounds = SIZE_MAX;

	EACH (analysis, input->analyses)
		rounds = MIN(rounds, (*analysis)->profile.runs.ended.count);
	for (size_t round = 0; round < rounds && input->analyses.count; round++) {
		const struct run *first = &input->analyses.at[0]->profile.runs.ended.at[round];
		struct run sum = { .times = first->times };

		EACH (total, first->totals)
			*APPEND(sum.totals) = *total;
		for (size_t i = 1; i < input->analyses.count; i++)
			run_add(&sum, &input->analyses.at[i]->profile.runs.ended.at[round]);
		collect_run(collector, &sum);
		free(sum.totals.at);
	}
	collector->run = NULL;
}

static void add_amount(const struct collector *collector, struct change row, double value,
		       double sample)
{
	struct observation seen = single(value);
	struct arena *arena = &collector->changes->arena;
	char *key = xasprintf("%s %s", row.unit, row.name);

	seen.sample = sample;
	row.name = arena_strdup(arena, row.name);
	add(collector, row, key, seen);
	free(key);
}

/* Functions have rows of their own kind. */
static void collect_parts(const struct collector *collector, const struct workload *workload)
{
	if (workload->parts.by == BY_FUNCTION || !parts_count(workload->parts))
		return;

	struct change row = { .quantity = QUANTITY_PART, .pmu = workload->totals.pmu };
	struct amounts *amounts = &collector->changes->parts[collector->side];
	double *shares = xcalloc(parts_count(workload->parts), sizeof(*shares)),
	       whole = amount_of_a_run(workload, workload->parts.weighed_by, &row.unit);
	struct names names = { 0 };

	collector->changes->by = workload->parts.by;
	amounts->unit = row.unit;
	amounts->sample = scope_is_code(workload->parts.by) ? amount_of_a_sample(workload) : 0;
	EACH_PART (part, workload, workload->parts)
		shares[names_add(&names, span_of(part->name))] += part->place.share;
	EACH (name, names) {
		row.name = name->at;
		add_amount(collector, row, shares[name - names.at] * whole, amounts->sample);
	}
	names_free(&names);
	free(shares);
}

/* Those of one input's commands and kinds of core together. */
static void collect_functions(const struct collector *collector, const struct workload *first,
			      const struct workload *end)
{
	struct function_amounts functions = function_amounts_of(collector->functions, first, end);
	struct amounts *amounts = &collector->changes->functions[collector->side];

	if (functions.names.count)
		*amounts = (struct amounts){ functions.unit, amounts->inputs + 1, functions.sample,
					     amounts->whole + functions.whole };
	EACH (name, functions.names)
		add_amount(collector,
			   (struct change){ .quantity = QUANTITY_FUNCTION,
					    .name = name->at,
					    .unit = functions.unit },
			   functions.amounts.at[name - functions.names.at], functions.sample);
	function_amounts_free(&functions);
}

static void add_finding(const struct collector *collector, const struct workload *workload,
			struct change row, const char *key, double value)
{
	struct arena *arena = &collector->changes->arena;

	if (workload->analysis->command && collector->recording->commands.count > 1) {
		row.name = arena_printf(arena, "%s of %s", row.name,
					analysis_label(workload->analysis, arena));
		key = arena_printf(arena, "%s %s", key, workload->analysis->command);
	}
	row.pmu = workload->totals.pmu;
	add(collector, row, key, single(value));
}

static void collect_findings(const struct collector *collector, const struct workload *workload)
{
	const struct definitions *definitions = workload_tree(workload)->definitions;

	for (size_t i = 0; i < definitions->tree_size && !workload_topdown(workload)->miscount;
	     i++) {
		const struct node *node = &definitions->nodes.at[definitions->order.at[i]];

		add_finding(collector, workload,
			    (struct change){ .quantity = QUANTITY_TOPDOWN,
					     .name = node->path,
					     .unit = node->is_percent ? "%" : NULL },
			    node->path,
			    tree_value(workload_tree(workload), definitions->order.at[i]));
	}
	/* Each side's own fit would say nothing of the other. */
	EACH (ceiling, workload_ceilings(workload)->by_value)
		if (!estimator_is_self_fit(&workload->analysis->estimator) &&
		    (*ceiling)->role == ROLE_CAUSE)
			add_finding(collector, workload,
				    (struct change){ .quantity = QUANTITY_CEILING,
						     .name = (*ceiling)->event->name,
						     .unit = workload->totals.throughput_name },
				    (*ceiling)->event->key,
				    (*ceiling)->value * workload->totals.throughput_scale);
	collect_parts(collector, workload);
}

static void collect_side(struct changes *changes, enum side side, const struct report *report,
			 const struct function_names *functions)
{
	const struct workload *workload = report->workloads.at,
			      *end = workload + report->workloads.count;

	EACH (input, report->inputs) {
		const struct workload *first = workload;
		struct collector collector = { changes, side, &(*input)->recording,
					       first,	NULL, functions };

		collect_runs(&collector, *input);
		for (; workload < end && workload->analysis->recording == collector.recording;
		     workload++)
			collect_findings(&collector, workload);
		collect_functions(&collector, first, workload);
		changes->parts[side].inputs +=
			first->parts.by != BY_FUNCTION && parts_count(first->parts);
	}
}

/* A function of which a file has no sample took no time in it, if the file has such samples. */
static void add_zeros(struct change *change, enum side side, const struct amounts *amounts)
{
	struct observation zero = single(0);

	zero.sample = amounts->sample;
	while (change->sides[side].runs < amounts->inputs && change->unit && amounts->unit &&
	       !strcmp(change->unit, amounts->unit))
		pool_add(&change->sides[side], zero);
}

static int compare_changes(const void *a, const void *b)
{
	const struct change *first = a, *second = b;
	double x = fabs(first->value[AFTER] - first->value[BEFORE]),
	       y = fabs(second->value[AFTER] - second->value[BEFORE]);

	if (first->quantity != second->quantity)
		return COMPARE(first->quantity, second->quantity);
	return first->quantity >= QUANTITY_PART && (x < y || x > y)
		       ? COMPARE(y, x)
		       : COMPARE(first->number, second->number);
}

void changes_find(struct changes *changes, const struct report *const sides[2],
		  struct warnings *warnings)
{
	struct function_names functions;

	function_names_init(&functions, sides);
	changes->paired = sides[BEFORE]->ran_in_turn;
	for (int side = BEFORE; side <= AFTER; side++) {
		collect_side(changes, (enum side)side, sides[side], &functions);
		EACH (input, sides[side]->inputs)
			if ((*input)->analyses.count > 1)
				warnings_add(
					warnings, "several-commands",
					"the commands of one file are added up, and compared as a "
					"whole");
	}
	EACH (change, *changes) {
		for (enum side side = BEFORE; side <= AFTER && change->quantity >= QUANTITY_PART;
		     side++)
			add_zeros(change, side,
				  change->quantity == QUANTITY_PART ? &changes->parts[side]
								    : &changes->functions[side]);
		change_judge(change);
	}
	SORT(*changes, compare_changes);
	function_names_free(&functions);
}

void changes_free(struct changes *changes)
{
	EACH (change, *changes)
		free(change->unpaired.at);
	free(changes->at);
	names_free(&changes->index);
	arena_free(&changes->arena);
}

const struct change *changes_of_event(const struct changes *changes, const char *key)
{
	EACH (change, *changes)
		if (change->quantity <= QUANTITY_TOTAL && !change->pmu && change->key &&
		    !strcmp(change->key, key))
			return change;
	return NULL;
}

const struct change *changes_first(const struct changes *changes, enum quantity quantity)
{
	EACH (change, *changes)
		if (change->quantity == quantity && !change->pmu && !isnan(change->ratio))
			return change;
	return NULL;
}
