/*
 * A pile shows where a CPU waits, and never for how long: one load that hits can draw all the
 * samples of a loop. So a load is blamed only for its addresses, and a branch only if both of its
 * sides have a pile.
 */
#include "method/stalls/rules.h"

#include <math.h>

#include "method/stalls/addresses.h"
#include "method/stalls/loops.h"

/* Few level 2 caches hold more. A load that waits for the one before feels a miss of level 1 too.
 */
#define CACHED_BYTES 2e6
#define CACHED_BYTES_OF_CHASE 400e3
/* The share of the larger pile that the other side of a mispredicted branch must have. */
#define LEAST_OTHER_SIDE (1.0 / 12)
/* A load draws samples of its own, so it counts for no more than this many times the other side. */
#define MOST_OF_LOAD 2
/* A chain binds a loop that has fewer instructions than this for each of its cycles, and streams no
 * more bytes in one. */
#define MOST_CHAIN_IPC 3
#define MOST_CHAIN_BYTES_A_CYCLE 3
#define LEAST_CHAIN_CYCLES 2
#define MOST_OTHERWISE_EXPLAINED 0.2

/* Prefetchers follow a stride up to this. */
enum { MOST_PREFETCHED_STEP = 256 };
enum {
	LEAST_PILE = 3,
	LEAST_CASES = 3,
	LEAST_ADDRESSES = 12,
	MOST_CHAIN_BRANCHES = 2,
	LEAST_POINTER = 1 << 16,
	ADDRESS_BITS = 47
};

static const uint64_t *registers_of(const struct pile *pile)
{
	const struct spot *spot = pile->behind.count ? *pile->behind.at
				  : pile->on.count   ? *pile->on.at
						     : NULL;

	return spot ? spot->registers : NULL;
}

static bool is_pointer(uint64_t value)
{
	return value >= LEAST_POINTER && !(value >> ADDRESS_BITS);
}

/*
 * The registers behind a load are those that it has left. If it has overwritten its own, they still
 * give an address of the same structure where it follows a link.
 */
static bool access_behind(const struct instruction *own, struct loop loop, const struct spot *spot,
			  struct access *access)
{
	uint64_t lost = own->writes & linear_reads(own->operand);

	if (!own->has_operand || (linear_reads(own->operand) && !spot->registers))
		return false;
	*access = (struct access){ linear_value(own->operand, spot->registers), spot,
				   own->stores || loop_stores_at(loop, own->operand) };
	if (!linear_reads(own->operand))
		return true;
	return is_pointer(access->address) &&
	       (!lost || loop_chases(loop, own) ||
		(own->operand.index == NO_REGISTER && !(access->address % sizeof(uint32_t))));
}

static void add_accesses(struct accesses *accesses, const struct hot_routine *hot, size_t number)
{
	if (!hot->routine.code.at[number].has_operand)
		return;

	struct loop loop = loop_around(&hot->routine, number);
	struct access access;

	EACH (spot, hot->piles[number].behind)
		if (access_behind(&hot->routine.code.at[number], loop, *spot, &access))
			*APPEND(*accesses) = access;
}

/* Of a table whose index was lost: by the mask that it went through just before. 0 if it had none.
 */
static double size_by_mask(const struct hot_routine *hot, size_t number, const uint64_t *registers)
{
	const struct instruction *own = &hot->routine.code.at[number];
	uint64_t written = own->writes;

	for (const struct instruction *before = own;
	     before-- > hot->routine.code.at && before->flow == FLOW_ON;
	     written |= before->writes) {
		uint64_t mask = linear_value(before->result, registers);

		if (before->writes & bit(own->operand.index))
			return before->trait == TRAIT_MASKS &&
					       !(written & linear_reads(before->result)) &&
					       !(mask & (mask + 1)) && !(mask >> ADDRESS_BITS)
				       ? (double)mask * (double)own->operand.scale
				       : 0;
	}
	return 0;
}

static struct footprint footprint_at(const struct hot_routine *hot, size_t number)
{
	const struct pile *pile = &hot->piles[number];
	struct accesses accesses = { 0 };

	add_accesses(&accesses, hot, number);

	bool are_lost = 2 * accesses.count < pile->behind.count;
	double masked = are_lost ? size_by_mask(hot, number, registers_of(pile)) : 0;

	if (are_lost) {
		accesses.count = 0;
		EACH (spot, pile->on)
			if ((*spot)->registers)
				*APPEND(accesses) = (struct access){
					linear_value(hot->routine.code.at[number].operand,
						     (*spot)->registers),
					*spot, false
				};
	}

