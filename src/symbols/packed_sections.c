#include "symbols/packed_sections.h"

#ifdef HAVE_ELF
#include <elfutils/libdwfl.h>

#include "symbols/sections.h"

/* The only way to the debug file before libdw has begun on it. It may be the binary itself. */
static Elf *file_of_symbols(const struct binary *binary)
{
	Elf *elf = NULL;

	dwfl_module_getsym_info(binary->module, 0, &(GElf_Sym){ 0 }, &(GElf_Addr){ 0 }, NULL, &elf,
				NULL);
	return elf;
}

/* Unpacks those of the names, and hides the other packed ones. The file is mapped privately. */
static void keep_only(Elf *elf, const char *wanted)
{
	char *file = elf_rawfile(elf, NULL);

	if (!file)
		return;
	EACH_SECTION (section, elf) {
		if (!(section.header.sh_flags & SHF_COMPRESSED) ||
		    !span_starts(section.name, ".debug_"))
			continue;
		if (!span_is_any(span_of(section.name.at + strlen(".debug_")), wanted)) {
			section.header.sh_type = SHT_NOBITS;
			gelf_update_shdr(section.handle, &section.header);
		} else if (elf_compress(section.handle, 0, 0) > 0) {
			memory_drop_pages(file + section.header.sh_offset,
					  (size_t)section.header.sh_size);
		}
	}
}

/* The binary's own sections are shared with the copy of it that is opened for the source. */
void packed_sections_keep_frames(const struct binary *binary)
{
	const char *debug_file = NULL;

	dwfl_module_info(binary->module, NULL, NULL, NULL, NULL, NULL, NULL, &debug_file);

	Elf *elf = debug_file || !search_has_servers() ? file_of_symbols(binary) : NULL;

	if (elf != binary->elf)
		keep_only(elf, "frame");
}

bool packed_sections_have_zstd(const struct binary *binary)
{
	enum { ZSTD = 2 };
	Elf *elf = file_of_symbols(binary);
	GElf_Chdr packing;

	EACH_SECTION (section, elf ? elf : binary->elf)
		if (gelf_getchdr(section.handle, &packing) && packing.ch_type == ZSTD)
			return true;
	return false;
}

void packed_sections_keep_source(const struct binary *binary)
{
	keep_only(file_of_symbols(binary),
		  "abbrev addr frame info line line_str ranges rnglists str str_offsets types");
}

#endif
