/*
 * The profile.proto of pprof. Each event is a type of sample, with the sums of the folded stacks. A
 * stack's sum is divided among the threads that had it, and labelled with the thread and its state.
 */
#include <math.h>

#include "base/protobuf.h"
#include "render/lane_rows.h"
#include "render/viewers/viewers.h"

#ifdef HAVE_ZLIB
#include <zlib.h>
#endif

enum {
	PROFILE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_DURATION = 10,
	PROFILE_DEFAULT_TYPE = 14
};
enum { TYPE_NAME = 1, TYPE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_TEXT };
enum { MAPPING_ID = 1, MAPPING_FILE = 5, MAPPING_HAS_FUNCTIONS = 7, MAPPING_HAS_INLINED = 10 };
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_FILE = 4 };

struct pprof {
	struct bytes profile;
	struct names strings, types;
	struct keys functions, mappings; /* by the numbers of their strings */
	uint64_t locations;

	/* Of the recording in hand. */
	const struct recording *recording;
	VECTOR(uint64_t) ids; /* by location; 0 until it is written */
	VECTOR(struct share {
		uint64_t key; /* of the stack, and of the state or else the column */
		uint32_t tid;
		double value;
	}) shares; /* sorted */
};

static uint32_t string_of(struct pprof *pprof, const char *text)
{
	return names_add(&pprof->strings, span_of(text ? text : ""));
}

static uint64_t function_id(struct pprof *pprof, const struct source_frame *frame)
{
	uint32_t name = string_of(pprof, frame->function), file = string_of(pprof, frame->file);
	size_t known = pprof->functions.count,
	       number = keys_add(&pprof->functions, key_of_pair(name, file));
	struct bytes function = { 0 };

	if (number < known)
		return number + 1;
	protobuf_number(&function, FUNCTION_ID, number + 1);
	protobuf_number(&function, FUNCTION_NAME, name);
	protobuf_number(&function, FUNCTION_FILE, file);
	protobuf_message(&pprof->profile, PROFILE_FUNCTION, &function);
	return number + 1;
}

/* It says that all is known of its code, so that pprof looks for no file. */
static uint64_t mapping_id(struct pprof *pprof, const char *module)
{
	size_t known = pprof->mappings.count,
	       number = keys_add(&pprof->mappings, string_of(pprof, module));
	struct bytes mapping = { 0 };

	if (number < known)
		return number + 1;
	protobuf_number(&mapping, MAPPING_ID, number + 1);
	protobuf_number(&mapping, MAPPING_FILE, string_of(pprof, module));
	for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_INLINED; field++)
		protobuf_number(&mapping, field, true);
	protobuf_message(&pprof->profile, PROFILE_MAPPING, &mapping);
	return number + 1;
}

static uint64_t location_id(struct pprof *pprof, uint32_t number)
{
	struct code *code = &pprof->recording->calls->code;
	struct bytes location = { 0 }, line = { 0 };

	EXTEND(pprof->ids, (size_t)number + 1);
	if (pprof->ids.at[number])
		return pprof->ids.at[number];

	struct source_frames frames = code_source(code, number);

	protobuf_number(&location, LOCATION_ID, ++pprof->locations);
	protobuf_number(&location, LOCATION_MAPPING,
			mapping_id(pprof, code_function(code, number)->module));
	EACH (frame, frames) {
		protobuf_number(&line, LINE_FUNCTION, function_id(pprof, frame));
		protobuf_number(&line, LINE_NUMBER, frame->line);
		protobuf_message(&location, LOCATION_LINE, &line);
	}
	protobuf_message(&pprof->profile, PROFILE_LOCATION, &location);
	return pprof->ids.at[number] = pprof->locations;
}

static const char *type_name(const struct event *event)
{
	return event->wall ? "elapsed" : event->name;
}

static void add_types(struct pprof *pprof, const struct recording *recording)
{
	for (uint32_t column = 0; column < recording->calls->events.count; column++) {
		const struct event *event = viewers_event(recording, column);
		size_t known = pprof->types.count;
		struct bytes type = { 0 };

		if (!event || names_add(&pprof->types, span_of(type_name(event))) < known)
			continue;
		protobuf_number(&type, TYPE_NAME, string_of(pprof, type_name(event)));
		protobuf_number(&type, TYPE_UNIT,
				string_of(pprof, viewers_is_time(event) ? "nanoseconds" : "count"));
		protobuf_message(&pprof->profile, PROFILE_TYPE, &type);
	}
}

static void add_label(struct pprof *pprof, struct bytes *sample, const char *key, const char *text)
{
	struct bytes label = { 0 };

	protobuf_number(&label, LABEL_KEY, string_of(pprof, key));
	protobuf_number(&label, LABEL_TEXT, string_of(pprof, text));
	protobuf_message(sample, SAMPLE_LABEL, &label);
}

