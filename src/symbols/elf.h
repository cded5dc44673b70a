/* What an ELF file tells of its functions, through libelf and libdw. */
#ifndef SYMBOLS_ELF_H
#define SYMBOLS_ELF_H

#include "symbols/table.h"

enum { BUILD_ID_BYTES = 20 };

/* Shorter ids are padded with zeros, as old perf.data has them. */
struct build_id {
	unsigned char bytes[BUILD_ID_BYTES];
	size_t size; /* 0 for none */
};

struct segment {
	uint64_t offset, size, address;
};

struct elf_facts {
	struct build_id build_id;
	VECTOR(struct segment) segments;
	char *debug_link;
	bool has_symtab;
};

/* False if it is no ELF file, or this build has no libelf. Free the facts either way. */
bool elf_read_facts(const char *path, struct elf_facts *facts);
void elf_facts_free(struct elf_facts *facts);
void elf_read_symbols(const char *path, struct symbol_table *table);

#endif
