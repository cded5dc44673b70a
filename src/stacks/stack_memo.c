#include "stacks/stack_memo.h"

/* One frame may have been reached in several ways. */
enum { SETS = 1024, WAYS = 4, ENTRIES = SETS * WAYS };

static struct memo_entry *set_of(const struct stack_memo *memo, const struct memo_key *key)
{
	return &memo->entries[hash_bytes(key, sizeof(*key)) % SETS * WAYS];
}

static bool holds(const struct memo_entry *entry, uint64_t start, struct span memory)
{
	EACH (word, entry->words)
		if (word->address < start ||
		    word->address - start + sizeof(word->value) > memory.length ||
		    memcmp(memory.at + (word->address - start), &word->value,
			   sizeof(word->value)) != 0)
			return false;
	return true;
}

const struct memo_entry *stack_memo_find(const struct stack_memo *memo, const struct memo_key *key,
					 uint64_t start, struct span memory)
{
	const struct memo_entry *set = memo->entries ? set_of(memo, key) : NULL;

	for (size_t way = 0; set && way < WAYS; way++)
		if (!memcmp(&set[way].key, key, sizeof(*key)) && holds(&set[way], start, memory))
			return &set[way];
	return NULL;
}

struct memo_entry *stack_memo_add(struct stack_memo *memo, const struct memo_key *key)
{
	if (!memo->entries)
		memo->entries = xcalloc(ENTRIES, sizeof(*memo->entries));

	struct memo_entry *set = set_of(memo, key), oldest = set[WAYS - 1];

	memmove(set + 1, set, (WAYS - 1) * sizeof(*set));
	*set = oldest;
	set->key = *key;
	set->words.count = set->stack.count = 0;
	return set;
}

void stack_memo_free(struct stack_memo *memo)
{
	for (size_t i = 0; memo->entries && i < ENTRIES; i++) {
		free(memo->entries[i].words.at);
		free(memo->entries[i].stack.at);
	}
	free(memo->entries);
}
