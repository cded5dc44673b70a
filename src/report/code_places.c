#include "report/code_places.h"

#include "symbols/source_text.h"

/* By function. */
static struct neighbours *find_callers(struct calls *calls, uint32_t event)
{
	struct neighbour_sums sums = { 0 };
	VECTOR(double) totals = { 0 };

	EACH (weight, calls->weights) {
		if (calls->events.at[weight->column] != event)
			continue;

		uint32_t function =
			code_function_number(&calls->code, calls_part_location(calls, weight));

		EXTEND(totals, (size_t)function + 1);
		totals.at[function] += weight->value;
		neighbour_sums_add(&sums, &calls->code, function,
				   caller_of_weight(calls, weight, weight->is_of_caller),
				   weight->value);
	}

	struct neighbours *callers =
		neighbour_sums_end(&sums, &calls->code, totals.at, calls->code.functions.count);

	free(totals.at);
	return callers;
}

static uint32_t function_of(struct calls *calls, const struct workload *part)
{
	return code_function_number(&calls->code, calls->parts.at[part->place.number]);
}

static void add_stacks(const struct parts *parts, struct calls *calls, uint32_t event,
		       struct code_place *places)
{
	struct neighbours *callers = find_callers(calls, event);
	double *values = calls_values(calls, event), *inclusive = calls_inclusive(calls, values),
	       all = 0;

	for (size_t frame = 0; frame < calls->frames.count; frame++)
		all += values[frame];
	EACH (part, *parts) {
		struct code_place *place = &places[part - parts->at];

		/* A function that the frame pointers left out is in no stack. */
		place->inclusive =
			fmax(inclusive[function_of(calls, part)] / all, part->place.share);
		place->callers = callers[function_of(calls, part)];
	}
	free(values);
	free(inclusive);
	free(callers);
}

static void add_signatures(const struct parts *parts, struct calls *calls,
			   struct code_place *places)
{
	size_t *firsts = xcalloc(parts->count, sizeof(*firsts));
	struct names seen = { 0 };

	for (size_t i = 0; i < parts->count; i++) {
		const struct function *function =
			&calls->code.functions.at[function_of(calls, &parts->at[i])];
		const char *key[] = { function->name, function->module };
		size_t known = seen.count, number = names_add(&seen, KEY(key));

		if (number == known) {
			firsts[number] = i;
			continue;
		}
		places[i].signature =
			code_signature(&calls->code, function_of(calls, &parts->at[i]));
		places[firsts[number]].signature = code_signature(
			&calls->code, function_of(calls, &parts->at[firsts[number]]));
	}
	names_free(&seen);
	free(firsts);
}

static int compare_lines(const void *a, const void *b)
{
	const struct hot_line *first = *(struct hot_line *const *)a,
			      *second = *(struct hot_line *const *)b;

	return first->file != second->file ? strcmp(first->file, second->file)
					   : COMPARE(first->line, second->line);
}

static void add_lines(const struct parts *parts, struct calls *calls, struct code_place *places)
{
	VECTOR(struct hot_line *) lines = { 0 };

	for (size_t i = 0; i < parts->count; i++) {
		uint32_t location = calls->parts.at[parts->at[i].place.number];
		struct source_frames frames = code_source(&calls->code, location);

		places[i].line = (struct hot_line){ frames.at->file,
						    frames.at->line,
						    frames.count > 1 ? frames.at->function : NULL,
						    NULL,
						    NAN,
						    location };
		if (frames.at->file)
			*APPEND(lines) = &places[i].line;
	}
	SORT(lines, compare_lines);
	EACH (line, lines)
		(*line)->text =
			source_text(&calls->code, (*line)->location, (*line)->file, (*line)->line);
	free(lines.at);
}

void code_places_find(struct parts *parts, const struct recording *recording, struct arena *arena)
{
	struct calls *calls = recording->calls;

	if (!calls || parts->by < BY_FUNCTION)
		return;

	struct code_place *places = arena_alloc(arena, parts->count, sizeof(*places));

	EACH (part, *parts) {
		const struct function *function =
			code_function(&calls->code, calls->parts.at[part->place.number]);

		places[part - parts->at] = (struct code_place){ .function = function->name,
								.number = function_of(calls, part),
								.is_named = function->is_named,
								.inclusive = NAN };
		part->place.code = &places[part - parts->at];
	}
	if (parts->by == BY_LINE) {
		add_lines(parts, calls, places);
		return;
	}
	add_signatures(parts, calls, places);
	if (calls->has_stacks && parts->weighed_by && parts->were_asked_for)
		add_stacks(parts, calls, (uint32_t)(parts->weighed_by - recording->events.at),
			   places);
}
