#include "method/hotspots.h"

#include "symbols/source_text.h"

/* The C library's lines are seldom news, and unpacking them takes longer than most reports. */
#define LEAST_SHARE_FOR_LIBRARY_LINES 0.1

struct search {
	const struct recording *recording;
	struct calls *calls;
	const struct hotspot_request *request;
	struct arena *arena;
	struct {
		struct weight *at;
		size_t count;
	} weights; /* those of the calls, or of the actor */
	size_t width; /* the event itself, then the others */
	int *places; /* by column: which of those it is, or -1 */
	double *totals; /* by place */
	double idle; /* of the event itself */
	VECTOR(double) sums; /* by function and place */
	VECTOR(double) by_location; /* of the event itself */
};

static bool stands_for(const struct search *search, const struct event *asked,
		       const struct event *event)
{
	return asked == event ||
	       (search->request->sums_cores && asked->pmu && event->pmu &&
		!pmu_same(asked->pmu, event->pmu) && !strcmp(asked->key, event->key));
}

static int place_of(const struct search *search, uint32_t number)
{
	if (number == NO_EVENT)
		return -1;

	const struct event *event = &search->recording->events.at[number];

	if (stands_for(search, search->request->of, event))
		return 0;
	for (size_t i = 0; i < search->request->event_count; i++)
		if (stands_for(search, search->request->events[i], event))
			return (int)i + 1;
	return -1;
}

/* Idle time stays in the totals, so that the shares are those of perf report. */
static void add_idle(struct search *search, const struct weight *weight)
{
	int place = search->places[weight->column];

	if (place < 0 || search->calls->frames.at[weight->frame].activity != ACTIVITY_IDLE ||
	    search->request->activities != ALL_ACTIVITIES)
		return;
	search->totals[place] += weight->value;
	search->idle += place ? 0 : weight->value;
}

static int place_of_weight(const struct search *search, const struct weight *weight)
{
	return search->request->activities >> search->calls->frames.at[weight->frame].activity &
				       1 &&
			       search->calls->frames.at[weight->frame].owner >=
				       search->request->least_owner &&
			       weight->value > 0
		       ? search->places[weight->column]
		       : -1;
}

/* A wait that only the kernel's frames tell of is nowhere. */
static uint32_t own_location(struct calls *calls, const struct weight *weight)
{
	return weight->is_of_caller ? calls_part_location(calls, weight)
				    : calls_own_location(calls, weight->frame);
}

static double value_of(const struct search *search, const struct weight *weight)
{
	double elapsed = search->request->by_elapsed ? calls_elapsed(search->calls, weight) : 0;

	return elapsed > 0 ? elapsed : weight->value;
}

static void add_up(struct search *search)
{
	struct calls *calls = search->calls;

	EACH (event, calls->events)
		search->places[event - calls->events.at] = place_of(search, *event);
	EACH (weight, search->weights) {
		int place = place_of_weight(search, weight);

		add_idle(search, weight);
		if (place < 0)
			continue;

		uint32_t location = own_location(calls, weight);
		size_t row = code_function_number(&calls->code, location) * search->width;

		EXTEND(search->sums, row + search->width);
		EXTEND(search->by_location, (size_t)location + 1);
		search->sums.at[row + (size_t)place] += value_of(search, weight);
		search->totals[place] += value_of(search, weight);
		search->by_location.at[location] += place ? 0 : value_of(search, weight);
	}
}

static double share_of(const struct search *search, uint32_t function, size_t place)
{
	return search->sums.at[function * search->width + place] / search->totals[place];
}

struct candidate {
	uint32_t function;
	const char *name;
	double share, largest;
};

static int compare_largest(const void *a, const void *b)
{
	const struct candidate *first = a, *second = b;

	return first->largest != second->largest ? COMPARE(second->largest, first->largest)
						 : strcmp(first->name, second->name);
}

static int compare_shares(const void *a, const void *b)
{
	const struct candidate *first = a, *second = b;

	return first->share != second->share ? COMPARE(second->share, first->share)
					     : compare_largest(a, b);
}

static struct hotspot hotspot_of(const struct search *search, uint32_t number)
{
	struct code *code = &search->calls->code;
	const struct function *function = &code->functions.at[number];
	struct hotspot hotspot = { .number = number,
				   .function = function->name,
				   .module = function->module,
				   .owner = function->owner,
				   .is_named = function->is_named,
				   .share = share_of(search, number, 0),
				   .event_shares = arena_alloc(search->arena, search->width - 1,
							       sizeof(double)) };

