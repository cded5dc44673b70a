/* The functions of an ELF file: from its symbols, its debug file's, .gnu_debugdata and its PLT. */
#ifndef SYMBOLS_ELF_H
#define SYMBOLS_ELF_H

#include "symbols/go_table.h"

/* The table is finished, and its names last as long as the binary. */
void elf_read_symbols(const struct binary *binary, const struct go_table *go,
		      struct symbol_table *table);

#endif
