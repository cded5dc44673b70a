#include "symbols/binary.h"

#include <string.h>

/* No process has an address with these high bits. Each binary gets 64 GB above them. */
#define FIRST_ADDRESS (1ULL << 56)

enum { ADDRESS_BITS = 36, MAX_BINARIES = 1 << 14, LARGE_FILE_BYTES = 2 << 20 };
/* The largest running program that is copied, and the most that all copies may take. */
enum { MAX_COPY_BYTES = 8 << 20, MAX_COPIED_BYTES = 16 << 20 };

const struct binary *binary_at(const struct binaries *binaries, uint64_t address)
{
	uint64_t number = (address - FIRST_ADDRESS) >> ADDRESS_BITS;

	return number < binaries->all.count && binaries->all.at[number]->elf
		       ? binaries->all.at[number]
		       : NULL;
}

uint64_t binary_offset(const struct binary *binary, uint64_t address)
{
	EACH (segment, binary->segments)
		if (address - segment->address < segment->size)
			return address - segment->address + segment->offset;
	return 0;
}

static int32_t int_at(const unsigned char *bytes)
{
	int32_t value;

	memcpy(&value, bytes, sizeof(value));
	return value;
}

/* All linkers write the same encodings: sorted rows of two 32-bit distances from the index. */
uint64_t binary_indexed_start(const struct binary *binary, uint64_t address)
{
	enum { COUNT_AT = 8, HEADER_BYTES = 12, ROW_BYTES = 8 };
	uint64_t index = binary->rules_index;
	const unsigned char *header = binary_bytes(binary, index, HEADER_BYTES);
	size_t count = header && !memcmp(header, "\x01\x1b\x03\x3b", 4)
			       ? (uint32_t)int_at(header + COUNT_AT)
			       : 0;
	const unsigned char *row = binary_bytes(binary, index + HEADER_BYTES, count * ROW_BYTES);

	if (!count || !row)
		return 0;
	for (; count > 1; count -= count / 2)
		if (index + (uint64_t)int_at(row + count / 2 * ROW_BYTES) <= address)
			row += count / 2 * ROW_BYTES;
	return index + (uint64_t)int_at(row);
}

bool binary_has_changed(const struct binary *binary)
{
	return (!binary->is_copy && file_watch_sees_change(&binary->file)) ||
	       file_watch_sees_change(&binary->debug_file);
}

void binaries_drop_pages(const struct binaries *binaries)
{
	EACH (binary, binaries->all)
		binary_drop_pages(*binary);
}

/* The kernel maps 64 KB around each place that is read. */
void binaries_count_look(struct binaries *binaries)
{
	enum { LOOKS_BETWEEN_DROPS = 128 };

	if (!(++binaries->looks % LOOKS_BETWEEN_DROPS))
		binaries_drop_pages(binaries);
}

#ifdef HAVE_ELF
#include <elfutils/libdwelf.h>
#include <elfutils/libdwfl.h>
#include <errno.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "base/text.h"
#include "symbols/debug_file.h"
#include "symbols/sections.h"

/* What libdwfl's callbacks work with. */
struct finder {
	Dwfl_Callbacks callbacks;
	const struct symbol_search *search;
	VECTOR(char *) images; /* of files that are only in memory */
};

/* Whether the index of the unwinding rules comes after them, in the same segment. */
static bool is_before_index(Elf *elf, const GElf_Shdr *rules)
{
	GElf_Phdr index;

	for (int i = 0; gelf_getphdr(elf, i, &index); i++)
		if (index.p_type == PT_GNU_EH_FRAME)
			return index.p_filesz && index.p_offset > rules->sh_offset &&
			       index.p_offset - rules->sh_offset == index.p_vaddr - rules->sh_addr;
	return false;
}

/*
 * gold and BOLT put the index last. libdw then overlooks it and parses all the rules, which takes a
 * tenth of a second for LLVM. Without the section's name, it goes by the program headers.
 */
static void reveal_index(Elf *elf)
{
	EACH_SECTION (section, elf)
		if (span_is(section.name, ".eh_frame") && is_before_index(elf, &section.header)) {
			section.header.sh_name = 0;
			gelf_update_shdr(section.handle, &section.header);
		}
}

