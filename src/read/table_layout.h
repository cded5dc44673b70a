/* Works out, from a table's first lines, its separator, decimal mark, header and columns. */
#ifndef READ_TABLE_LAYOUT_H
#define READ_TABLE_LAYOUT_H

#include "read/source.h"

struct column {
	char *name;
	size_t position; /* among the cells of a row */
};

/* It owns the columns and their names. */
struct table_layout {
	char separator; /* ' ' stands for any run of blanks */
	char decimal_mark; /* 0 if nothing shows it */
	size_t cells; /* in the header */
	size_t header_line; /* from 0 */
	size_t body_offset, body_line;
	/* Those with counts. In a sample file they are ordered Time, Work, metric, Time, ... */
	VECTOR(struct column) columns;
	bool triples;
	size_t left_over; /* columns after a sample file's last whole triple */
	bool names_time_and_work;
};

enum cell { CELL_NUMBER, CELL_MISSING, CELL_TEXT, CELL_AMBIGUOUS };

/* False, with nothing to free, if the text is no table. */
bool table_layout_find(struct table_layout *layout, struct span text,
		       const struct read_options *options);
void table_layout_free(struct table_layout *layout);

/* As field_next(). */
struct span table_cell_next(struct span *line, char separator);
/* *value is NaN unless the cell is a number. */
enum cell table_cell_parse(struct span cell, char decimal_mark, double *value);

#endif
