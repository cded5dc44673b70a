#include "read/stat/saved_parts.h"

#include "base/utf8.h"
#include "read/number.h"
#include "trace/code_parts.h"

enum { MAX_COUNTS = 32 };

struct span saved_parts_text(struct span line)
{
	struct span text =
		span_skip(line, span_starts(line, SAVED_MARK) ? strlen(SAVED_MARK) : line.length);

	struct span rest = text;

	return span_is_any(span_cut(&rest, '\t'),
			   "recording target end author part code frame lane warning") &&
			       rest.length
		       ? text
		       : (struct span){ line.at, 0 };
}

bool saved_parts_is_edge(struct span text)
{
	return span_is_any(span_cut(&text, '\t'), "recording end");
}

/* NO_NAME unless the next field is a number no greater than that. */
static uint32_t take_number(struct span *text, size_t most)
{
	double number;

	return number_parse(span_trim(span_cut(text, '\t')), '.', &number) && number >= 0 &&
			       number <= (double)most
		       ? (uint32_t)number
		       : NO_NAME;
}

/* Returns how many there were, or -1. */
static int take_counts(struct recording *recording, struct span text, struct count *counts,
		       struct error *error)
{
	int taken = 0;

	for (struct span event; taken < MAX_COUNTS && (event = span_cut(&text, '\t')).length;
	     taken++) {
		counts[taken] = (struct count){ .seconds = NAN, .running = 1, .spread = NAN };
		if (!number_parse(span_trim(span_cut(&text, '\t')), '.', &counts[taken].value))
			break;
		if (recording_event(recording, event, &counts[taken].event, error))
			return -1;
	}
	return taken;
}

static int take_part(const struct source *source, struct span text, struct error *error)
{
	struct recording *recording = source->recording;
	struct span scope = span_cut(&text, '\t'), name = span_cut(&text, '\t');
	struct count counts[MAX_COUNTS];
	struct slice slice = { .start = NAN, .end = NAN, .counts = counts };

	if (!recording->by || scope_is_code(recording->by) ||
	    !span_is(scope, scope_name(recording->by)) || !name.length)
		return 0;

	int count = take_counts(recording, text, counts, error);

	if (count <= 0)
		return count;
	slice.count = (size_t)count;
	return recording_part(recording, name, &slice.part, error)
		       ? -1
		       : batcher_add_part(source->batcher, &slice, error);
}

/* In recordings that were joined, the numbers start again. */
static bool take_code(struct saved_parts *saved, struct span text)
{
	uint32_t number = take_number(&text, saved->locations.count);
	struct named_location named = { .module_path = span_cut(&text, '\t') };
	uint32_t owner = take_number(&text, OWNER_COUNT - 1);

	if (number == NO_NAME || owner == NO_NAME)
		return false;
	named.owner = (enum owner)owner;
	named.signature = span_cut(&text, '\t');
	do {
		struct named_frame *frame = APPEND(named.frames);

		frame->function = span_cut(&text, '\t');
		frame->file = span_cut(&text, '\t');
		frame->line = take_number(&text, INT32_MAX);
		frame->line = frame->line == NO_NAME ? 0 : frame->line;
	} while (text.length);
	EXTEND(saved->locations, (size_t)number + 1);
	saved->locations.at[number] = code_locate_by_names(&saved->calls->code, &named);
	free(named.frames.at);
	return true;
}

static uint32_t column_of(struct calls *calls, uint32_t event)
{
	EACH (known, calls->events)
		if (*known == event)
			return (uint32_t)(known - calls->events.at);
	*APPEND(calls->events) = event;
	return (uint32_t)calls->events.count - 1;
}

static int take_frame(struct saved_parts *saved, struct recording *recording, struct span text,
		      struct error *error)
{
	uint32_t number = take_number(&text, saved->frames.count),
		 parent = take_number(&text, number),
		 code = take_number(&text, saved->locations.count);
	struct count counts[MAX_COUNTS];

	saved->is_damaged = number == NO_NAME || parent == number || code >= saved->locations.count;
	if (saved->is_damaged)
		return 0;
	EXTEND(saved->frames, (size_t)number + 1);
	saved->frames.at[number] =
		calls_child(saved->calls, parent == NO_NAME ? NO_FRAME : saved->frames.at[parent],
			    saved->locations.at[code]);

	int count = take_counts(recording, text, counts, error);

	for (int i = 0; i < count; i++)
		calls_weight(saved->calls, saved->frames.at[number],
			     column_of(saved->calls, counts[i].event), true)
			->value += counts[i].value;
	return MIN(count, 0);
}

