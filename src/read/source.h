/* What read.c hands to the reader of one format. */
#ifndef READ_SOURCE_H
#define READ_SOURCE_H

#include "base/input.h"
#include "read/read.h"

struct source {
	const char *path;
	struct input input;
	const struct read_options *options;
	struct recording *recording;
	const struct sink *sink;
	size_t lines_skipped; /* consumed before the format was known */
};

static inline int source_emit(const struct source *source, const struct slice *slice,
			      struct error *error)
{
	return source->sink->take(source->sink->context, slice, error);
}

#endif
