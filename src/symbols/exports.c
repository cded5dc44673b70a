#include "symbols/exports.h"

#ifdef HAVE_ELF
#include <string.h>

#include "symbols/sections.h"

static struct elf_extent find_in_table(Elf *elf, const struct section *table, const char *name)
{
	Elf_Data *data = elf_getdata(table->handle, NULL);
	GElf_Sym symbol;

	for (int i = 1; gelf_getsym(data, i, &symbol); i++) {
		const char *own = symbol.st_shndx == SHN_UNDEF
					  ? NULL
					  : elf_strptr(elf, table->header.sh_link, symbol.st_name);

		if (own && !strcmp(own, name))
			return (struct elf_extent){ symbol.st_value, symbol.st_size };
	}
	return (struct elf_extent){ 0 };
}

struct elf_extent elf_find(const struct binary *binary, const char *name)
{
	struct elf_extent found = { 0 };

	EACH_SECTION (section, binary->elf) {
		if (span_is(section.name, name))
			return (struct elf_extent){ section.header.sh_addr,
						    section.header.sh_size };
		if (*name != '.' &&
		    (section.header.sh_type == SHT_DYNSYM || section.header.sh_type == SHT_SYMTAB))
			found = find_in_table(binary->elf, &section, name);
		if (found.address)
			break;
	}
	return found;
}

#else

struct elf_extent elf_find(const struct binary *binary, const char *name)
{
	(void)binary, (void)name;
	return (struct elf_extent){ 0 };
}

#endif
