#include "symbols/sections.h"

#ifdef HAVE_ELF

bool section_next(Elf *elf, struct section *section)
{
	size_t names;

	while ((section->handle = elf_nextscn(elf, section->handle))) {
		if (!gelf_getshdr(section->handle, &section->header))
			continue;

		const char *name = elf_getshdrstrndx(elf, &names)
					   ? NULL
					   : elf_strptr(elf, names, section->header.sh_name);

		section->name = span_of(name ? name : "");
		return true;
	}
	return false;
}

#endif
