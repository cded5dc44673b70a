#include "symbols/binary.h"

#include "base/text.h"

/* No process has an address with these high bits. Each binary gets 64 GB above them. */
#define FIRST_ADDRESS (1ULL << 56)

enum { ADDRESS_BITS = 36, MAX_BINARIES = 1 << 14, LARGE_FILE_BYTES = 2 << 20 };

char *perf_cache_path(const struct symbol_search *search, const struct build_id *id,
		      const char *suffix)
{
	const char *own = getenv("PERF_BUILDID_DIR"), *home = getenv("HOME");
	char *path = own && !search->symfs
			     ? xasprintf("%s/.build-id/", own)
			     : xasprintf("%s/.debug/.build-id/", search->symfs ? search->symfs
								 : home	       ? home
									       : "");

	for (size_t i = 0; i < id->size; i++)
		text_append(&path, i ? "%02x" : "%02x/", id->bytes[i]);
	text_append(&path, "%s", suffix);
	return path;
}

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
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "symbols/sections.h"
#include "symbols/table.h"

/* What libdwfl's callbacks work with. */
struct finder {
	Dwfl_Callbacks callbacks;
	char *debug_path;
	const struct symbol_search *search;
	Elf *found; /* for the module that is being opened */
	VECTOR(char *) images; /* of files that are only in memory */
};

static struct build_id build_id_of(Elf *elf)
{
	struct build_id id = { 0 };
	const void *bytes;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	if (size > 0) {
		id.size = MIN((size_t)size, BUILD_ID_BYTES);
		memcpy(id.bytes, bytes, id.size);
	}
	return id;
}

static bool is_build(Elf *elf, const struct build_id *wanted)
{
	struct build_id id = build_id_of(elf);

	return !memcmp(id.bytes, wanted->bytes, sizeof(id.bytes));
}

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
static Elf *map_elf(const char *path, time_t *changed_at)
{
	int fd = open_regular(path);
	Elf *elf = fd < 0 ? NULL : elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
	struct stat status;

	if (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDDONE) || !elf_rawfile(elf, NULL) ||
	    fstat(fd, &status)) {
		elf_end(elf);
		elf = NULL;
	} else {
		*changed_at = status.st_mtime;
		reveal_index(elf);
	}
	if (fd >= 0)
		close(fd);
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
			const struct build_id *id, bool *is_other_build)
{
	bool is_newer = search->recorded_at && changed_at > search->recorded_at && !search->symfs &&
			!search->other_host;

	if (!elf || (id->size ? is_build(elf, id) : !is_newer))
		return elf;
	*is_other_build = true;
	elf_end(elf);
	return NULL;
}

static Elf *search_elf(struct finder *finder, const struct binary_request *request,
		       bool *is_other_build)
{
	static const char *const cached[] = { "/elf", "/vdso", "" };
	const struct symbol_search *search = finder->search;
	const struct build_id *id = request->build_id;
	VECTOR(char *) paths = { 0 };
	time_t changed_at = 0;
	Elf *elf = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(cached) && id->size; i++)
		*APPEND(paths) = perf_cache_path(search, id, cached[i]);
	if (request->live_path)
		*APPEND(paths) = xstrdup(request->live_path);
	else if (request->path[0] == '/')
		*APPEND(paths) =
			xasprintf("%s%s", search->symfs ? search->symfs : "", request->path);
	if (search->symfs)
		*APPEND(paths) = xasprintf("%s/%s", search->symfs, basename(request->path));
	EACH (path, paths) {
		if (!elf) {
			elf = map_elf(*path, &changed_at);
			elf = if_recorded(elf, changed_at, search, id, is_other_build);
		}
		free(*path);
	}
	free(paths.at);
	if (!elf && !strcmp(request->path, "[vdso]") && (id->size || search->same_kernel))
		elf = if_recorded(own_vdso(finder), 0, search, id, &(bool){ false });
	return elf;
}

/* The name is where its debug link starts from. What we did not find, a debuginfod server may have.
 */
static int find_elf(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
		    char **file_name, Elf **elf)
{
	struct finder *finder = *context;

	if (!finder->found)
		return dwfl_build_id_find_elf(module, context, name, base, file_name, elf);
	*elf = finder->found;
	*file_name = xasprintf("%s%s", finder->search->symfs ? finder->search->symfs : "", name);
	return -1;
}

