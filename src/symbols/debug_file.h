/*
 * Finding a program's debug file, in the places that gdb documents. libdwfl's own search would open
 * whatever a debug link names, with our rights, and wait for ever at a named pipe.
 */
#ifndef SYMBOLS_DEBUG_FILE_H
#define SYMBOLS_DEBUG_FILE_H

#include <stdint.h>

#include "symbols/search.h"

struct Elf;

struct debug_request {
	const char *beside; /* the file that has the link, without any symfs in front */
	const char *link; /* or NULL */
	uint32_t checksum; /* as the link has it */
	struct build_id build_id; /* if there is one, the checksum does not count */
	int root; /* as in struct module */
};

/* A descriptor, and in *path a name to free; or -1. The authors are as for named_file_open(). */
int debug_file_open(const struct symbol_search *search, const struct debug_request *request,
		    struct authors *authors, char **path);

/* Of that many bytes, which may be none or an error's -1. */
struct build_id build_id_from(const void *bytes, ssize_t size);
struct build_id build_id_of(struct Elf *elf);
bool is_build(struct Elf *elf, const struct build_id *wanted);

#endif