	for (size_t place = 1; place < search->width; place++)
		hotspot.event_shares[place - 1] = share_of(search, number, place);
	EACH (other, code->functions)
		if (other != function && other->name == function->name &&
		    other->module == function->module)
			hotspot.signature = code_signature(code, number);
	return hotspot;
}

/* The elapsed time includes the cost of the kernel's events, so they do not rank a function. */
static double largest_share(const struct search *search, uint32_t function)
{
	const struct hotspot_request *request = search->request;
	double largest = share_of(search, function, 0);

	for (size_t place = 1; place < search->width; place++)
		if (!request->of->wall || event_is_of_hardware(request->events[place - 1]))
			largest = fmax(largest, share_of(search, function, place));
	return largest;
}

static void choose(const struct search *search, struct hotspots *hotspots)
{
	const struct code *code = &search->calls->code;
	VECTOR(struct candidate) candidates = { 0 };

	hotspots->idle_share = search->idle / search->totals[0];
	hotspots->all.count = search->sums.count / search->width;
	hotspots->all.at = arena_alloc(search->arena, hotspots->all.count, sizeof(double));
	for (uint32_t i = 0; i < hotspots->all.count; i++) {
		struct candidate candidate = { i, code->functions.at[i].name,
					       share_of(search, i, 0), largest_share(search, i) };

		hotspots->all.at[i] = candidate.share;
		hotspots->own_share +=
			function_is_of_program(&code->functions.at[i]) ? candidate.share : 0;
		hotspots->unknown_share +=
			code->functions.at[i].owner == OWNER_UNKNOWN ? candidate.share : 0;
		if (candidate.largest >= search->request->least_share &&
		    code->functions.at[i].owner != OWNER_UNKNOWN)
			*APPEND(candidates) = candidate;
	}
	SORT(candidates, compare_largest);
	candidates.count = MIN(candidates.count, search->request->most);
	SORT(candidates, compare_shares);
	hotspots->at = arena_alloc(search->arena, candidates.count, sizeof(*hotspots->at));
	EACH (candidate, candidates)
		hotspots->at[hotspots->count++] = hotspot_of(search, candidate->function);
	free(candidates.at);
}

static bool is_of_runtime(const struct module *module, const struct source_frame *frame)
{
	return source_is_of_runtime(frame->file) ||
	       (module->go.is_of_go && frame->function && go_function_is_standard(frame->function));
}

struct hot_line hot_line_at(struct code *code, uint32_t location)
{
	struct source_frames frames = code_source(code, location);
	const struct source_frame *frame = frames.at;

	while (frame < &LAST(frames) &&
	       (!frame->file || is_of_runtime(code_module_of(code, location), frame)))
		frame++;
	if (frame->file && source_is_of_runtime(frame->file))
		frame = frames.at;
	return (struct hot_line){
		frame->file, frame->line, frame < &LAST(frames) ? frame->function : NULL,
		NULL,	     0,		  location
	};
}

static int compare_lines(const void *a, const void *b)
{
	const struct hot_line *first = a, *second = b;

	return first->share != second->share ? COMPARE(second->share, first->share)
					     : COMPARE(first->line, second->line);
}

static void find_lines(const struct search *search, struct hotspot *hotspot)
{
	struct code *code = &search->calls->code;
	VECTOR(struct hot_line) lines = { 0 };
	struct names index = { 0 };

	for (uint32_t i = 0; i < search->by_location.count; i++) {
		if (!(search->by_location.at[i] > 0) ||
		    code_function_number(code, i) != hotspot->number)
			continue;

		struct hot_line line = hot_line_at(code, i);
		uintptr_t key[] = { (uintptr_t)line.file, line.line, (uintptr_t)line.inlined };
		uint32_t number = line.file ? names_add(&index, KEY(key)) : NO_NAME;

		if (number == lines.count)
			*APPEND(lines) = line;
		if (number < lines.count)
			lines.at[number].share += search->by_location.at[i] / search->totals[0];
	}
	SORT(lines, compare_lines);
	for (size_t i = 0; i < MIN(lines.count, MAX_HOT_LINES); i++) {
		lines.at[i].text =
			source_text(code, lines.at[i].location, lines.at[i].file, lines.at[i].line);
		hotspot->lines.at[hotspot->lines.count++] = lines.at[i];
	}
	free(lines.at);
	names_free(&index);
}

