/* One symbol or section of a file, by its name. */
#ifndef SYMBOLS_EXPORTS_H
#define SYMBOLS_EXPORTS_H

#include "symbols/binary.h"

/* In the file's own addresses. Zeroed, it has none of that name. */
struct elf_extent {
	uint64_t address, size;
};

/* A name that begins with a dot is a section's. */
struct elf_extent elf_find(const struct binary *binary, const char *name);

#endif
