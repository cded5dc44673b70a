/* What read.c hands to the reader of one format. */
#ifndef READ_SOURCE_H
#define READ_SOURCE_H

#include "base/input.h"
#include "counts/batcher.h"
#include "read/options.h"
#include "read/prefix.h"
#include "trace/trace.h"

struct source {
	const char *directory; /* if one was named; the input is then the file "data" in it */
	struct input input;
	const struct read_options *options;
	struct recording *recording;
	struct batcher *batcher;
	size_t lines_skipped; /* consumed before the format was known */
	struct prefix prefix;
};

/* Whether a line is of a format. Other text could look like one that perhaps is. */
enum match { MATCH_NO, MATCH_PERHAPS, MATCH_SURELY };

/* Starts the trace of its samples. One that was polled is that of a saved recording. */
void source_start_trace(const struct source *source, struct trace *trace, bool was_polled);

/* Warns of lines that are not of the format, those before it was known included. */
void source_note_skipped(const struct source *source, size_t count, size_t first_line);

/* Warns that the input stops within a line that ends in a count. */
void source_note_unended(const struct source *source, size_t line);

static inline int source_emit(const struct source *source, const struct slice *slice,
			      struct error *error)
{
	return batcher_add(source->batcher, slice, error);
}

#endif
