/* The table of functions that Go's runtime needs, and that a stripped program therefore keeps. */
#ifndef SYMBOLS_GO_TABLE_H
#define SYMBOLS_GO_TABLE_H

#include "symbols/binary.h"
#include "symbols/table.h"

/* Of Go 1.18 or later. Its bytes are empty for any other program. */
struct go_table {
	struct span bytes;
	uint64_t text; /* the address at which the code begins; all others here are of the same
			  space */
	bool is_of_go; /* perhaps of a version that is unknown */
};

/* Its name is NULL if there is none. */
struct go_function {
	const char *name;
	uint64_t start, end;
	uint64_t entry; /* its offset in the table */
};

/* With synthetic addresses. */
struct go_table go_table_of(const struct binary *binary);
void go_table_add_symbols(const struct go_table *go, struct symbol_table *table);
struct go_function go_table_find(const struct go_table *go, uint64_t address);
/* The bytes that it has on the stack there, below its return address; -1 if that is unknown. */
int32_t go_frame_bytes(const struct go_table *go, const struct go_function *function,
		       uint64_t address);
/* Returns its file, or NULL. Code that is inlined from another file has the function's first line.
 */
const char *go_source(const struct go_table *go, const struct go_function *function,
		      uint64_t address, unsigned *line);
/* Whether it is of the runtime or the standard library. */
bool go_function_is_standard(const char *name);

#endif
