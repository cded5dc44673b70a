#include "read/source.h"

#include <sys/stat.h>

#include "base/text.h"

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

struct symbol_search source_symbol_search(const struct source *source)
{
	struct stat file;
	bool is_dated = source->input.regular && !fstat(source->input.fd, &file);

	return (struct symbol_search){ .symfs = source->options->symfs,
				       .kallsyms = source->options->kallsyms,
				       .owner = source->input.owner,
				       .recorded_at = is_dated ? file.st_mtime : 0 };
}
