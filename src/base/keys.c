#include "base/keys.h"

static inline uint32_t hash_of(uint64_t key)
{
	return (uint32_t)((key ^ key >> 29) * 0x9e3779b97f4a7c15ULL >> 32);
}

/* What a slot has above its number spares most looks at other keys, each of which is a cache
 * miss. */
static inline uint32_t *slot_of(const struct keys *keys, uint64_t key)
{
	uint32_t mask = (uint32_t)keys->slot_count - 1, hash = hash_of(key), i = hash & mask;

	while (keys->slots[i] &&
	       ((keys->slots[i] ^ hash) > mask || keys->at[(keys->slots[i] & mask) - 1] != key))
		i = (i + 1) & mask;
	return &keys->slots[i];
}

static inline uint32_t entry_of(const struct keys *keys, size_t number)
{
	return (hash_of(keys->at[number]) & -(uint32_t)keys->slot_count) | (uint32_t)(number + 1);
}

static inline uint32_t number_in(const struct keys *keys, uint32_t slot)
{
	return (slot & ((uint32_t)keys->slot_count - 1)) - 1;
}

static void rehash(struct keys *keys)
{
	free(keys->slots);
	keys->slot_count = MAX(2 * keys->slot_count, 16);
	keys->slots = xcalloc(keys->slot_count, sizeof(*keys->slots));
	for (size_t i = 0; i < keys->count; i++)
		*slot_of(keys, keys->at[i]) = entry_of(keys, i);
}

uint32_t keys_find(const struct keys *keys, uint64_t key)
{
	return keys->count ? number_in(keys, *slot_of(keys, key)) : NO_NAME;
}

uint32_t keys_add(struct keys *keys, uint64_t key)
{
	if (2 * keys->count >= keys->slot_count)
		rehash(keys);

	uint32_t *slot = slot_of(keys, key);

	if (!*slot) {
		*APPEND(*keys) = key;
		*slot = entry_of(keys, keys->count - 1);
	}
	return number_in(keys, *slot);
}

/* The keys after it in a run of slots are put in again, so that a search still reaches them. */
void keys_remove(struct keys *keys, uint32_t number)
{
	size_t mask = keys->slot_count - 1,
	       i = (size_t)(slot_of(keys, keys->at[number]) - keys->slots);

	for (keys->slots[i] = 0; keys->slots[i = (i + 1) & mask];) {
		uint32_t entry = keys->slots[i];

		keys->slots[i] = 0;
		*slot_of(keys, keys->at[number_in(keys, entry)]) = entry;
	}
	if (number < --keys->count) {
		uint32_t *slot = slot_of(keys, keys->at[keys->count]);

		keys->at[number] = keys->at[keys->count];
		*slot = entry_of(keys, number);
	}
}

void keys_free(struct keys *keys)
{
	free(keys->at);
	free(keys->slots);
	*keys = (struct keys){ 0 };
}
