#include "symbols/maps.h"

#include <string.h>

#include "base/names.h"

enum { REGION_BITS = 20, REGIONS = 1024 };

struct maps {
	VECTOR(struct map) list; /* sorted, and none overlaps another */
	size_t users;
	uint64_t version;
	/* A chain of code without frame pointers is mostly other numbers, and this rules most
	 * out. */
	uint64_t may_have[REGIONS / 64];
};

/* How many maps end at or before the address. */
static inline size_t maps_before(const struct maps *maps, uint64_t address)
{
	const struct map *first = maps->list.at;
	size_t count = maps->list.count, before = 0;

	/* No branch depends on the address, which the predictor could not guess. */
	for (; count > 1; count -= count / 2)
		before += count / 2 & -(size_t)(first[before + count / 2 - 1].end <= address);
	return before + (count && first[before].end <= address);
}

static struct maps *own_copy(struct maps *shared)
{
	if (shared && shared->users == 1)
		return shared;

	struct maps *maps = xcalloc(1, sizeof(*maps));

	maps->users = 1;
	if (shared) {
		EACH (map, shared->list)
			*APPEND(maps->list) = *map;
		maps->version = shared->version;
		memcpy(maps->may_have, shared->may_have, sizeof(maps->may_have));
		shared->users--;
	}
	return maps;
}

void maps_insert(struct maps **owner, struct map map)
{
	if (map.end <= map.start)
		return;

	struct maps *maps = *owner = own_copy(*owner);
	size_t first = maps_before(maps, map.start), end = first, count = 0;
	struct map pieces[3];

	RESERVE(maps->list, maps->list.count + ARRAY_SIZE(pieces));
	while (end < maps->list.count && maps->list.at[end].start < map.end)
		end++;
	if (end > first && maps->list.at[first].start < map.start) {
		pieces[count] = maps->list.at[first];
		pieces[count++].end = map.start;
	}
	pieces[count++] = map;
	if (end > first && maps->list.at[end - 1].end > map.end) {
		struct map old = maps->list.at[end - 1];

		pieces[count++] = (struct map){ map.end, old.end,
						old.offset + (map.end - old.start), old.module };
	}
	memmove(maps->list.at + first + count, maps->list.at + end,
		(maps->list.count - end) * sizeof(map));
	memcpy(maps->list.at + first, pieces, count * sizeof(map));
	maps->list.count += count - (end - first);
	for (uint64_t region = map.start >> REGION_BITS, left = REGIONS;
	     region <= (map.end - 1) >> REGION_BITS && left; region++, left--)
		maps->may_have[region % REGIONS / 64] |= 1ULL << region % 64;

	uint64_t change[] = { maps->version, map.start, map.end, map.offset, map.module };

	maps->version = hash_bytes(change, sizeof(change));
}

const struct map *maps_find(const struct maps *maps, uint64_t address)
{
	uint64_t region = (address >> REGION_BITS) % REGIONS;

	if (!maps || !(maps->may_have[region / 64] >> region % 64 & 1))
		return NULL;

	size_t index = maps_before(maps, address);

	return index < maps->list.count && maps->list.at[index].start <= address
		       ? &maps->list.at[index]
		       : NULL;
}

uint64_t maps_version(const struct maps *maps)
{
	return maps ? maps->version : 0;
}

struct maps *maps_share(struct maps *maps)
{
	if (maps)
		maps->users++;
	return maps;
}

void maps_release(struct maps *maps)
{
	if (!maps || --maps->users)
		return;
	free(maps->list.at);
	free(maps);
}
