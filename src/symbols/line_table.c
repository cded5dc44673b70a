/* libdw frees a unit's lines only with its handle, so they are read through one that is renewed. */
#include "symbols/line_table.h"

#ifdef HAVE_ELF
#include <elfutils/libdw.h>

/* A new handle must walk the headers of all units again, so it is kept for some megabytes. */
enum { MOST_SCRATCH_ROWS = 1 << 15 };

/* Of several rows at an address, the last counts. Most others differ only in their column. */
static void add_row(struct line_table *table, Dwarf_Line *line)
{
	Dwarf_Addr address = 0;
	Dwarf_Files *files;
	size_t file = 0;
	int number = 0;
	bool is_end = false;

	dwarf_lineaddr(line, &address);
	dwarf_lineendsequence(line, &is_end);
	if (!is_end && !dwarf_line_file(line, &files, &file))
		dwarf_lineno(line, &number);
	if (table->rows.count && LAST(table->rows).address == address)
		table->rows.count--;
	if (!table->rows.count || LAST(table->rows).file != file ||
	    LAST(table->rows).line != (uint32_t)number)
		*APPEND(table->rows) =
			(struct line_row){ address, (uint32_t)file, (uint32_t)number };
}

static void end_scratch(struct line_reader *reader)
{
	dwarf_end(reader->scratch);
	reader->scratch = NULL;
	reader->scratch_rows = 0;
}

void line_table_read(struct line_table *table, struct line_reader *reader, uint64_t unit)
{
	Dwarf_Die die;
	Dwarf_Lines *lines;
	Dwarf_Files *files;
	size_t line_count, file_count;

	if (!reader->scratch) {
		reader->scratch = dwarf_begin_elf(dwarf_getelf(reader->source), DWARF_C_READ, NULL);
		if (reader->scratch)
			dwarf_setalt(reader->scratch, dwarf_getalt(reader->source));
	}
	if (!dwarf_offdie(reader->scratch, unit, &die) ||
	    dwarf_getsrclines(&die, &lines, &line_count) ||
	    dwarf_getsrcfiles(&die, &files, &file_count))
		return;
	for (size_t i = 0; i < file_count; i++)
		*APPEND(table->files) =
			arena_strdup(&reader->names, dwarf_filesrc(files, i, NULL, NULL));
	for (size_t i = 0; i < line_count; i++)
		add_row(table, dwarf_onesrcline(lines, i));
	reader->scratch_rows += line_count;
	if (reader->scratch_rows > MOST_SCRATCH_ROWS)
		end_scratch(reader);
}

struct line_row line_table_find(const struct line_table *table, uint64_t address)
{
	const struct line_row *row = table->rows.at;

	if (!table->rows.count || address < row->address)
		return (struct line_row){ 0 };
	for (size_t count = table->rows.count; count > 1; count -= count / 2)
		row += row[count / 2].address <= address ? count / 2 : 0;
	return *row;
}

const char *line_table_file(const struct line_table *table, uint64_t number)
{
	return number < table->files.count ? table->files.at[number] : NULL;
}

void line_table_free(struct line_table *table)
{
	free(table->rows.at);
	free(table->files.at);
}

void line_reader_free(struct line_reader *reader)
{
	end_scratch(reader);
	arena_free(&reader->names);
}

#endif
