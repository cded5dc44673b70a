#include "stacks/runtimes/remote.h"

#include <stdlib.h>
#include <string.h>

void remote_forget(struct remote *remote)
{
	memset(remote->addresses, 0, sizeof(remote->addresses));
}

/* A read of a block costs hardly more than that of a word, and frames lie close together. */
static const char *block_at(struct remote *remote, uint64_t start)
{
	size_t slot = hash_mix(0, start / REMOTE_BLOCK_BYTES) % REMOTE_BLOCKS;
	char *block = remote->blocks[slot];

	if (remote->addresses[slot] != start + 1) {
		size_t size =
			start ? remote->read(remote->thread, start, block, REMOTE_BLOCK_BYTES) : 0;

		memset(block + size, 0, REMOTE_BLOCK_BYTES - size);
	}
	remote->addresses[slot] = start + 1;
	return block;
}

void remote_copy(struct remote *remote, uint64_t address, void *buffer, size_t size)
{
	for (size_t done = 0, piece; done < size; done += piece) {
		size_t offset = (address + done) % REMOTE_BLOCK_BYTES;

		piece = MIN(size - done, REMOTE_BLOCK_BYTES - offset);
		memcpy((char *)buffer + done, block_at(remote, address + done - offset) + offset,
		       piece);
	}
}

uint64_t remote_number(struct remote *remote, uint64_t address, size_t size)
{
	unsigned char bytes[sizeof(uint64_t)];
	uint64_t number = 0;

	remote_copy(remote, address, bytes, size);
	while (size--)
		number = number << 8 | bytes[size];
	return number;
}

uint32_t remote_location(struct remote *remote, struct span module, struct span function,
			 unsigned line, enum owner owner)
{
	char *signature = xasprintf("%.*s [%.*s]", (int)function.length, function.at,
				    (int)module.length, module.at);
	struct named_frame frame = { function, module, line };
	uint32_t location = code_locate_by_names(
		remote->code,
		&(struct named_location){ module, span_of(signature), owner, { &frame, 1, 1 } });
	struct module *own = remote->code->modules.at[remote->code->locations.at[location].module];

	authors_add(&own->authors, remote->user);
	own->root = own->root ? own->root : remote->root;
	free(signature);
	return location;
}