/* The descriptor may be closed afterwards. */
static Elf *map_elf(int fd)
{
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);

	if (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDDONE) || !elf_rawfile(elf, NULL)) {
		elf_end(elf);
		return NULL;
	}
	reveal_index(elf);
	return elf;
}

/* Every process under one kernel has the same vDSO. */
static Elf *own_vdso(struct finder *finder)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel passes it */
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

	if (!header || header->e_ident[EI_CLASS] != ELFCLASS64)
		return NULL;

	size_t size = (size_t)header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;

	return elf_memory(*APPEND(finder->images) = memcpy(xmalloc(size), header, size), size);
}

/* The places in which a program may be, in the order in which they are tried. */
enum place { CACHED_ELF, CACHED_VDSO, CACHED_PLAIN, AS_MAPPED, IN_FLAT_SYMFS, PLACE_COUNT };

static int open_place(const struct symbol_search *search, const struct binary_request *request,
		      enum place place, struct authors *authors)
{
	static const char *const cached[] = { "/elf", "/vdso", "" };

	errno = ENOENT;
	if (place < AS_MAPPED)
		return perf_cache_open(search, request->build_id, cached[place], authors);
	if (place == IN_FLAT_SYMFS)
		return search->symfs
			       ? named_file_open(search->symfs, path_base(request->path), authors)
			       : -1;
	if (request->live_fd)
		return dup(*request->live_fd);
	return *request->path == '/' ? named_file_open(search->symfs, request->path, authors) : -1;
}

/*
 * A program may be rebuilt or stripped before its names are read, at the end of the recording.
 * Package managers do not write into files that exist, so theirs need no copy.
 */
static int copy_if_small(struct binaries *binaries, const struct file_watch *file)
{
	size_t size = (size_t)file->first.st_size;

	if (size > MIN(MAX_COPY_BYTES, MAX_COPIED_BYTES - binaries->copied_bytes) ||
	    text_matches_any("/usr/lib* /usr/bin/* /usr/sbin/* /lib* /bin/* /sbin/*", file->path))
		return -1;
	binaries->copied_bytes += size;
	return file_watch_copy(file);
}

static enum likeness likeness_of(Elf *elf, int fd, const struct binary_request *request,
				 const struct symbol_search *search)
{
	if (request->build_id->size)
		return is_build(elf, request->build_id) ? LIKENESS_SAME : LIKENESS_OTHER;
	if (fd < 0 || (request->live_fd && !request->identity.inode))
		return LIKENESS_SAME;
	return identity_compare(&request->identity, fd, search);
}

/* Lets go of the file that was found, unless it may be the recorded one. fd is -1 for the vDSO. */
static enum likeness keep_if_recorded(struct binary *found, int fd,
				      const struct binary_request *request,
				      const struct symbol_search *search)
{
	enum likeness likeness =
		found->elf ? likeness_of(found->elf, fd, request, search) : LIKENESS_UNKNOWN;

	found->is_unchecked = likeness == LIKENESS_UNKNOWN;
	if (!found->elf || likeness == LIKENESS_OTHER) {
		elf_end(found->elf);
		file_watch_end(&found->file);
		*found = (struct binary){ .tag = request->tag, .authors = request->authors };
	}
	return likeness;
}

static void search_elf(struct binaries *binaries, const struct binary_request *request,
		       struct binary *found, enum absence *absence)
{
	const struct symbol_search *search = &binaries->search;

	for (enum place place = 0; place < PLACE_COUNT && !found->elf; place++) {
		found->authors = request->authors;

		int fd = open_place(search, request, place, &found->authors);

		if (fd < 0) {
			*absence = errno == EPERM ? MAX(*absence, ABSENT_BARRED) : *absence;
			continue;
		}
		file_watch_start(&found->file, fd, request->path);

		int copy = request->live_fd ? copy_if_small(binaries, &found->file) : -1;

		found->is_copy = copy >= 0;
		found->elf = map_elf(found->is_copy ? copy : fd);
		if (keep_if_recorded(found, fd, request, search) == LIKENESS_OTHER)
			*absence = ABSENT_OTHER_BUILD;
		if (copy >= 0)
			close(copy);
		close(fd);
	}
	if (!found->elf && !strcmp(request->path, "[vdso]") &&
	    (request->build_id->size || search->same_kernel)) {
		found->elf = own_vdso(binaries->finder);
		keep_if_recorded(found, -1, request, search);
	}
}

