/* The routines that have most of the spots, decoded, with the spots that each instruction is to
 * blame for. */
#ifndef METHOD_STALLS_HOT_CODE_H
#define METHOD_STALLS_HOT_CODE_H

#include "method/stalls/routine.h"
#include "trace/calls.h"

enum stall_kind {
	STALL_NONE,
	STALL_CACHE_MISSES,
	STALL_SHARING,
	STALL_BRANCH_MISSES,
	STALL_DIVISION,
	STALL_ATOMIC,
	STALL_CHAIN,
	STALL_SPINNING,
	STALL_UNTOLD, /* a load or a lock that registers would have told about */
	STALL_KINDS
};

/* What is known of one instruction. Weights are shares of all spots. */
struct pile {
	VECTOR(const struct spot *) on,
		behind; /* the spots at its address, and those that it is to blame for */
	double weight; /* of the second */
	size_t jumper; /* the last instruction that jumps to it; or SIZE_MAX */
	bool is_loop_head;

	/* The rules fill these in. */
	enum stall_kind kind;
	double stalled; /* the weight of that kind, which may have piled up elsewhere */
	double bytes; /* that its addresses cover; NaN if that is unknown */
};

struct hot_routine {
	struct routine routine;
	struct module *module;
	uint32_t function; /* all routines of a stripped module are one */
	struct pile *piles; /* by instruction */
};

struct hot_code {
	VECTOR(struct hot_routine) routines;
	VECTOR(struct function_spots {
		double weight;
		size_t count;
	}) functions; /* by number */
	double all; /* the spots' own weights, summed */
};

struct hot_code hot_code_of(struct calls *calls);
void hot_code_free(struct hot_code *hot);

#endif
