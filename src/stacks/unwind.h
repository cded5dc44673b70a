/* From a thread's registers and a copy of its stack to its callers, on x86-64 and AArch64. */
#ifndef STACKS_UNWIND_H
#define STACKS_UNWIND_H

#include "counts/recording.h"
#include "stacks/stack_memo.h"
#include "symbols/locate.h"

enum { MAX_REGISTERS = 33 };

/* What was seen of a thread in user mode. */
struct snapshot {
	const struct maps *maps;
	uint64_t registers[MAX_REGISTERS]; /* as perf numbers them */
	uint64_t known; /* a bit for each */
	struct span stack; /* from the stack pointer upwards */
};

/* Where perf has the registers that every unwinding needs. */
struct architecture {
	uint16_t machine; /* as ELF numbers it */
	int pc, sp, frame_pointer, link; /* the last is the program counter if there is none */
	uint64_t wanted; /* a bit for each register that a frame may be found through */
	const int8_t *from_dwarf; /* perf's number for each of DWARF's; NULL if they are the same */
	int dwarf_count;
};

extern const struct architecture x86_64_architecture, aarch64_architecture;

/* Zero it and set the code, which it borrows and which no other unwinder may have. */
struct unwinder {
	struct code *code;
	const struct architecture *architecture; /* that of the first stack */
	bool is_attached; /* libdwfl has been told of the architecture */
	VECTOR(uint8_t) endings; /* by location */
	VECTOR(bool) has_rule; /* by location; false until that is known */
	VECTOR(bool) is_prepared; /* by module */
	struct stack_memo memo;
	uint64_t stacks,
		broken; /* how many stacks it was given, and how many it could not finish */

	/* The stack in hand. */
	const struct snapshot *snapshot;
	uint64_t assumed_frame_pointer; /* of the leaf, if the snapshot has none */
	struct stack *stack;
	size_t first; /* how many locations the stack had before */
	uint64_t last_pc, last_sp, last_word;
	bool lacks_frame_pointer; /* in the last frame so far */
	VECTOR(struct stack_word) words; /* the addresses that it was found through */
	VECTOR(struct step) steps; /* its frames that the memo did not have */
	const struct memo_entry *recalled; /* the rest of them, or NULL */
};

/*
 * Adds the locations from the program counter outwards, as far as they are proven. Returns whether
 * it reached the thread's first function.
 */
bool unwind(struct unwinder *unwinder, const struct snapshot *snapshot, struct stack *stack);
/* Warns if more than that share of the stacks is broken. */
void unwinder_warn(const struct unwinder *unwinder, double usual_share, const char *remedy,
		   struct recording *recording);
void unwinder_free(struct unwinder *unwinder);

#endif
