/* For a unit's files libdw reads its lines too, and frees them only with its handle. So that is
 * renewed. */
#include "symbols/line_table.h"

#ifdef HAVE_ELF
#include <dwarf.h>
#include <elfutils/libdw.h>

#include "symbols/sections.h"

/* A new handle must walk the headers of all units again, so it is kept for some megabytes. */
enum { MOST_SCRATCH_ROWS = 1 << 15 };

/* libdw has unpacked the section by now. */
static void add_rows(struct line_table *table, Dwarf *dwarf, Dwarf_Die *unit)
{
	Elf *elf = dwarf_getelf(dwarf);
	Dwarf_Attribute attribute;
	Dwarf_Word offset;

	if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset))
		return;
	EACH_SECTION (section, elf) {
		Elf_Data *data = span_is_any(section.name, ".debug_line .zdebug_line")
					 ? elf_getdata(section.handle, NULL)
					 : NULL;

		if (data && data->d_buf && offset < data->d_size)
			line_program_run(&table->rows,
					 span_skip((struct span){ data->d_buf, data->d_size },
						   (size_t)offset),
					 elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB);
	}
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
	add_rows(table, reader->scratch, &die);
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
