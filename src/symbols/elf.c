#include "symbols/elf.h"

void elf_facts_free(struct elf_facts *facts)
{
	free(facts->segments.at);
	free(facts->debug_link);
	*facts = (struct elf_facts){ 0 };
}

#ifdef HAVE_ELF
#include <elfutils/libdwelf.h>
#include <gelf.h>
#include <unistd.h>

static bool with_elf(const char *path, void (*read)(Elf *elf, void *into), void *into)
{
	int fd = open_regular(path);

	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	bool is_elf = elf_kind(elf) == ELF_K_ELF;

	if (is_elf)
		read(elf, into);
	elf_end(elf);
	close(fd);
	return is_elf;
}

static void read_facts(Elf *elf, void *into)
{
	struct elf_facts *facts = into;
	const void *id;
	ssize_t id_size = dwelf_elf_gnu_build_id(elf, &id);
	GElf_Word checksum;
	const char *link = dwelf_elf_gnu_debuglink(elf, &checksum);
	GElf_Phdr segment;
	GElf_Shdr header;

	if (id_size > 0) {
		facts->build_id.size = MIN((size_t)id_size, BUILD_ID_BYTES);
		memcpy(facts->build_id.bytes, id, facts->build_id.size);
	}
	facts->debug_link = link ? xstrdup(link) : NULL;
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_LOAD)
			*APPEND(facts->segments) =
				(struct segment){ segment.p_offset, segment.p_filesz,
						  segment.p_vaddr };
	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
		facts->has_symtab |= gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB;
}

bool elf_read_facts(const char *path, struct elf_facts *facts)
{
	*facts = (struct elf_facts){ 0 };
	return with_elf(path, read_facts, facts);
}

/* Assembly often leaves a function's label without a type. */
static bool is_code(Elf *elf, const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	GElf_Shdr header;

	if (symbol->st_shndx == SHN_UNDEF || type != STT_NOTYPE)
		return symbol->st_shndx != SHN_UNDEF && (type == STT_FUNC || type == STT_GNU_IFUNC);
	return GELF_ST_BIND(symbol->st_info) == STB_GLOBAL &&
	       gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &header) &&
	       header.sh_flags & SHF_EXECINSTR;
}

/* A symbol without a size ends with its section, or _init would swallow the PLT after it. */
static uint64_t size_of(Elf *elf, const GElf_Sym *symbol)
{
	GElf_Shdr header;

	if (symbol->st_size || !gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &header) ||
	    header.sh_addr != symbol->st_value || header.sh_size > 256)
		return symbol->st_size;
	return header.sh_size;
}

static void read_symbols(Elf *elf, void *table)
{
	GElf_Ehdr file;
	/* On 32-bit Arm the lowest bit only says that the code is Thumb. */
	uint64_t mask = gelf_getehdr(elf, &file) && file.e_machine == EM_ARM ? ~1ULL : ~0ULL;
	GElf_Shdr header;
	GElf_Sym symbol;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
		if (!gelf_getshdr(section, &header) ||
		    (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
			continue;

		Elf_Data *data = elf_getdata(section, NULL);

		for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
			const char *name = elf_strptr(elf, header.sh_link, symbol.st_name);
			int bind = GELF_ST_BIND(symbol.st_info);

			if (name && *name && is_code(elf, &symbol))
				symbol_table_add(table, symbol.st_value & mask,
						 size_of(elf, &symbol), span_of(name),
						 bind == STB_WEAK     ? SYMBOL_WEAK
						 : bind == STB_GLOBAL ? SYMBOL_GLOBAL
								      : SYMBOL_LOCAL);
		}
	}
}

void elf_read_symbols(const char *path, struct symbol_table *table)
{
	with_elf(path, read_symbols, table);
}

#else

bool elf_read_facts(const char *path, struct elf_facts *facts)
{
	(void)path;
	*facts = (struct elf_facts){ 0 };
	return false;
}

void elf_read_symbols(const char *path, struct symbol_table *table)
{
	(void)path, (void)table;
}

#endif