	struct footprint found = accesses.count >= LEAST_ADDRESSES
					 ? footprint_of(accesses)
					 : (struct footprint){ NAN, NAN, 0, false };

	free(accesses.at);
	return masked > 0 ? (struct footprint){ masked, masked, 1, false } : found;
}

static void blame(struct pile *pile, enum stall_kind kind, double weight)
{
	pile->kind = kind;
	pile->stalled = weight;
}

static bool roams(const struct hot_routine *hot, size_t number, const uint64_t *registers)
{
	const struct instruction *own = &hot->routine.code.at[number];

	return (own->loads || own->stores) && own->operand.base != STACK_POINTER &&
	       linear_reads(own->operand) &&
	       (!own->has_operand || loop_step(loop_around(&hot->routine, number), own, registers) >
					     MOST_PREFETCHED_STEP);
}

static bool has_several_threads(const struct pile *pile)
{
	for (size_t i = 1; i < pile->behind.count; i++)
		if (pile->behind.at[i]->tid != pile->behind.at[0]->tid)
			return true;
	return false;
}

static void judge_access(const struct hot_routine *hot, size_t number)
{
	const struct instruction *own = &hot->routine.code.at[number];
	struct pile *pile = &hot->piles[number];
	const uint64_t *registers = registers_of(pile);

	if (!registers) {
		if (linear_reads(own->operand) &&
		    (has_several_threads(pile) || (!own->trait && roams(hot, number, NULL))))
			blame(pile, STALL_UNTOLD, pile->weight);
		return;
	}

	struct footprint footprint = footprint_at(hot, number);
	bool chases = loop_chases(loop_around(&hot->routine, number), own);

	pile->bytes = footprint.bytes;
	if (roams(hot, number, registers) && !footprint.is_in_order &&
	    footprint.least > (chases ? CACHED_BYTES_OF_CHASE : CACHED_BYTES))
		blame(pile, STALL_CACHE_MISSES, pile->weight * footprint.share);
}

static void judge_instruction(const struct hot_routine *hot, size_t number,
			      const struct accesses *shared)
{
	static const enum stall_kind kinds[TRAIT_PADS + 1] = { [TRAIT_SPINS] = STALL_SPINNING,
							       [TRAIT_LOCKED] = STALL_ATOMIC,
							       [TRAIT_DIVIDES] = STALL_DIVISION };
	const struct instruction *own = &hot->routine.code.at[number];
	struct pile *pile = &hot->piles[number];
	double share = 0;

	if (kinds[own->trait])
		blame(pile, kinds[own->trait], pile->weight);
	if (own->has_operand && pile->behind.count >= LEAST_PILE)
		judge_access(hot, number);
	EACH (spot, pile->behind)
		share += accesses_have(shared, *spot) / (double)pile->behind.count;
	if (share > 0.5)
		blame(pile, STALL_SHARING, pile->weight * share);
}

/* The pile behind the first instruction of a path, unless it has been explained. */
static double pile_of_path(const struct hot_routine *hot, size_t first)
{
	const struct pile *pile = first < hot->routine.code.count ? &hot->piles[first] : NULL;

	return pile && !pile->kind && pile->behind.count >= LEAST_PILE ? pile->weight : 0;
}

/* After a mispredicted branch, the CPU waits for the first instruction of the right path. Each pile
 * counts for one branch. */
static void judge_branch(const struct hot_routine *hot, size_t number, bool *is_taken)
{
	const struct instruction *code = hot->routine.code.at;
	size_t sides[] = { number + 1, routine_find(&hot->routine, code[number].target) };
	double piles[] = { pile_of_path(hot, sides[0]), pile_of_path(hot, sides[1]) }, weight = 0;

	if (!(fmin(piles[0], piles[1]) > LEAST_OTHER_SIDE * fmax(piles[0], piles[1])))
		return;

	bool are_loads = code[sides[0]].loads && code[sides[1]].loads;

	for (int side = 0; side < 2; side++) {
		double own = code[sides[side]].loads
				     ? fmin(piles[side], MOST_OF_LOAD * piles[!side])
				     : piles[side];

		weight += is_taken[sides[side]] ? 0 : are_loads ? own / 2 : own;
		is_taken[sides[side]] = true;
	}
	blame(&hot->piles[number], STALL_BRANCH_MISSES, weight);
}

