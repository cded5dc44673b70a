/*
 * The ELF files of a recording, found and opened through libdwfl. All share one synthetic address
 * space, so that a library is read once however many processes have mapped it. A build without
 * libdw opens none.
 */
#ifndef SYMBOLS_BINARY_H
#define SYMBOLS_BINARY_H

#include <stdint.h>

#include "base/memory.h"
#include "symbols/file_watch.h"
#include "symbols/identity.h"

struct binary_request {
	const char *path; /* as it was mapped */
	const int *live_fd; /* of a running process's own file, or -1; NULL unless it is running */
	const struct build_id *build_id;
	uint32_t tag; /* the caller's */
	struct authors authors; /* of the path */
	struct file_identity identity; /* counts only without a build ID */
	int root; /* as in struct module */
};

/* Why a file cannot be opened. */
enum absence { ABSENT_MISSING, ABSENT_BARRED, ABSENT_OTHER_BUILD };

struct binary {
	struct Dwfl_Module *module;
	struct Elf *elf;
	uint32_t tag;
	struct authors authors; /* of the paths in it and in its debug files */
	int root; /* of those paths, as in struct module */
	struct finder *finder;
	struct build_id build_id;
	uint16_t machine; /* EM_X86_64 and the like */
	bool is_spared; /* it is large, and the pages that have been read of it are given back */
	bool is_unchecked; /* nothing shows that it is the file that was recorded */
	bool is_copy; /* it is read from a copy, which no change of its file reaches */
	struct file_watch file, debug_file;
	uint64_t bias; /* from the file's own addresses to the synthetic ones */
	uint64_t rules_index; /* the synthetic address of .eh_frame_hdr, or 0 */
	VECTOR(struct segment { uint64_t offset, size, address; }) segments;
};

/* Zero it and set the search. It owns its binaries. */
struct binaries {
	struct symbol_search search;
	struct finder *finder;
	struct Dwfl *dwfl;
	VECTOR(struct binary *) all;
	unsigned looks; /* how often their files have been read */
	size_t copied_bytes;
};

/* NULL if the file cannot be opened. */
struct binary *binary_open(struct binaries *binaries, const struct binary_request *request,
			   enum absence *absence);
/* The same file in other binaries, so that what is read of it there can be freed sooner. */
struct binary *binary_open_again(struct binaries *binaries, const struct binary *binary);
/* Whether its files have been written to, so that what was just read may be another program's. */
bool binary_has_changed(const struct binary *binary);
/* Gives back what has been read of its file, if it is spared. All pointers into it still hold. */
void binary_drop_pages(const struct binary *binary);
void binaries_drop_pages(const struct binaries *binaries);
/* Call for each name, line or stack that is read from a file. It drops the pages now and then. */
void binaries_count_look(struct binaries *binaries);
void binaries_free(struct binaries *binaries);
/* NULL if the address is not a synthetic one. */
const struct binary *binary_at(const struct binaries *binaries, uint64_t address);

/* From an offset in the file to a synthetic address, and back. 0 if nothing is loaded there. */
static inline uint64_t binary_address(const struct binary *binary, uint64_t offset)
{
	EACH (segment, binary->segments)
		if (offset - segment->offset < segment->size)
			return offset - segment->offset + segment->address;
	return 0;
}

/* Whether its file ends before the headers of its sections do. */
bool binary_is_cut(const struct binary *binary);
uint64_t binary_offset(const struct binary *binary, uint64_t address);
/* By the index of the unwinding rules: where the last function before an address starts, or 0. */
uint64_t binary_indexed_start(const struct binary *binary, uint64_t address);
/* The file's bytes at a synthetic address, or NULL if it has not that many. */
const unsigned char *binary_bytes(const struct binary *binary, uint64_t address, size_t count);

#endif
