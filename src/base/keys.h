/* As base/names.h, for 64-bit keys: each distinct one gets the next number. Zeroed, it is empty. */
#ifndef BASE_KEYS_H
#define BASE_KEYS_H

#include "base/names.h"

struct keys {
	uint64_t *at; /* by number */
	size_t count, room;
	uint32_t *slots; /* number + 1, and above that the high bits of the hash */
	size_t slot_count;
};

uint32_t keys_add(struct keys *keys, uint64_t key);
/* NO_NAME if it is not there. */
uint32_t keys_find(const struct keys *keys, uint64_t key);
/* Removes the key of that number, which the last key then gets. */
void keys_remove(struct keys *keys, uint32_t number);
void keys_free(struct keys *keys);

static inline uint64_t key_of_pair(uint32_t high, uint32_t low)
{
	return (uint64_t)high << 32 | low;
}

#endif
