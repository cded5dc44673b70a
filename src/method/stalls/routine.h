/* The instructions of a function of x86-64, in the terms that the rules need. Without Zydis there
 * are none. */
#ifndef METHOD_STALLS_ROUTINE_H
#define METHOD_STALLS_ROUTINE_H

#include "symbols/binary.h"
#include "trace/spots.h"

/* The general registers are numbered as perf does. The vector and mask registers and the flags
 * follow. */
enum { FIRST_VECTOR = SPOT_REGISTERS, FLAGS = FIRST_VECTOR + 32, MASKS, NO_REGISTER, REGISTERS };
enum { STACK_POINTER = 7 };

enum flow { FLOW_ON, FLOW_BRANCH, FLOW_JUMP, FLOW_CALL, FLOW_RETURN };
enum trait {
	TRAIT_NONE,
	TRAIT_SPINS,
	TRAIT_LOCKED,
	TRAIT_DIVIDES,
	TRAIT_COMPARES,
	TRAIT_MASKS,
	TRAIT_PADS
};

/* A sum of two registers and a constant, as an address is. NO_REGISTER counts as 0. */
struct linear {
	uint8_t base, index;
	int64_t scale, constant;
};

struct instruction {
	uint64_t address; /* a synthetic one, like the target */
	uint64_t target; /* of a direct jump; else 0 */
	uint64_t reads,
		writes; /* a bit for each register; the first leaves out those of the operand */
	struct linear operand; /* the address in memory, if it has one */
	struct linear result; /* what the first register that it writes gets; or of TRAIT_MASKS, the
				 mask */
	uint8_t flow, trait, latency;
	bool loads, stores, has_operand, is_linear;
};

struct routine {
	const struct binary *binary;
	VECTOR(struct instruction) code; /* by address */
};

/* From the start of a function up to the end, or as far as it is valid code. The caller frees the
 * code. */
struct routine routine_decode(const struct binary *binary, uint64_t start, uint64_t end);
/* In AT&T's syntax, as perf annotate has it. For the caller to free. */
char *routine_text(const struct routine *routine, size_t number);
/* The number of the instruction that begins there, or SIZE_MAX. */
size_t routine_find(const struct routine *routine, uint64_t address);

static inline uint64_t bit(unsigned number)
{
	return number == NO_REGISTER ? 0 : 1ULL << number;
}

static inline uint64_t linear_reads(struct linear sum)
{
	return bit(sum.base) | bit(sum.index);
}

static inline uint64_t linear_value(struct linear sum, const uint64_t *registers)
{
	return (sum.base < SPOT_REGISTERS ? registers[sum.base] : 0) +
	       (sum.index < SPOT_REGISTERS ? registers[sum.index] * (uint64_t)sum.scale : 0) +
	       (uint64_t)sum.constant;
}

#endif
