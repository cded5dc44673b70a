#include "base/names.h"

uint64_t hash_bytes(const void *bytes, size_t length)
{
	const unsigned char *at = bytes;
	uint64_t hash = length, word;

	for (; length >= sizeof(word); at += sizeof(word), length -= sizeof(word)) {
		memcpy(&word, at, sizeof(word));
		hash = hash_mix(hash, word);
	}
	for (word = 0; length; length--)
		word = word << 8 | *at++;
	return hash_mix(hash_mix(hash, word), 0);
}

static uint32_t *slot_of(const struct names *names, struct span name)
{
	size_t mask = names->slot_count - 1, i = (size_t)hash_bytes(name.at, name.length) & mask;

	while (names->slots[i] && !span_equal(names->at[names->slots[i] - 1], name))
		i = (i + 1) & mask;
	return &names->slots[i];
}

static void rehash(struct names *names)
{
	free(names->slots);
	names->slot_count = MAX(2 * names->slot_count, 16);
	names->slots = xcalloc(names->slot_count, sizeof(*names->slots));
	for (uint32_t i = 0; i < names->count; i++)
		*slot_of(names, names->at[i]) = i + 1;
}

uint32_t names_find(const struct names *names, struct span name)
{
	return names->count ? *slot_of(names, name) - 1 : NO_NAME;
}

uint32_t names_add(struct names *names, struct span name)
{
	if (2 * names->count >= names->slot_count)
		rehash(names);

	uint32_t *slot = slot_of(names, name);

	if (!*slot) {
		name.at = arena_strndup(&names->text, name.length ? name.at : "", name.length);
		*APPEND(*names) = name;
		*slot = (uint32_t)names->count;
	}
	return *slot - 1;
}

void names_free(struct names *names)
{
	free(names->at);
	free(names->slots);
	arena_free(&names->text);
	*names = (struct names){ 0 };
}
