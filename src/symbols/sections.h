/* The sections of an ELF file, with their names. */
#ifndef SYMBOLS_SECTIONS_H
#define SYMBOLS_SECTIONS_H

#include "base/span.h"

#ifdef HAVE_ELF
#include <gelf.h>

struct section {
	Elf_Scn *handle;
	GElf_Shdr header;
	struct span name; /* empty if it has none */
};

#define EACH_SECTION(section, elf) \
	for (struct section section = { 0 }; section_next((elf), &(section));)

/* Passes over those whose header cannot be read. */
bool section_next(Elf *elf, struct section *section);

#endif
#endif
