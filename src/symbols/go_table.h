/* The table of functions that Go's runtime needs, and that a stripped program therefore keeps. */
#ifndef SYMBOLS_GO_TABLE_H
#define SYMBOLS_GO_TABLE_H

#include "symbols/binary.h"
#include "symbols/table.h"

/* Adds the functions of a program of Go 1.18 or later, and nothing for any other. */
void go_table_add_symbols(const struct binary *binary, struct symbol_table *table);

#endif
