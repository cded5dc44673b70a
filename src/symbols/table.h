/* Functions by address. A zeroed table is empty. */
#ifndef SYMBOLS_TABLE_H
#define SYMBOLS_TABLE_H

#include <stdint.h>

#include "base/memory.h"
#include "base/span.h"

enum binding_strength { SYMBOL_WEAK, SYMBOL_LOCAL, SYMBOL_GLOBAL };

struct symbol {
	uint64_t start, size; /* one of size 0 reaches to the next */
	const char *name; /* still mangled */
	const char *file; /* of a static function, if the table tells; else NULL */
	uint8_t strength; /* an enum binding_strength */
	bool is_stub; /* of the PLT, for the function of that name */
	bool has_reserved_alias; /* as write has __write in a C library */
	uint32_t tag, location; /* 0 until the table's user sets them */
};

struct symbol_table {
	VECTOR(struct symbol) symbols;
	/* Narrows the search: the last symbol at or before each 2^shift bytes from the first. */
	VECTOR(uint32_t) marks;
	unsigned shift;
	char *text; /* that the names point into, unless that is a mapped file */
};

/* Call before the first search. Of several names for one address it keeps perf's choice. */
void symbol_table_finish(struct symbol_table *table);
struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t address);
void symbol_table_free(struct symbol_table *table);

#endif