/* What we did not find, a debuginfod server may have. */
static int find_elf(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
		    char **file_name, Elf **elf)
{
	const struct binary *binary = *context;
	const struct finder *finder = binary->finder;

	if (!binary->elf)
		return dwfl_build_id_find_elf(module, context, name, base, file_name, elf);
	*elf = binary->elf;
	*file_name = xasprintf("%s%s", finder->search->symfs ? finder->search->symfs : "", name);
	return -1;
}

/* libdwfl asks a second time for the file that dwz shares among several, once it has the first. */
static int find_debuginfo(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
			  const char *file_name, const char *link, GElf_Word checksum,
			  char **debug_name)
{
	struct binary *binary = *context;
	const struct symbol_search *search = binary->finder->search;
	struct debug_request request = { name, link, checksum, build_id_of(binary->elf),
					 binary->root };
	Dwarf_Addr debug_bias;

	dwfl_module_info(module, NULL, NULL, NULL, &debug_bias, NULL, NULL, NULL);
	if (debug_bias != (Dwarf_Addr)-1) {
		const void *id = NULL;
		ssize_t size = dwelf_dwarf_gnu_debugaltlink(
			dwfl_module_getdwarf(module, &debug_bias), &request.link, &id);

		request.build_id = build_id_from(id, size);
		if (file_name && !search->symfs)
			request.beside = file_name;
	}

	int fd = debug_file_open(search, &request, &binary->authors, debug_name);

	if (fd >= 0 && !binary->debug_file.path)
		file_watch_start(&binary->debug_file, fd, *debug_name ? *debug_name : "");
	/* With no names and no directories, the standard search only asks the servers. */
	return fd >= 0 || !search_has_servers()
		       ? fd
		       : dwfl_standard_find_debuginfo(module, context, name, base, NULL, NULL, 0,
						      debug_name);
}

static void start(struct binaries *binaries)
{
	static char *no_directories = "";
	struct finder *finder = binaries->finder = xmalloc(sizeof(*finder));

	*finder = (struct finder){
		.callbacks = { .find_elf = find_elf,
			       .find_debuginfo = find_debuginfo,
			       .debuginfo_path = &no_directories },
		.search = &binaries->search,
	};
	binaries->dwfl = allocated(dwfl_begin(&finder->callbacks));
}

static void read_headers(struct binary *binary)
{
	GElf_Ehdr header;
	GElf_Phdr segment;

	binary->machine = gelf_getehdr(binary->elf, &header) ? header.e_machine : EM_NONE;
	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++)
		if (segment.p_type == PT_GNU_EH_FRAME)
			binary->rules_index = segment.p_vaddr + binary->bias;
		else if (segment.p_type == PT_LOAD)
			*APPEND(binary->segments) =
				(struct segment){ segment.p_offset, segment.p_filesz,
						  segment.p_vaddr + binary->bias };
}

/* Tells libdwfl of the binary. If that has no file yet, libdwfl asks the servers for the build. */
static struct binary *report(struct binaries *binaries, const struct binary *found,
			     const char *path, const struct build_id *id)
{
	uint64_t base = FIRST_ADDRESS + ((uint64_t)binaries->all.count << ADDRESS_BITS);
	struct binary *binary = *APPEND(binaries->all) = xmalloc(sizeof(*binary));
	void **context;

	*binary = *found;
	dwfl_report_begin_add(binaries->dwfl);
	binary->module = allocated(dwfl_report_module(binaries->dwfl, path, base,
						      base + (1ULL << (ADDRESS_BITS - 1))));
	if (!found->elf)
		dwfl_module_report_build_id(binary->module, id->bytes, id->size, 0);
	dwfl_report_end(binaries->dwfl, NULL, NULL);
	dwfl_module_info(binary->module, &context, NULL, NULL, NULL, NULL, NULL, NULL);
	*context = binary;
	binary->finder = binaries->finder;
	binary->elf = dwfl_module_getelf(binary->module, &binary->bias);
	if (!binary->elf)
		return NULL;
	binary->build_id = build_id_of(binary->elf);
	read_headers(binary);

	size_t size = 0;

	/* The vDSO is small. What libdwfl has found itself need not be a mapping. */
	binary->is_spared = binaries->search.spares_memory && found->elf &&
			    elf_rawfile(binary->elf, &size) && size >= LARGE_FILE_BYTES;
	return binary;
}

