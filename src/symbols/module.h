/* A program, a library, the kernel or generated code, and the search for its symbols. */
#ifndef SYMBOLS_MODULE_H
#define SYMBOLS_MODULE_H

#include "symbols/elf.h"

#define KERNEL_MODULE "[kernel.kallsyms]"

struct symbol_search {
	const char *symfs; /* a directory that stands for the recording machine's root, or NULL */
	const char *kallsyms; /* or NULL */
	bool same_kernel; /* the recording's kernel has this one's release */
};

enum module_state { MODULE_UNREAD, MODULE_READ, MODULE_MISSING, MODULE_OTHER_BUILD };

/* Zero it and set the path, which stays the caller's; then what else the recording tells. */
struct module {
	const char *path;
	struct build_id build_id;
	const char *reference; /* a kernel symbol, and where it was when recording */
	uint64_t reference_address;

	enum module_state state;
	struct symbol_table table;
	struct elf_facts facts;
	uint64_t slide; /* from the recorded kernel's addresses to the table's */
};

/* Reads the symbols at the first call. offset is into the mapped file. NULL if no function is
 * there. */
struct symbol *module_symbol(struct module *module, const struct symbol_search *search,
			     uint64_t address, uint64_t offset);
void module_free(struct module *module);

#endif
