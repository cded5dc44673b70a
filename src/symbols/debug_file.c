#include "symbols/debug_file.h"

#ifdef HAVE_ELF
#include <elfutils/libdwelf.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/memory.h"
#include "base/text.h"

#define DEBUG_DIRECTORY "/usr/lib/debug"

struct build_id build_id_from(const void *bytes, ssize_t size)
{
	struct build_id id = { 0 };

	if (size > 0) {
		id.size = MIN((size_t)size, BUILD_ID_BYTES);
		memcpy(id.bytes, bytes, id.size);
	}
	return id;
}

struct build_id build_id_of(Elf *elf)
{
	const void *bytes = NULL;
	ssize_t size = dwelf_elf_gnu_build_id(elf, &bytes);

	return build_id_from(bytes, size);
}

bool is_build(Elf *elf, const struct build_id *wanted)
{
	struct build_id id = build_id_of(elf);

	return !memcmp(id.bytes, wanted->bytes, sizeof(id.bytes));
}

/* Closes the file unless it is the one that is asked for. */
static int if_wanted(int fd, const struct debug_request *request)
{
	if (fd < 0)
		return -1;

	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	size_t size = 0;
	const char *bytes = elf_rawfile(elf, &size);
	bool is_wanted = request->build_id.size
				 ? is_build(elf, &request->build_id)
				 : bytes && (!request->link || crc32_z(0, (const Bytef *)bytes,
								       size) == request->checksum);

	elf_end(elf);
	if (!is_wanted)
		close(fd);
	return is_wanted ? fd : -1;
}

int debug_file_open(const struct symbol_search *search, const struct debug_request *request,
		    struct authors *authors, char **path)
{
	const char *beside = request->beside, *base = path_base(beside);
	int length = (int)(base - beside), fd = -1;
	char *name = request->link ? xstrdup(request->link) : xasprintf("%s.debug", base);
	char *places[] = { build_id_path(DEBUG_DIRECTORY, &request->build_id, ".debug"),
			   xasprintf("%.*s%s", *name == '/' ? 0 : length, beside, name),
			   xasprintf("%.*s.debug/%s", length, beside, name),
			   xasprintf(DEBUG_DIRECTORY "%.*s%s", length, beside, name),
			   xasprintf(DEBUG_DIRECTORY "/%s", name) };
	struct authors tried = *authors;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		/* A link may have the name of the program itself. */
		if (fd < 0 && *places[i] == '/' && strcmp(places[i], beside) != 0) {
			tried = *authors;
			fd = if_wanted(search_open(search, request->root, places[i], &tried),
				       request);
			if (fd >= 0)
				*path = xasprintf("%s%s", search->symfs ? search->symfs : "",
						  places[i]);
		}
		free(places[i]);
	}
	free(name);
	if (fd < 0) {
		tried = *authors;
		fd = if_wanted(perf_cache_open(search, &request->build_id, "/debug", &tried),
			       request);
	}
	if (fd >= 0)
		*authors = tried;
	return fd;
}

#endif