static void take_lane(struct recording *recording, struct span text)
{
	uint32_t thread = take_number(&text, INT32_MAX);
	struct span name = span_cut(&text, '\t');
	char *event = event_canonical(span_cut(&text, '\t')), *own = xstrndup(name.at, name.length);
	enum wall_column state = wall_column_of(event);
	double step, seconds;
	bool is_whole = thread != NO_NAME && state >= WALL_RUNNING && state <= WALL_IDLE &&
			number_parse(span_cut(&text, '\t'), '.', &step) && step > 0;
	struct lane *lane = is_whole ? thread_timeline_lane(&recording->lanes, thread) : NULL;

	for (int i = 0; lane && i < LANE_STEPS && text.length; i++)
		if (number_parse(span_trim(span_cut(&text, '\t')), '.', &seconds))
			thread_timeline_add(&recording->lanes, lane, state, i * step,
					    (i + 1) * step, fmin(seconds / step, 1));
	if (lane)
		lane_name(lane, own);
	free(event);
	free(own);
}

static void take_warning(struct recording *recording, struct span text)
{
	enum limit limit = limit_of_code(span_cut(&text, '\t'));
	char *message = text_printable(span_trim(text));

	if (limit < LIMIT_COUNT && *message && !recording->limits[limit])
		RECORDING_LIMIT(recording, limit, "%s", message);
	free(message);
}

static void check_ended(const struct saved_parts *saved, struct recording *recording)
{
	if (saved->is_open)
		RECORDING_CUT(
			recording, "cut-short",
			"it has no end mark: spire-perf was killed or could not write on, or the "
			"file was cut. What it holds was read");
}

static int take_start(struct saved_parts *saved, struct recording *recording, struct span text,
		      struct error *error)
{
	uint32_t version = take_number(&text, INT32_MAX);

	check_ended(saved, recording);
	saved->is_open = true;
	if (version > SAVED_VERSION && version != NO_NAME)
		return FAIL(error,
			    "%s: a saved recording of version %u, and this spire-perf knows %d\n"
			    "Use a newer release.",
			    recording->name, version, SAVED_VERSION);
	return 0;
}

/* Of recordings that were joined, the first that ended badly counts. */
static void take_end(struct saved_parts *saved, struct ending *ending, struct span text)
{
	saved->is_open = false;
	if (ending_is_bad(ending))
		return;
	while (text.length) {
		struct span key = span_cut(&text, '\t');
		uint32_t number = take_number(&text, UINT8_MAX);

		if (number == NO_NAME)
			continue;
		ending->is_of_command = true;
		*(span_is(key, "status")   ? &ending->status
		  : span_is(key, "signal") ? &ending->signal
					   : &ending->stopped_by) = (int)number;
	}
}

static void take_author(struct code *code, struct span text)
{
	uint32_t user = take_number(&text, UINT32_MAX);

	authors_add(&code_module(code, text, span_of(""))->authors, user);
}

static int take_detail(struct saved_parts *saved, const struct source *source, struct span kind,
		       struct span text, struct error *error)
{
	if (!source->batcher->sink->take_parts || saved->is_damaged)
		return 0;
	if (span_is(kind, "part"))
		return take_part(source, text, error);
	if (span_is(kind, "lane")) {
		take_lane(source->recording, text);
		return 0;
	}
	if (!saved->calls)
		saved->calls = calls_new(source_symbol_search(source));
	if (span_is(kind, "author")) {
		take_author(&saved->calls->code, text);
		return 0;
	}
	if (span_is(kind, "frame"))
		return take_frame(saved, source->recording, text, error);
	saved->is_damaged = !take_code(saved, text);
	return 0;
}

int saved_parts_take(struct saved_parts *saved, const struct source *source, struct span text,
		     struct error *error)
{
	struct span kind = span_cut(&text, '\t');
	struct recording *recording = source->recording;

	if (span_is(kind, "recording"))
		return take_start(saved, recording, text, error);
	if (span_is(kind, "target"))
		recording->target = arena_adopt(&recording->arena, text_printable(span_trim(text)));
	else if (span_is(kind, "end"))
		take_end(saved, &recording->ending, text);
	else if (span_is(kind, "warning"))
		take_warning(recording, text);
	else
		return take_detail(saved, source, kind, text, error);
	return 0;
}

int saved_parts_finish(struct saved_parts *saved, const struct source *source, struct error *error)
{
	struct recording *recording = source->recording;

	check_ended(saved, recording);
	if (saved->is_damaged)
		warnings_add(&recording->warnings, "damaged-stacks",
			     "lines of its saved stacks are missing or out of order, so it has no "
			     "functions. Use the file as spire-perf record wrote it");
	if (saved->is_damaged || !saved->calls || !saved->calls->weights.count)
		return 0;
	recording->by = recording->by ? recording->by : BY_FUNCTION;
	code_parts_adopt(recording, saved->calls);
	saved->calls = NULL;
	return code_parts_emit(recording, NULL, source->options->by == BY_FUNCTION, source->batcher,
			       error);
}

void saved_parts_free(struct saved_parts *saved)
{
	calls_free(saved->calls);
	free(saved->locations.at);
	free(saved->frames.at);
}
