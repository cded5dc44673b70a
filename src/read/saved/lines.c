#include "read/saved/lines.h"

#include <stdlib.h>
#include <string.h>

#include "base/utf8.h"
#include "read/saved/sums.h"
#include "read/saved/version_1.h"

#define TRACE_KINDS "state samples stack location module thread cpu name " SAVED_SUM_KINDS
#define VERSION_1_KINDS "author part code frame lane"

struct span saved_lines_text(struct span line)
{
	struct span text = span_skip(line, span_starts(line, SAVED_MARK) ? strlen(SAVED_MARK)
									 : line.length),
		    rest = text;

	return span_is_any(span_cut(&rest, '\t'), TRACE_KINDS
			   " recording machine watched target end warning " VERSION_1_KINDS) &&
			       rest.length
		       ? text
		       : (struct span){ line.at, 0 };
}

bool saved_lines_is_edge(struct span text)
{
	return span_is_any(span_cut(&text, '\t'), "recording end");
}

bool saved_lines_is_of_trace(struct span text)
{
	return span_is_any(span_cut(&text, '\t'), TRACE_KINDS);
}

static void take_warning(struct recording *recording, struct span text)
{
	enum limit limit = limit_of_code(span_cut(&text, '\t'));
	char *message = text_printable(span_trim(text));

	if (limit < LIMIT_COUNT && *message && !recording->limits[limit])
		RECORDING_LIMIT(recording, limit, "%s", message);
	free(message);
}

static void take_watched(struct recording *recording, struct span word)
{
	for (enum watched watched = WATCHED_COMMAND; watched <= WATCHED_MACHINE; watched++)
		if (span_is(word, journal_watched_word(watched)))
			recording->watched = watched;
}

static void check_ended(const struct saved_lines *lines, struct recording *recording)
{
	if (lines->is_open)
		RECORDING_CUT(
			recording, "cut-short",
			"it has no end mark: spire-perf was killed or could not write on, or the "
			"file was cut. What it holds was read");
}

static int take_start(struct saved_lines *lines, struct recording *recording, struct span text,
		      struct error *error)
{
	uint32_t version = saved_number(&text, INT32_MAX);

	check_ended(lines, recording);
	lines->is_open = true;
	lines->saved.recordings++;
	if (version > SAVED_VERSION && version != NO_NAME)
		return FAIL(error,
			    "%s: a saved recording of version %u, and this spire-perf knows %d\n"
			    "Use a newer release.",
			    recording->name, version, SAVED_VERSION);
	return 0;
}

/* Of recordings that were joined, the first that ended badly counts. */
static void take_end(struct saved_lines *lines, struct ending *ending, struct span text)
{
	lines->is_open = false;
	if (ending_is_bad(ending))
		return;
	while (text.length) {
		struct span key = span_cut(&text, '\t');
		uint32_t number = saved_number(&text, UINT8_MAX);

		if (number == NO_NAME)
			continue;
		ending->is_of_command = true;
		*(span_is(key, "status")   ? &ending->status
		  : span_is(key, "signal") ? &ending->signal
					   : &ending->stopped_by) = (int)number;
	}
}

static int take_detail(struct saved_trace *saved, const struct source *source, struct span kind,
		       struct span text, struct error *error)
{
	if (!source->batcher->sink->take_parts || saved->is_damaged)
		return 0;
	if (!saved->trace)
		source_start_trace(source, saved->trace = xmalloc(sizeof(struct trace)), true);
	if (span_is_any(kind, SAVED_SUM_KINDS)) {
		saved_sums_take(saved, kind, text);
		return 0;
	}
	return (span_is_any(kind, TRACE_KINDS) ? saved_rows_take : version_1_take)(saved, kind,
										   text, error);
}

int saved_lines_take(struct saved_lines *lines, const struct source *source, struct span text,
		     struct error *error)
{
	struct span kind = span_cut(&text, '\t');
	struct recording *recording = source->recording;

	if (span_is(kind, "recording"))
		return take_start(lines, recording, text, error);
	if (span_is(kind, "target"))
		recording->target = arena_adopt(&recording->arena, text_printable(span_trim(text)));
	else if (span_is(kind, "machine"))
		recording->is_of_machine = true;
	else if (span_is(kind, "watched"))
		take_watched(recording, span_trim(text));
	else if (span_is(kind, "end"))
		take_end(lines, &recording->ending, text);
	else if (span_is(kind, "warning"))
		take_warning(recording, text);
	else
		return take_detail(&lines->saved, source, kind, text, error);
	return 0;
}

int saved_lines_finish(struct saved_lines *lines, const struct source *source, struct error *error)
{
	struct saved_trace *saved = &lines->saved;

	check_ended(lines, source->recording);
	if (saved->is_damaged)
		warnings_add(&source->recording->warnings, "damaged-stacks",
			     "lines of its saved stacks are missing or out of order, so it has no "
			     "functions or threads. Use the file as spire-perf record wrote it");
	if (saved->is_damaged || !saved->trace)
		return 0;
	/* Of recordings that were joined, some may have been serial, and have no weights; and the
	 * notes of one are not true of all. */
	saved->trace->calls->is_weighed &= saved->recordings == 1;
	saved->trace->calls->notes.count *= saved->recordings == 1;
	version_1_finish(saved);
	return trace_finish(saved->trace, error);
}

void saved_lines_free(struct saved_lines *lines)
{
	saved_trace_free(&lines->saved);
}
