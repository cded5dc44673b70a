/* An address space. A forked child shares its parent's until either changes. NULL is an empty
 * one. */
#ifndef SYMBOLS_MAPS_H
#define SYMBOLS_MAPS_H

#include <stdint.h>

struct map {
	uint64_t start, end, offset;
	uint32_t module;
};

struct maps;

/* The new map replaces what it overlaps. */
void maps_insert(struct maps **maps, struct map map);
const struct map *maps_find(const struct maps *maps, uint64_t address);
/* Another number after each change. */
uint64_t maps_version(const struct maps *maps);
struct maps *maps_share(struct maps *maps);
void maps_release(struct maps *maps);

#endif
