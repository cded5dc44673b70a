/* Why the time changed: by the state that it is spent in, or by each event's typical cost. */
#ifndef COMPARE_REASONS_H
#define COMPARE_REASONS_H

#include "compare/changes.h"

struct reason {
	const char *metric; /* the event, "instructions", or a node of the elapsed time */
	const char *state; /* of such a node: "blocked on disk" */
	enum category category;
	double change; /* as a share of the whole before: 0.1 is 10% more */
	double cycles_each; /* the cost of one event, where typical costs fall short; or 0 */
};

struct reasons {
	struct reason *at; /* the largest first, in the direction of the whole change */
	size_t count, room;
	double change; /* of the whole: the elapsed time, the cycles or the CPU time of a run */
	bool are_states;
	const struct change *moved; /* the top-down share that moved most; or NULL */
};

/* What changed within its noise is no reason. The caller frees .at. */
struct reasons reasons_of(const struct report *before, const struct report *after,
			  const struct changes *changes);

#endif
