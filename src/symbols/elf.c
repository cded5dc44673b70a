#include "symbols/elf.h"

#ifdef HAVE_ELF
#include <elfutils/libdwfl.h>

#include "base/keys.h"

#include "symbols/instructions.h"
#include "symbols/sections.h"

enum { SYMBOLS_BETWEEN_DROPS = 1 << 14 };

/* Assembly often leaves a function's label without a type. */
static bool is_code(const GElf_Sym *symbol, Elf_Scn *section)
{
	int type = GELF_ST_TYPE(symbol->st_info);
	GElf_Shdr header;

	if (symbol->st_shndx == SHN_UNDEF || type != STT_NOTYPE)
		return symbol->st_shndx != SHN_UNDEF && (type == STT_FUNC || type == STT_GNU_IFUNC);
	return GELF_ST_BIND(symbol->st_info) == STB_GLOBAL && gelf_getshdr(section, &header) &&
	       header.sh_flags & SHF_EXECINSTR;
}

/* A symbol without a size ends with its section, or _init would swallow the PLT after it. */
static uint64_t size_of(const GElf_Sym *symbol, Elf_Scn *section)
{
	GElf_Shdr header;

	if (symbol->st_size || !gelf_getshdr(section, &header) ||
	    header.sh_addr != symbol->st_value || header.sh_size > 256)
		return symbol->st_size;
	return header.sh_size;
}

static void add_functions(const struct binary *binary, struct symbol_table *table)
{
	/* On 32-bit Arm the lowest bit only says that the code is Thumb. */
	uint64_t mask = binary->machine == EM_ARM ? ~1ULL : ~0ULL;
	int count = dwfl_module_getsymtab(binary->module);
	const char *file = NULL;

	for (int i = 1; i < count; i++) {
		GElf_Sym symbol;
		GElf_Addr address;
		Elf *elf;
		const char *name = dwfl_module_getsym_info(binary->module, i, &symbol, &address,
							   NULL, &elf, NULL);

		if (i % SYMBOLS_BETWEEN_DROPS == 1)
			binary_drop_pages(binary);
		if (!name)
			continue;

		int bind = GELF_ST_BIND(symbol.st_info);
		Elf_Scn *section = elf_getscn(elf, symbol.st_shndx);

		if (GELF_ST_TYPE(symbol.st_info) == STT_FILE)
			file = *name ? name : NULL;
		else if (*name && is_code(&symbol, section))
			*APPEND(table->symbols) = (struct symbol){
				.start = address & mask,
				.size = size_of(&symbol, section),
				.name = name,
				.file = bind == STB_LOCAL ? file : NULL,
				.strength = bind == STB_WEAK	 ? SYMBOL_WEAK
					    : bind == STB_GLOBAL ? SYMBOL_GLOBAL
								 : SYMBOL_LOCAL,
			};
	}
}

/* The pointers that the stubs jump through. */
struct stubs {
	struct keys pointers;
	VECTOR(struct symbol) symbols; /* numbered like them; no name until a relocation gives it */
};

/* A stub reaches to the next, or to the end of its section. */
static void find_stubs(const struct binary *binary, const GElf_Shdr *section, struct stubs *stubs)
{
	enum { ALIGNMENT = 8 };
	uint64_t start = section->sh_addr + binary->bias, end = start + section->sh_size;
	size_t first = stubs->symbols.count;

	for (uint64_t at = start; at < end && binary_bytes(binary, at, 1); at += ALIGNMENT) {
		uint64_t pointer = stub_pointer(binary, at);

		if (!pointer || keys_add(&stubs->pointers, pointer) < stubs->symbols.count)
			continue;
		if (stubs->symbols.count > first)
			LAST(stubs->symbols).size = at - LAST(stubs->symbols).start;
		*APPEND(stubs->symbols) =
			(struct symbol){ .start = at, .size = end - at, .is_stub = true };
	}
}

/* A relocation with no symbol has the address of the function that picks an implementation. */
static const char *relocated_name(const struct binary *binary, const struct symbol_table *table,
				  Elf_Scn *symbols, const GElf_Rela *relocation)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	if (!GELF_R_SYM(relocation->r_info)) {
		uint64_t address = (uint64_t)relocation->r_addend + binary->bias;

		EACH (resolver, table->symbols)
			if (resolver->start == address && resolver->name[0] != '_' &&
			    resolver->strength != SYMBOL_LOCAL)
				return resolver->name;
		return NULL;
	}
	return gelf_getshdr(symbols, &header) &&
			       gelf_getsym(elf_getdata(symbols, NULL),
					   (int)GELF_R_SYM(relocation->r_info), &symbol)
		       ? elf_strptr(binary->elf, header.sh_link, symbol.st_name)
		       : NULL;
}

static void name_stubs(const struct binary *binary, const struct symbol_table *table,
		       const struct section *section, struct stubs *stubs)
{
	Elf_Data *data = elf_getdata(section->handle, NULL);
	GElf_Rela relocation;

	for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
		uint32_t number = keys_find(&stubs->pointers, relocation.r_offset + binary->bias);

		if (number < stubs->symbols.count)
			stubs->symbols.at[number].name = relocated_name(
				binary, table, elf_getscn(binary->elf, section->header.sh_link),
				&relocation);
	}
}

static void add_stubs(const struct binary *binary, struct symbol_table *table)
{
	struct stubs stubs = { 0 };

	EACH_SECTION (section, binary->elf)
		if (span_is_any(section.name, ".plt .plt.sec .plt.got .iplt"))
			find_stubs(binary, &section.header, &stubs);
	EACH_SECTION (section, binary->elf)
		if (section.header.sh_type == SHT_RELA)
			name_stubs(binary, table, &section, &stubs);
	EACH (stub, stubs.symbols)
		if (stub->name && *stub->name)
			*APPEND(table->symbols) = *stub;
	keys_free(&stubs.pointers);
	free(stubs.symbols.at);
}

static bool has_full_table(const struct binary *binary)
{
	EACH_SECTION (section, binary->elf)
		if (section.header.sh_type == SHT_SYMTAB)
			return true;
	return false;
}

void elf_read_symbols(const struct binary *binary, const struct go_table *go,
		      struct symbol_table *table)
{
	add_functions(binary, table);
	if (!has_full_table(binary))
		go_table_add_symbols(go, table);
	add_stubs(binary, table);
	binary_drop_pages(binary);
	symbol_table_finish(table);
	binary_drop_pages(binary);
}

#else

void elf_read_symbols(const struct binary *binary, const struct go_table *go,
		      struct symbol_table *table)
{
	(void)binary, (void)go, (void)table;
}

#endif