/* The C library's debug file is closed before the program's is opened. */
static void find_all_lines(const struct search *search, struct hotspots *hotspots)
{
	EACH (hotspot, *hotspots)
		if (hotspot->owner == OWNER_RUNTIME &&
		    (search->recording->by == BY_LINE ||
		     hotspot->share >= LEAST_SHARE_FOR_LIBRARY_LINES))
			find_lines(search, hotspot);
	EACH (module, search->calls->code.modules)
		if ((*module)->owner == OWNER_RUNTIME)
			module_drop_source(*module);
	EACH (hotspot, *hotspots)
		if (hotspot->owner != OWNER_RUNTIME)
			find_lines(search, hotspot);
}

/* The function of the C library through which a stack leaves the user's code, or NO_NAME. */
static uint32_t callee_of(struct calls *calls, uint32_t frame)
{
	uint32_t own = calls->frames.at[frame].own;

	if (!calls->frames.at[frame].has_runtime)
		return NO_NAME;
	while (calls_parent(calls, frame) != own)
		frame = calls_parent(calls, frame);
	return calls_location(calls, frame);
}

static void find_neighbours(const struct search *search, const struct hotspots *hotspots)
{
	struct calls *calls = search->calls;
	struct neighbour_sums callers = { 0 }, callees = { 0 };
	double *totals = xcalloc(hotspots->count, sizeof(*totals));
	struct keys rows = { 0 };

	EACH (hotspot, *hotspots)
		keys_add(&rows, hotspot->number);
	EACH (weight, search->weights) {
		uint32_t row =
			place_of_weight(search, weight)
				? NO_NAME
				: keys_find(&rows,
					    code_function_number(&calls->code,
								 own_location(calls, weight)));

		if (row == NO_NAME)
			continue;
		totals[row] += weight->value;
		neighbour_sums_add(&callers, &calls->code, row,
				   caller_of_weight(calls, weight, true), weight->value);
		neighbour_sums_add(&callees, &calls->code, row, callee_of(calls, weight->frame),
				   weight->value);
	}

	struct neighbours *above = neighbour_sums_end(&callers, &calls->code, totals,
						      hotspots->count),
			  *below = neighbour_sums_end(&callees, &calls->code, totals,
						      hotspots->count);

	for (size_t row = 0; row < hotspots->count; row++) {
		hotspots->at[row].callers = above[row];
		hotspots->at[row].callees = below[row];
	}
	free(above);
	free(below);
	free(totals);
	keys_free(&rows);
}

static void choose_weights(struct search *search)
{
	const struct actor *actor = search->request->actor;
	uint16_t column = 0;

	search->weights.count = actor ? actor->frames.count : search->calls->weights.count;
	search->weights.at =
		actor ? arena_alloc(search->arena, actor->frames.count, sizeof(struct weight))
		      : search->calls->weights.at;
	while (actor && column + 1U < search->calls->events.count &&
	       place_of(search, search->calls->events.at[column]))
		column++;
	for (size_t i = 0; actor && i < actor->frames.count; i++)
		search->weights.at[i] =
			(struct weight){ actor->frame_ns.at[i], (uint32_t)actor->frames.at[i],
					 .column = column, .is_of_caller = true };
}

struct hotspots hotspots_of(const struct recording *recording,
			    const struct hotspot_request *request, struct arena *arena)
{
	struct hotspots hotspots = { .of = request->of,
				     .events = { request->events, request->event_count } };

	if (!recording->calls || !request->of)
		return hotspots;
	hotspots.name = request->sums_cores && request->of->pmu ? request->of->canonical
								: request->of->name;

	struct search search = { recording,
				 recording->calls,
				 request,
				 arena,
				 .width = request->event_count + 1,
				 .places = xcalloc(recording->calls->events.count, sizeof(int)),
				 .totals = xcalloc(request->event_count + 1, sizeof(double)) };

	choose_weights(&search);
	add_up(&search);
	if (search.totals[0] > 0)
		choose(&search, &hotspots);
	if (!request->without_lines)
		find_all_lines(&search, &hotspots);
	if (search.calls->has_stacks && hotspots.count)
		find_neighbours(&search, &hotspots);
	free(search.places);
	free(search.totals);
	free(search.sums.at);
	free(search.by_location.at);
	return hotspots;
}