struct binary *binary_open(struct binaries *binaries, const struct binary_request *request,
			   enum absence *absence)
{
	struct binary found = { .tag = request->tag };

	*absence = ABSENT_MISSING;
	if (binaries->all.count == MAX_BINARIES)
		return NULL;
	if (!binaries->dwfl)
		start(binaries);
	search_elf(binaries, request, &found, absence);
	found.root = request->root;
	return found.elf || (request->build_id->size && search_has_servers())
		       ? report(binaries, &found, request->path, request->build_id)
		       : NULL;
}

struct binary *binary_open_again(struct binaries *binaries, const struct binary *binary)
{
	const char *path =
		dwfl_module_info(binary->module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

	binaries->search = *binary->finder->search;
	start(binaries);
	return report(binaries,
		      &(struct binary){ .elf = allocated(elf_begin(-1, ELF_C_READ, binary->elf)),
					.tag = binary->tag,
					.authors = binary->authors,
					.root = binary->root },
		      path, &(struct build_id){ .size = 0 });
}

bool binary_is_cut(const struct binary *binary)
{
	GElf_Ehdr header;
	size_t size = 0;

	return elf_rawfile(binary->elf, &size) && gelf_getehdr(binary->elf, &header) &&
	       header.e_shoff + (uint64_t)header.e_shnum * header.e_shentsize > size;
}

const unsigned char *binary_bytes(const struct binary *binary, uint64_t address, size_t count)
{
	size_t size = 0;
	const char *file = elf_rawfile(binary->elf, &size);
	uint64_t offset = binary_offset(binary, address);

	return file && offset && offset < size && count <= size - offset
		       ? (const unsigned char *)file + offset
		       : NULL;
}

/* Only the sections' headers have been written to. */
void binary_drop_pages(const struct binary *binary)
{
	size_t size = 0, sections;
	GElf_Ehdr header;

	if (!binary->is_spared || !gelf_getehdr(binary->elf, &header) ||
	    elf_getshdrnum(binary->elf, &sections))
		return;

	char *file = elf_rawfile(binary->elf, &size);
	size_t start = (size_t)MIN(header.e_shoff, size),
	       end = MIN(start + sections * sizeof(GElf_Shdr), size);

	memory_drop_pages(file, start);
	memory_drop_pages(file + end, size - end);
}

void binaries_free(struct binaries *binaries)
{
	if (!binaries->dwfl)
		return;
	dwfl_end(binaries->dwfl);
	EACH (binary, binaries->all) {
		file_watch_end(&(*binary)->file);
		file_watch_end(&(*binary)->debug_file);
		free((*binary)->segments.at);
		free(*binary);
	}
	EACH (image, binaries->finder->images)
		free(*image);
	free(binaries->all.at);
	free(binaries->finder->images.at);
	free(binaries->finder);
}

#else

struct binary *binary_open(struct binaries *binaries, const struct binary_request *request,
			   enum absence *absence)
{
	(void)binaries, (void)request;
	*absence = ABSENT_MISSING;
	return NULL;
}

bool binary_is_cut(const struct binary *binary)
{
	(void)binary;
	return false;
}

const unsigned char *binary_bytes(const struct binary *binary, uint64_t address, size_t count)
{
	(void)binary, (void)address, (void)count;
	return NULL;
}

void binary_drop_pages(const struct binary *binary)
{
	(void)binary;
}

void binaries_free(struct binaries *binaries)
{
	(void)binaries;
}

#endif
