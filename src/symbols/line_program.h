/* Runs a line program of DWARF 2 to 5. */
#ifndef SYMBOLS_LINE_PROGRAM_H
#define SYMBOLS_LINE_PROGRAM_H

#include "base/span.h"
#include "symbols/line_table.h"

/* Gives the table the rows of the program that the bytes begin with, as far as it is whole. */
void line_program_run(struct line_table *table, struct span bytes, bool is_big_endian);

#endif
