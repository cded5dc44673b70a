/* The lines of a unit of DWARF, in a tenth of the memory that libdw keeps them in. */
#ifndef SYMBOLS_LINE_TABLE_H
#define SYMBOLS_LINE_TABLE_H

#include <stdint.h>

#include "base/memory.h"
#include "symbols/line_program.h"

struct line_table {
	struct line_rows rows;
	VECTOR(const char *) files;
};

/* Zero it and set the source. It owns the names of its tables' files. */
struct line_reader {
	struct Dwarf *source;
	struct Dwarf *scratch;
	size_t scratch_rows;
	struct arena names;
};

/* The unit is given by the offset of its first entry. The table stays empty if it has no lines. */
void line_table_read(struct line_table *table, struct line_reader *reader, uint64_t unit);
struct line_row line_table_find(const struct line_table *table, uint64_t address);
/* NULL if it has none of that number. */
const char *line_table_file(const struct line_table *table, uint64_t number);
void line_table_free(struct line_table *table);
void line_reader_free(struct line_reader *reader);

#endif
