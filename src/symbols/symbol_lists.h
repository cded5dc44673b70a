/* Functions that are listed as text: the kernel's in kallsyms, and generated ones in a perf map. */
#ifndef SYMBOLS_SYMBOL_LISTS_H
#define SYMBOLS_SYMBOL_LISTS_H

#include "symbols/table.h"

/*
 * Parsing all of a kernel's symbols would take most of a short report's time. They are in order but
 * for those of modules and BPF programs, so only the pieces that are asked for are read.
 * Zeroed, it has none.
 */
struct kallsyms {
	struct span text;
	bool is_mapped;
	VECTOR(struct kallsyms_piece {
		uint64_t address; /* of its first line */
		size_t offset;
		struct symbol_table table; /* without text until it is read */
	}) pieces; /* the last has all that is not in order */
};

/*
 * Returns whether it has any symbols. Without the privilege, every address reads as 0. This and
 * perf_map_read() close the descriptor, which may be -1.
 */
bool kallsyms_open(struct kallsyms *kallsyms, int fd);
/* 0 if there is no such symbol. */
uint64_t kallsyms_address_of(const struct kallsyms *kallsyms, const char *name);
struct symbol *kallsyms_find(struct kallsyms *kallsyms, uint64_t address);
void kallsyms_free(struct kallsyms *kallsyms);

/* The table is finished, and empty if the file cannot be read. */
void perf_map_read(struct symbol_table *table, int fd);
/* The same for the code that a jitdump file has loaded, in our own byte order. */
void jitdump_read(struct symbol_table *table, int fd);

#endif
