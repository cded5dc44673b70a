#include "compare/functions.h"

#include "compare/change.h"
#include "trace/calls.h"

/* A watched run has no count of its samples and polls, which come about this far apart. */
#define WATCHED_SAMPLE_MS 5

double amount_of_a_run(const struct workload *workload, const struct event *event,
		       const char **unit)
{
	EACH (row, workload->totals.events) {
		if (row->event != event)
			continue;

		double seconds = unit_seconds(event->unit);

		*unit = isnan(seconds) ? event->canonical : "ms";
		return row->total / workload->totals.runs * (event->pmu ? row->running : 1) *
		       (isnan(seconds) ? 1 : 1000 * seconds);
	}
	return NAN;
}

double amount_of_a_sample(const struct workload *workload)
{
	const struct event *event = workload->parts.weighed_by;
	const char *unit;

	EACH (row, workload->totals.events)
		if (row->event == event && row->samples && workload->totals.sampled)
			return amount_of_a_run(workload, event, &unit) / (double)row->samples;
	return event && event->wall ? WATCHED_SAMPLE_MS : 0;
}

static void add_shared_names(struct function_names *names, const struct code *code)
{
	struct names seen = { 0 };

	EACH (function, code->functions) {
		const char *key[] = { function->name, function->module };
		size_t known = seen.count;

		if (names_add(&seen, KEY(key)) < known)
			names_add(&names->shared, span_of(function->name));
	}
	names_free(&seen);
}

void function_names_init(struct function_names *names, const struct report *const sides[2])
{
	*names = (struct function_names){ 0 };
	for (int side = BEFORE; side <= AFTER; side++)
		EACH (input, sides[side]->inputs)
			if ((*input)->recording.calls)
				add_shared_names(names, &(*input)->recording.calls->code);
}

const char *function_names_key(const struct function_names *names, const struct workload *workload,
			       uint32_t function)
{
	struct code *code = &workload->analysis->recording->calls->code;
	const char *name = code->functions.at[function].name;

	return names_find(&names->shared, span_of(name)) == NO_NAME
		       ? name
		       : code_signature(code, function);
}

void function_names_free(struct function_names *names)
{
	names_free(&names->shared);
}

static void add(struct function_amounts *functions, const char *name, double amount)
{
	if (!(amount > 0))
		return;

	uint32_t number = names_add(&functions->names, span_of(name));

	EXTEND(functions->amounts, (size_t)number + 1);
	functions->amounts.at[number] += amount;
}

struct function_amounts function_amounts_of(const struct function_names *names,
					    const struct workload *first,
					    const struct workload *end)
{
	struct function_amounts functions = { 0 };

	for (const struct workload *workload = first; workload < end; workload++) {
		const struct hotspots *hotspots = &workload->hotspots;
		bool by_parts = workload_asked_parts(workload).by == BY_FUNCTION;

		if (!hotspots->all.count)
			continue;

		double whole = amount_of_a_run(workload, hotspots->of, &functions.unit);

		functions.whole += whole;
		functions.sample = fmax(functions.sample, amount_of_a_sample(workload));
		for (uint32_t i = 0; i < hotspots->all.count && !by_parts; i++)
			if (hotspots->all.at[i] > 0)
				add(&functions, function_names_key(names, workload, i),
				    hotspots->all.at[i] * whole);
		for (size_t i = 0; by_parts && i < workload->parts.count; i++) {
			const struct workload *part = &workload->parts.at[i];

			add(&functions,
			    part->place.code
				    ? function_names_key(names, part, part->place.code->number)
				    : part->name,
			    part->place.share * whole);
		}
	}
	return functions;
}

void function_amounts_free(struct function_amounts *functions)
{
	names_free(&functions->names);
	free(functions->amounts.at);
}
