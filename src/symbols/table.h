/* Functions by address. A zeroed table is empty; it owns its names. */
#ifndef SYMBOLS_TABLE_H
#define SYMBOLS_TABLE_H

#include <stdint.h>

#include "base/memory.h"
#include "base/span.h"

enum binding_strength { SYMBOL_WEAK, SYMBOL_LOCAL, SYMBOL_GLOBAL };

struct symbol {
	uint64_t start, size;
	const char *name; /* still mangled */
	enum binding_strength strength;
	uint32_t tag; /* 0 until the table's user sets it */
};

struct symbol_table {
	VECTOR(struct symbol) symbols;
	/* Narrows the search: the last symbol at or before each 2^shift bytes from the first. */
	VECTOR(size_t) marks;
	unsigned shift;
	struct arena names;
};

/* A symbol of size 0 reaches to the next. */
void symbol_table_add(struct symbol_table *table, uint64_t start, uint64_t size, struct span name,
		      enum binding_strength strength);
/* Call before the first search. Of several names for one address it keeps the one that perf would.
 */
void symbol_table_finish(struct symbol_table *table);
struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);
void symbol_table_free(struct symbol_table *table);
/* Without parameters, as perf shows it. For the caller to free. */
char *symbol_demangled(const struct symbol *symbol);

/* Both do nothing if the file cannot be read. */
void symbol_table_read_kallsyms(struct symbol_table *table, const char *path, const char *reference,
				uint64_t *reference_address);
void symbol_table_read_perf_map(struct symbol_table *table, const char *path);

/* Paths come from recordings, so anything but a regular file gives -1. */
int open_regular(const char *path);

#endif