/* The same for the one jump through a table. Where a case begins with a load, as an interpreter's
 * do, it counts for nothing. */
static void judge_switch(const struct hot_routine *hot)
{
	struct pile *jump = NULL;
	size_t jumps = 0, cases = 0;
	bool is_reached = true;
	double weight = 0;

	EACH (each, hot->routine.code) {
		size_t number = (size_t)(each - hot->routine.code.at);

		if (each->trait == TRAIT_PADS)
			continue;
		if (!is_reached && hot->piles[number].jumper == SIZE_MAX && !each->loads &&
		    pile_of_path(hot, number) > 0) {
			weight += pile_of_path(hot, number);
			cases++;
		}
		if (each->flow == FLOW_JUMP && !each->target && !jumps++)
			jump = &hot->piles[number];
		is_reached = each->flow != FLOW_JUMP && each->flow != FLOW_RETURN;
	}
	if (jump && jumps == 1 && cases >= LEAST_CASES)
		blame(jump, STALL_BRANCH_MISSES, weight);
}

/* Such a branch goes the same way in every round but the last. */
static bool leaves(struct loop loop, const struct instruction *own)
{
	return own->flow == FLOW_BRANCH &&
	       (own->target < loop.at->address || own->target > LAST(loop).address);
}

/* Whether no call, inner loop or load may bind it instead. The addresses of a small pile may be
 * those of a few odd rounds. */
static bool is_plain(const struct hot_routine *hot, struct loop loop, double cycles,
		     const struct pile *largest)
{
	const uint64_t *registers = registers_of(largest);
	size_t branches = 0;

	EACH (each, loop) {
		size_t number = (size_t)(each - hot->routine.code.at);
		const struct pile *pile = &hot->piles[number];
		bool is_cached = pile->bytes < CACHED_BYTES_OF_CHASE &&
				 pile->weight > largest->weight / 4,
		     streams = each->has_operand && (double)loop_step(loop, each, registers) >
							    MOST_CHAIN_BYTES_A_CYCLE * cycles;

		if (each->flow > FLOW_JUMP ||
		    (each->target > loop.at->address && each->target <= each->address) ||
		    (!is_cached && (streams || roams(hot, number, registers))))
			return false;
		branches += each->flow != FLOW_ON && !leaves(loop, each);
	}
	return branches <= MOST_CHAIN_BRANCHES;
}

/* The culprit is the instruction with the largest pile. */
static void judge_loop(const struct hot_routine *hot, struct loop loop)
{
	struct pile *first = &hot->piles[loop.at - hot->routine.code.at], *culprit = first;
	double weight = 0, explained = 0;

	for (struct pile *pile = first; pile < first + loop.count; pile++) {
		weight += pile->weight;
		explained += pile->stalled;
		culprit = pile->weight > culprit->weight ? pile : culprit;
	}

	double cycles =
		culprit->behind.count >= LEAST_PILE && explained < MOST_OTHERWISE_EXPLAINED * weight
			? loop_latency(loop)
			: 0;

	if (cycles >= LEAST_CHAIN_CYCLES && (double)loop.count < MOST_CHAIN_IPC * cycles &&
	    is_plain(hot, loop, cycles, culprit))
		blame(culprit, STALL_CHAIN, weight);
}

static void judge_routine(const struct hot_routine *hot, const struct accesses *shared)
{
	const struct instruction *code = hot->routine.code.at;
	size_t count = hot->routine.code.count;
	bool *is_taken = xcalloc(count, sizeof(*is_taken));

	for (size_t i = 0; i < count; i++)
		if (hot->piles[i].behind.count)
			judge_instruction(hot, i, shared);
	for (size_t i = 0; i < count; i++)
		if (code[i].flow == FLOW_BRANCH)
			judge_branch(hot, i, is_taken);
	judge_switch(hot);
	for (size_t i = 0; i < count; i++) {
		struct loop loop = hot->piles[i].is_loop_head ? loop_around(&hot->routine, i)
							      : (struct loop){ 0 };

		if (loop.at == code + i)
			judge_loop(hot, loop);
	}
	free(is_taken);
}

void rules_apply(struct hot_code *hot)
{
	struct accesses shared = { 0 };

	EACH (each, hot->routines)
		for (size_t i = 0; i < each->routine.code.count; i++)
			if (each->piles[i].behind.count)
				add_accesses(&shared, each, i);
	accesses_keep_shared(&shared);
	EACH (each, hot->routines)
		judge_routine(each, &shared);
	free(shared.at);
}
