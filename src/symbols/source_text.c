#include "symbols/source_text.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/utf8.h"

enum { MAX_FILE_BYTES = 64 << 20, MAX_SHOWN_BYTES = 200 };

/* Lines that came as text were once read from the program, whose owner thus had a say in them. */
static struct authors authors_of(const struct module *module)
{
	struct authors authors = module->authors;
	struct stat program;

	if (!module->binary && !lstat(module->path, &program))
		authors_add(&authors, program.st_uid);
	return authors;
}

/* A relative path starts from where the program was built, which is not known. */
static void open_source(struct source_file *source, const struct symbol_search *search,
			const struct module *module, const char *file)
{
	struct authors authors = authors_of(module);
	int fd = *file == '/' ? search_open(search, module->root, file, &authors) : -1;
	struct stat status;

	if (source->stream)
		fclose(source->stream);
	*source = (struct source_file){ .path = file, .module = module };
	if (fd >= 0 && !fstat(fd, &status) && status.st_size <= MAX_FILE_BYTES &&
	    (!search->recorded_at || search->symfs || status.st_mtime <= search->recorded_at))
		source->stream = allocated(fdopen(fd, "r"));
	else if (fd >= 0)
		close(fd);
}

static char *shown(char *text, size_t length)
{
	for (char *blank = text; (blank = strpbrk(blank, "\t\r\n"));)
		*blank = ' ';

	struct span line = span_trim((struct span){ text, length });

	/* Not in the middle of a character. */
	while (line.length > MAX_SHOWN_BYTES ||
	       (span_end(line) < text + length && (*span_end(line) & 0xc0) == 0x80 && line.length))
		line.length = MIN(line.length - 1, MAX_SHOWN_BYTES);
	return text_printable(line);
}

const char *source_text(struct code *code, uint32_t location, const char *file, unsigned line)
{
	const struct module *module = code_module_of(code, location);
	struct source_file *source = &code->source_file;
	char *text = NULL;
	size_t room = 0;
	ssize_t length = -1;

	if (code->hides_source)
		return NULL;
	if (source->path != file || source->module != module || source->lines_read >= line)
		open_source(source, &code->binaries.search, module, file);
	while (source->stream && source->lines_read < line &&
	       (length = getline(&text, &room, source->stream)) >= 0)
		source->lines_read++;

	const char *found =
		length > 0 ? arena_adopt(&code->arena, shown(text, (size_t)length)) : NULL;

	free(text);
	return found;
}
