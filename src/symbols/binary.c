#include "symbols/binary.h"

/* No process has an address with these high bits. Each binary gets 64 GB above them. */
#define FIRST_ADDRESS (1ULL << 56)

enum { ADDRESS_BITS = 36, MAX_BINARIES = 1 << 14, LARGE_FILE_BYTES = 2 << 20 };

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
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/debug_file.h"
#include "symbols/sections.h"

/* What libdwfl's callbacks work with. */
struct finder {
	Dwfl_Callbacks callbacks;
	const struct symbol_search *search;
	Elf *found; /* for the module that is being opened */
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

/* It keeps no descriptor, as a recording of a whole machine has more files than may be open. */
static Elf *map_elf(int fd, time_t *changed_at)
{
	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	struct stat status;

	if (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDDONE) || !elf_rawfile(elf, NULL) ||
	    fstat(fd, &status)) {
		elf_end(elf);
		return NULL;
	}
	*changed_at = status.st_mtime;
	reveal_index(elf);
	return elf;
}

/* Every process under one kernel has the same. */
static Elf *own_vdso(struct finder *finder)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): that is how the kernel passes it */
	const Elf64_Ehdr *header = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR);

	if (!header || header->e_ident[EI_CLASS] != ELFCLASS64)
		return NULL;

	size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;

	return elf_memory(*APPEND(finder->images) = memcpy(xmalloc(size), header, size), size);
}

/* Without a build id, only its date can tell that a file is not the one that ran. */
static Elf *if_recorded(Elf *elf, time_t changed_at, const struct symbol_search *search,
			const struct build_id *id, enum absence *absence)
{
	bool is_newer = search->recorded_at && changed_at > search->recorded_at && !search->symfs &&
			!search->other_host;

	if (!elf || (id->size ? is_build(elf, id) : !is_newer))
		return elf;
	*absence = ABSENT_OTHER_BUILD;
	elf_end(elf);
	return NULL;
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
			       ? named_file_open(search->symfs, basename(request->path), authors)
			       : -1;
	if (request->live_fd)
		return dup(*request->live_fd);
	return *request->path == '/' ? named_file_open(search->symfs, request->path, authors) : -1;
}

static Elf *search_elf(struct finder *finder, const struct binary_request *request,
		       struct authors *authors, enum absence *absence)
{
	const struct symbol_search *search = finder->search;
	const struct build_id *id = request->build_id;
	time_t changed_at = 0;
	Elf *elf = NULL;

	for (enum place place = 0; place < PLACE_COUNT && !elf; place++) {
		*authors = request->authors;

		int fd = open_place(search, request, place, authors);

		if (fd < 0) {
			*absence = errno == EPERM ? MAX(*absence, ABSENT_BARRED) : *absence;
			continue;
		}
		elf = map_elf(fd, &changed_at);
		elf = if_recorded(elf, changed_at, search, id, absence);
		close(fd);
	}
	if (!elf && !strcmp(request->path, "[vdso]") && (id->size || search->same_kernel))
		elf = if_recorded(own_vdso(finder), 0, search, id, &(enum absence){ 0 });
	return elf;
}

/* What we did not find, a debuginfod server may have. */
static int find_elf(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
		    char **file_name, Elf **elf)
{
	const struct finder *finder = ((const struct binary *)*context)->finder;

	if (!finder->found)
		return dwfl_build_id_find_elf(module, context, name, base, file_name, elf);
	*elf = finder->found;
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
	struct debug_request request = { name, link, checksum, build_id_of(binary->elf) };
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
		if (segment.p_type == PT_LOAD)
			*APPEND(binary->segments) =
				(struct segment){ segment.p_offset, segment.p_filesz,
						  segment.p_vaddr + binary->bias };
}

static struct binary *report(struct binaries *binaries, const struct binary_request *request)
{
	uint64_t base = FIRST_ADDRESS + ((uint64_t)binaries->all.count << ADDRESS_BITS);
	struct binary *binary = *APPEND(binaries->all) = xcalloc(1, sizeof(*binary));
	void **context;

	dwfl_report_begin_add(binaries->dwfl);
	binary->module = allocated(dwfl_report_module(binaries->dwfl, request->path, base,
						      base + (1ULL << (ADDRESS_BITS - 1))));
	if (!binaries->finder->found)
		dwfl_module_report_build_id(binary->module, request->build_id->bytes,
					    request->build_id->size, 0);
	dwfl_report_end(binaries->dwfl, NULL, NULL);
	dwfl_module_info(binary->module, &context, NULL, NULL, NULL, NULL, NULL, NULL);
	*context = binary;
	binary->finder = binaries->finder;
	binary->tag = request->tag;
	binary->authors = request->authors;
	binary->elf = dwfl_module_getelf(binary->module, &binary->bias);
	if (!binary->elf)
		return NULL;
	read_headers(binary);

	size_t size = 0;

	/* The vDSO is small. What libdwfl has found itself need not be a mapping. */
	binary->is_spared = binaries->search.spares_memory && binaries->finder->found &&
			    elf_rawfile(binary->elf, &size) && size >= LARGE_FILE_BYTES;
	return binary;
}

struct binary *binary_open(struct binaries *binaries, const struct binary_request *request,
			   enum absence *absence)
{
	struct binary_request found = *request;

	*absence = ABSENT_MISSING;
	if (binaries->all.count == MAX_BINARIES)
		return NULL;
	if (!binaries->dwfl)
		start(binaries);
	binaries->finder->found = search_elf(binaries->finder, request, &found.authors, absence);
	return binaries->finder->found || (request->build_id->size && search_has_servers())
		       ? report(binaries, &found)
		       : NULL;
}

struct binary *binary_open_again(struct binaries *binaries, const struct binary *binary)
{
	const char *path =
		dwfl_module_info(binary->module, NULL, NULL, NULL, NULL, NULL, NULL, NULL);

	binaries->search = *binary->finder->search;
	start(binaries);
	binaries->finder->found = allocated(elf_begin(-1, ELF_C_READ, binary->elf));
	return report(binaries,
		      &(struct binary_request){ path, NULL, &(struct build_id){ .size = 0 },
						binary->tag, binary->authors });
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
	size_t start = MIN(header.e_shoff, size),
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
