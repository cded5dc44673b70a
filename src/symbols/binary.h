/*
 * The ELF files of a recording, found and opened through libdwfl. All share one made-up address
 * space, so that a library is read once however many processes have mapped it. A build without
 * libdw opens none.
 */
#ifndef SYMBOLS_BINARY_H
#define SYMBOLS_BINARY_H

#include <stdint.h>
#include <time.h>

#include "base/memory.h"

enum { BUILD_ID_BYTES = 20 };

/* Shorter ids are padded with zeros, as old perf.data has them. */
struct build_id {
	unsigned char bytes[BUILD_ID_BYTES];
	size_t size; /* 0 for none */
};

struct symbol_search {
	const char *symfs; /* a directory that stands for the recording machine's root, or NULL */
	const char *kallsyms; /* or NULL */
	bool same_kernel; /* the recording's kernel has this one's release */
	bool other_host;
	bool spares_memory; /* at the price of reading parts of large files again */
	time_t recorded_at; /* no later than this; 0 if unknown */
};

struct binary_request {
	const char *path; /* as it was mapped */
	const char *live_path; /* where a running process's own file can be opened, or NULL */
	const struct build_id *build_id;
	uint32_t tag; /* the caller's */
};

struct binary {
	struct Dwfl_Module *module;
	struct Elf *elf;
	uint32_t tag;
	uint16_t machine; /* EM_X86_64 and the like */
	bool is_spared; /* it is large, and the pages that have been read of it are given back */
	uint64_t bias; /* from the file's own addresses to the made-up ones */
	VECTOR(struct segment { uint64_t offset, size, address; }) segments;
};

/* Zero it and set the search. It owns its binaries. */
struct binaries {
	struct symbol_search search;
	struct finder *finder;
	struct Dwfl *dwfl;
	VECTOR(struct binary *) all;
	unsigned looks; /* into their files */
};

/* NULL if it is not to be had; *is_other_build then says whether another was in its place. */
struct binary *binary_open(struct binaries *binaries, const struct binary_request *request,
			   bool *is_other_build);
/* The same file in other binaries, so that what is read of it there can be freed sooner. */
struct binary *binary_open_again(struct binaries *binaries, const struct binary *binary);
/* Gives back what has been read of its file, if it is spared. All pointers into it still hold. */
void binary_drop_pages(const struct binary *binary);
void binaries_drop_pages(const struct binaries *binaries);
/* Call for each name or line that is read from a file. It drops the pages now and then. */
void binaries_count_look(struct binaries *binaries);
void binaries_free(struct binaries *binaries);
/* Whether a debug file may have to be fetched from debuginfod. */
bool binaries_have_servers(void);
/* NULL if the address is not a made-up one. */
const struct binary *binary_at(const struct binaries *binaries, uint64_t address);

/* From an offset in the file to a made-up address, and back. 0 if nothing is loaded there. */
static inline uint64_t binary_address(const struct binary *binary, uint64_t offset)
{
	EACH (segment, binary->segments)
		if (offset - segment->offset < segment->size)
			return offset - segment->offset + segment->address;
	return 0;
}

uint64_t binary_offset(const struct binary *binary, uint64_t address);
/* The file's bytes at a made-up address, or NULL if it has not that many. */
const unsigned char *binary_bytes(const struct binary *binary, uint64_t address, size_t count);

/* Where perf record keeps a copy by build id, for the caller to free. */
char *perf_cache_path(const struct symbol_search *search, const struct build_id *id,
		      const char *suffix);

#endif