/* The share is NULL if no thread is known. */
static void add_sample(struct pprof *pprof, const struct weight *weight, double value,
		       const struct share *share)
{
	const struct calls *calls = pprof->recording->calls;
	const struct event *event = viewers_event(pprof->recording, weight->column);
	char *thread =
		share ? viewers_thread_name(history_thread(&calls->history, share->tid)) : NULL;
	struct bytes sample = { 0 }, list = { 0 };

	for (uint32_t frame = weight->frame; frame != NO_FRAME; frame = calls_parent(calls, frame))
		protobuf_item(&list, location_id(pprof, calls_location(calls, frame)));
	protobuf_message(&sample, SAMPLE_LOCATIONS, &list);
	EACH (type, pprof->types)
		protobuf_item(&list, span_is(*type, type_name(event))
					     ? (uint64_t)fmin(round(value), 0x1p62)
					     : 0);
	protobuf_message(&sample, SAMPLE_VALUES, &list);
	if (thread)
		add_label(pprof, &sample, "thread", thread);
	if (event->wall)
		add_label(pprof, &sample, "state", lane_state_words(event->wall));
	protobuf_message(&pprof->profile, PROFILE_SAMPLE, &sample);
	free(thread);
}

static uint64_t key_of(uint32_t frame, enum wall_column state, uint32_t column)
{
	return key_of_pair(frame, state >= WALL_DISK ? state : WALL_COUNT + column);
}

static int compare_shares(const void *a, const void *b)
{
	const struct share *first = a, *second = b;

	return first->key != second->key ? COMPARE(first->key, second->key)
					 : COMPARE(first->tid, second->tid);
}

static void sum_shares(struct pprof *pprof)
{
	size_t kept = 0;

	pprof->shares.count = 0;
	EACH (row, pprof->recording->calls->history.rows)
		if (row->value > 0 && (!row->state || row->state >= WALL_DISK))
			*APPEND(pprof->shares) =
				(struct share){ key_of(row->frame, row->state, row->column),
						row->tid, row->value };
	SORT(pprof->shares, compare_shares);
	EACH (share, pprof->shares) {
		if (kept && !compare_shares(share, &pprof->shares.at[kept - 1]))
			pprof->shares.at[kept - 1].value += share->value;
		else
			pprof->shares.at[kept++] = *share;
	}
	pprof->shares.count = kept;
}

static size_t first_share(const struct pprof *pprof, uint64_t key)
{
	size_t place;

	BISECT(place, pprof->shares, pprof->shares.at[place].key < key);
	return place;
}

/* The time in which threads could run went to the stacks of the clock's samples. */
static void add_weight(struct pprof *pprof, const struct weight *weight, enum wall_column state)
{
	uint64_t key = key_of(weight->frame, state,
			      state ? pprof->recording->calls->history.clock : weight->column);
	size_t first = first_share(pprof, key), end = first_share(pprof, key + 1);
	double all = 0;

	for (size_t i = first; i < end; i++)
		all += pprof->shares.at[i].value;
	for (size_t i = first; i < end; i++)
		add_sample(pprof, weight, weight->value * pprof->shares.at[i].value / all,
			   &pprof->shares.at[i]);
	if (first == end)
		add_sample(pprof, weight, weight->value, NULL);
}

static void add_recording(struct pprof *pprof, const struct recording *recording)
{
	pprof->recording = recording;
	pprof->ids.count = 0;
	code_find_sources(&recording->calls->code);
	sum_shares(pprof);
	EACH (weight, recording->calls->weights) {
		const struct event *event = viewers_event(recording, weight->column);

		if (event && weight->value > 0 && event->wall != WALL_TIME &&
		    event->wall <= WALL_UNOBSERVED)
			add_weight(pprof, weight, event->wall);
	}
}

/* pprof also reads what a build without zlib leaves uncompressed. */
static void write_compressed(FILE *out, struct bytes bytes)
{
#ifdef HAVE_ZLIB
	enum { GZIP_WINDOW = 16 + MAX_WBITS };
	z_stream stream = { .next_in = bytes.at, .avail_in = (uInt)bytes.count };
	uint8_t piece[1 << 14];

	allocated(deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, GZIP_WINDOW,
			       MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK
			  ? &stream
			  : NULL);
	do {
		stream.next_out = piece;
		stream.avail_out = sizeof(piece);
		deflate(&stream, Z_FINISH);
		fwrite(piece, 1, sizeof(piece) - stream.avail_out, out);
	} while (!stream.avail_out);
	deflateEnd(&stream);
#else
	fwrite(bytes.at, 1, bytes.count, out);
#endif
}

int render_pprof(FILE *out, const struct report *report, const struct view *view,
		 struct error *error)
{
	const struct workload *first = report->workloads.at;
	struct pprof pprof = { 0 };

	(void)view;
	if (viewers_check(report, "pprof", error))
		return -1;
	string_of(&pprof, "");
	EACH (input, report->inputs)
		add_types(&pprof, &(*input)->recording);
	EACH (input, report->inputs)
		add_recording(&pprof, &(*input)->recording);
	if (first->parts.weighed_by)
		protobuf_number(&pprof.profile, PROFILE_DEFAULT_TYPE,
				string_of(&pprof, type_name(first->parts.weighed_by)));
	if (first->totals.seconds > 0)
		protobuf_number(&pprof.profile, PROFILE_DURATION,
				(uint64_t)fmin(1e9 * first->totals.seconds, 0x1p62));
	EACH (text, pprof.strings)
		protobuf_text(&pprof.profile, PROFILE_STRING, *text);
	write_compressed(out, pprof.profile);
	free(pprof.profile.at);
	free(pprof.ids.at);
	free(pprof.shares.at);
	names_free(&pprof.strings);
	names_free(&pprof.types);
	keys_free(&pprof.functions);
	keys_free(&pprof.mappings);
	return 0;
}
