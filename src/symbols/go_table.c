/* The layout is that of pcHeader, functab and _func in Go's runtime, in our own byte order. */
#include "symbols/go_table.h"

#ifdef HAVE_ELF
#include <string.h>

#include "symbols/sections.h"

#define MAGIC_OF_1_18 0xfffffff0
#define MAGIC_OF_1_20 0xfffffff1

/* After 8 bytes, the header has these, each of a pointer's size. */
enum header_field { FUNCTION_COUNT, FILE_COUNT, TEXT, NAMES, UNITS, FILES, VALUES, FUNCTIONS };
enum { WORD_SIZE_AT = 7, FIELDS_AT = 8, ENTRY_BYTES = 8, NAME_AT = 4 };

/* 0 if it is past the end. */
static uint64_t number_at(struct span table, uint64_t offset, size_t size)
{
	uint32_t narrow = 0;
	uint64_t wide = 0;

	if (offset < table.length && size <= table.length - offset)
		memcpy(size == sizeof(wide) ? (void *)&wide : &narrow, table.at + offset, size);
	return wide | narrow;
}

static uint64_t field(struct span table, enum header_field which)
{
	size_t size = table.at[WORD_SIZE_AT] == 4 ? 4 : 8;

	return number_at(table, FIELDS_AT + which * size, size);
}

static void add_functions(struct span go, uint64_t text, struct symbol_table *table)
{
	uint64_t entries = field(go, FUNCTIONS),
		 count = MIN(field(go, FUNCTION_COUNT), go.length / ENTRY_BYTES);

	for (uint64_t at = entries; count--; at += ENTRY_BYTES) {
		uint64_t start = number_at(go, at, 4), end = number_at(go, at + ENTRY_BYTES, 4),
			 name = field(go, NAMES) +
				number_at(go, entries + number_at(go, at + 4, 4) + NAME_AT, 4);

		if (end > start && name < go.length && go.at[name] &&
		    memchr(go.at + name, 0, go.length - (size_t)name))
			*APPEND(table->symbols) =
				(struct symbol){ text + start, end - start, go.at + name,
						 .strength = SYMBOL_GLOBAL };
	}
}

/* From 1.26 on the header leaves out where the code begins. With cgo, C's code comes before it. */
void go_table_add_symbols(const struct binary *binary, struct symbol_table *table)
{
	struct span go = { 0 };
	uint64_t text = 0;
	bool is_linked_by_go = true;

	EACH_SECTION (section, binary->elf) {
		Elf_Data *data = span_is_any(section.name, ".gopclntab .data.rel.ro.gopclntab")
					 ? elf_getdata(section.handle, NULL)
					 : NULL;

		go = data && data->d_buf ? (struct span){ data->d_buf, data->d_size } : go;
		text = span_is(section.name, ".text") ? section.header.sh_addr : text;
		is_linked_by_go &= !span_is(section.name, ".init");
	}

	uint64_t magic = go.length > FIELDS_AT ? number_at(go, 0, 4) : 0;

	if ((magic == MAGIC_OF_1_18 || magic == MAGIC_OF_1_20) &&
	    (field(go, TEXT) || is_linked_by_go))
		add_functions(go, binary->bias + (field(go, TEXT) ? field(go, TEXT) : text), table);
}

#endif