static int open_cached_debug_file(const struct finder *finder, Dwfl_Module *module)
{
	GElf_Addr bias;
	struct build_id id = build_id_of(dwfl_module_getelf(module, &bias));
	char *path = perf_cache_path(finder->search, &id, "/debug");
	int fd = id.size ? open_regular(path) : -1;

	free(path);
	return fd;
}

bool binaries_have_servers(void)
{
	const char *servers = getenv("DEBUGINFOD_URLS");

	return servers && *servers;
}

/* In one of the places that gdb documents. */
static bool linked_file_exists(const struct finder *finder, const char *file_name, const char *link)
{
	const char *symfs = finder->search->symfs ? finder->search->symfs : "";
	int length = (int)(basename(file_name) - file_name), root = MIN((int)strlen(symfs), length);
	char *name = link ? xstrdup(link) : xasprintf("%s.debug", basename(file_name));
	char *paths[] = { xasprintf("%.*s%s", length, file_name, name),
			  xasprintf("%.*s.debug/%s", length, file_name, name),
			  xasprintf("%s/usr/lib/debug%.*s%s", symfs, length - root,
				    file_name + root, name) };
	bool exists = false;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		exists |= !access(paths[i], R_OK);
		free(paths[i]);
	}
	free(name);
	return exists;
}

/* libdwfl asks a second time for the file that dwz shares among several, once it has the first. */
static int find_debuginfo(Dwfl_Module *module, void **context, const char *name, Dwarf_Addr base,
			  const char *file_name, const char *link, GElf_Word checksum,
			  char **debug_name)
{
	Dwarf_Addr debug_bias;

	dwfl_module_info(module, NULL, NULL, NULL, &debug_bias, NULL, NULL, NULL);

	/* Where the standard search finds nothing, it loads curl, for a quarter of a short run. */
	bool is_first = debug_bias == (Dwarf_Addr)-1,
	     goes_by_id = is_first && !binaries_have_servers() && file_name &&
			  !linked_file_exists(*context, file_name, link);
	int fd = (goes_by_id ? dwfl_build_id_find_debuginfo : dwfl_standard_find_debuginfo)(
		module, context, name, base, file_name, link, checksum, debug_name);

	return fd < 0 && is_first ? open_cached_debug_file(*context, module) : fd;
}

static void start(struct binaries *binaries)
{
	struct finder *finder = binaries->finder = xmalloc(sizeof(*finder));
	const char *symfs = binaries->search.symfs;

	*finder = (struct finder){
		.callbacks = { .find_elf = find_elf,
			       .find_debuginfo = find_debuginfo,
			       .debuginfo_path = &finder->debug_path },
		.debug_path = xasprintf(":.debug:%s/usr/lib/debug", symfs ? symfs : ""),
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
	*context = binaries->finder;
	binary->tag = request->tag;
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
			   bool *is_other_build)
{
	*is_other_build = false;
	if (binaries->all.count == MAX_BINARIES)
		return NULL;
	if (!binaries->dwfl)
		start(binaries);
	binaries->finder->found = search_elf(binaries->finder, request, is_other_build);
	return binaries->finder->found || (request->build_id->size && binaries_have_servers())
		       ? report(binaries, request)
		       : NULL;
}

struct binary *binary_open_again(struct binaries *binaries, const struct binary *binary)
{
	void **finder;
	const char *path =
		dwfl_module_info(binary->module, &finder, NULL, NULL, NULL, NULL, NULL, NULL);

	binaries->search = *((const struct finder *)*finder)->search;
	start(binaries);
	binaries->finder->found = allocated(elf_begin(-1, ELF_C_READ, binary->elf));
	return report(binaries, &(struct binary_request){
					path, NULL, &(struct build_id){ .size = 0 }, binary->tag });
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
	free(binaries->finder->debug_path);
	free(binaries->finder);
}

#else

struct binary *binary_open(struct binaries *binaries, const struct binary_request *request,
			   bool *is_other_build)
{
	(void)binaries, (void)request;
	*is_other_build = false;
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
