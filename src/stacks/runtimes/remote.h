/*
 * A running process, as a runtime's walker sees it. Its memory is untrusted, and may change between
 * two reads. What cannot be read is zeros.
 */
#ifndef STACKS_RUNTIMES_REMOTE_H
#define STACKS_RUNTIMES_REMOTE_H

#include "symbols/exports.h"
#include "symbols/locate.h"

enum { REMOTE_BLOCK_BYTES = 1024, REMOTE_BLOCKS = 32 };

/* The owner sets all but the blocks, which it zeroes. */
struct remote {
	size_t (*read)(pid_t thread, uint64_t address, void *buffer, size_t size);
	/* A symbol or a section of the runtime's file, where it is in the process. */
	struct elf_extent (*find)(const struct remote *remote, const char *name);
	pid_t thread; /* through which it is read */
	uid_t user; /* of the process, who has a say in the paths that it holds */
	int root; /* as in struct module */
	struct code *code;
	const struct maps *maps;
	const struct module *module; /* the runtime's file */
	uint64_t bias; /* from that file's own addresses to the process's */
	struct go_table go; /* with the process's addresses */

	uint64_t addresses[REMOTE_BLOCKS]; /* of the blocks that have been read, + 1; or 0 */
	char blocks[REMOTE_BLOCKS][REMOTE_BLOCK_BYTES];
};

/* Call before each walk. */
void remote_forget(struct remote *remote);
void remote_copy(struct remote *remote, uint64_t address, void *buffer, size_t size);
/* Of 1 to 8 bytes, the lowest first. */
uint64_t remote_number(struct remote *remote, uint64_t address, size_t size);
/* The location of a function that has only names. The module is the file, if there is a line. */
uint32_t remote_location(struct remote *remote, struct span module, struct span function,
			 unsigned line, enum owner owner);

static inline uint64_t remote_word(struct remote *remote, uint64_t address)
{
	return remote_number(remote, address, sizeof(uint64_t));
}

#endif
