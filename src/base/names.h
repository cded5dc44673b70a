/* Interning: each distinct string of bytes gets the next number, from 0. A zeroed table is
 * empty. */
#ifndef BASE_NAMES_H
#define BASE_NAMES_H

#include <stdint.h>

#include "base/memory.h"
#include "base/span.h"

#define NO_NAME UINT32_MAX

struct names {
	struct span *at; /* by number; it owns the text, which ends in a NUL and never moves */
	size_t count, room;
	uint32_t *slots; /* number + 1 */
	size_t slot_count;
	struct arena text;
};

uint64_t hash_bytes(const void *bytes, size_t length);
uint32_t names_add(struct names *names, struct span name);
uint32_t names_find(const struct names *names, struct span name);
void names_free(struct names *names);

/* Takes one more word into a hash. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
	hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
	return hash ^ hash >> 29;
}

/* Lets a value without padding, such as a pair of numbers, serve as a name. */
#define KEY(value) ((struct span){ (const char *)&(value), sizeof(value) })

#endif
