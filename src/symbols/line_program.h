/* Runs a line program of DWARF 2 to 5. */
#ifndef SYMBOLS_LINE_PROGRAM_H
#define SYMBOLS_LINE_PROGRAM_H

#include <stdint.h>

#include "base/memory.h"
#include "base/span.h"

struct line_row {
	uint64_t address; /* it holds up to the next row's */
	uint32_t file, line; /* the line is 0 if there is none */
};

struct line_rows {
	struct line_row *at;
	size_t count, room;
};

/* Appends the rows of the program that the bytes begin with, as far as it is whole. */
void line_program_run(struct line_rows *rows, struct span bytes, bool is_big_endian);

#endif
