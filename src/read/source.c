#include "read/source.h"

#include <sys/stat.h>

#include "base/text.h"

#define USUAL_WINDOW_MS 100

void source_note_skipped(const struct source *source, size_t count, size_t first_line)
{
	count += source->lines_skipped;
	if (count)
		warnings_add(&source->recording->warnings, "skipped-lines",
			     "skipped %zu line%s of other text, the first at line %zu", count,
			     plural(count), source->lines_skipped ? 1 : first_line);
}

void source_note_unended(const struct source *source, size_t line)
{
	warnings_add(&source->recording->warnings, "cut-short",
		     "line %zu, the last, has no line end, so its last number may be cut short",
		     line);
}

static struct symbol_search symbol_search_of(const struct source *source)
{
	struct stat file;
	bool is_dated = source->input.regular && !fstat(source->input.fd, &file);

	return (struct symbol_search){ .symfs = source->options->symfs,
				       .kallsyms = source->options->kallsyms,
				       .owner = source->input.owner,
				       .recorded_at = is_dated ? file.st_mtime : 0 };
}

void source_start_trace(const struct source *source, struct trace *trace, bool was_polled)
{
	const struct read_options *options = source->options;
	double window_ms = options->window_ms > 0 ? options->window_ms : USUAL_WINDOW_MS;

	trace_init(trace, source->recording, source->batcher,
		   (struct trace_options){ options->by, was_polled ? 0 : window_ms, false,
					   symbol_search_of(source) });
	trace->calls->history.is_kept = options->keeps_history;
}
