/*
 * Remembers recent answers of a slower lookup, for the few that are asked again and again. A key
 * has one place, and pushes out what was there. A zeroed memo is empty.
 */
#ifndef BASE_MEMO_H
#define BASE_MEMO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MEMO_BITS = 10 };

struct memo {
	struct memo_entry {
		uint64_t first, second;
		uint32_t answer;
		bool used;
	} entries[1 << MEMO_BITS];
};

static inline size_t memo_place(uint64_t first, uint64_t second)
{
	return (size_t)((first + (second << 20)) * 0x9e3779b97f4a7c15ULL >> (64 - MEMO_BITS));
}

static inline bool memo_get(const struct memo *memo, uint64_t first, uint64_t second,
			    uint32_t *answer)
{
	const struct memo_entry *entry = &memo->entries[memo_place(first, second)];

	*answer = entry->answer;
	return entry->used && entry->first == first && entry->second == second;
}

static inline uint32_t memo_put(struct memo *memo, uint64_t first, uint64_t second, uint32_t answer)
{
	memo->entries[memo_place(first, second)] =
		(struct memo_entry){ first, second, answer, true };
	return answer;
}

#endif
