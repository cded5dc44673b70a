/*
 * The callers that were found above recent frames. They hold again for a frame of the same
 * instruction at the same place on the stack, if the addresses that they were found through are
 * still there.
 */
#ifndef STACKS_STACK_MEMO_H
#define STACKS_STACK_MEMO_H

#include "symbols/code.h"

/* What an unwinding starts from. A register that holds no address is 0. */
struct memo_key {
	uint64_t maps; /* their version */
	uint64_t pc, sp, frame_pointer, link;
};

/* A word of a stack. */
struct stack_word {
	uint64_t address, value;
};

struct memo_entry {
	struct memo_key key;
	VECTOR(struct stack_word) words;
	struct stack stack; /* from that frame outwards */
	bool is_whole;
};

/* Zeroed, it is empty. */
struct stack_memo {
	struct memo_entry *entries;
};

/* memory is the stack from the address start upwards. NULL if there is none that holds. */
const struct memo_entry *stack_memo_find(const struct stack_memo *memo, const struct memo_key *key,
					 uint64_t start, struct span memory);
/* An empty entry for that key, in the place of an older one. */
struct memo_entry *stack_memo_add(struct stack_memo *memo, const struct memo_key *key);
void stack_memo_free(struct stack_memo *memo);

#endif
