/* Counts two shell commands in turn, until their comparison is settled. */
#ifndef COMPARE_ROUNDS_H
#define COMPARE_ROUNDS_H

#include "collect/run_target.h"
#include "compare/comparison.h"

enum { ROUNDS_LEAST_RUNS = 5, ROUNDS_USUAL_RUNS = 100, ROUNDS_USUAL_SECONDS = 60 };

enum rounds_end { ROUNDS_SETTLED, ROUNDS_OUT_OF_RUNS, ROUNDS_OUT_OF_TIME, ROUNDS_INTERRUPTED };

struct rounds_plan {
	const char *commands[2];
	struct specs *specs;
	struct relay *relay; /* open */
	bool with_states; /* watch where the elapsed time goes */
	struct gate_request gate;
	size_t max_runs; /* a side */
	double max_seconds;
	/* Before each round; round 0 is the warm-up, and so_far may be NULL. share is of the nearer
	 * limit. */
	void (*progress)(void *context, size_t round, double share, const struct change *so_far);
	void *context;
};

/* Adds each run to its side's report. A round in which a signal asked for the end is left out. */
int rounds_run(const struct rounds_plan *plan, struct report sides[2], enum rounds_end *end,
	       struct error *error);

#endif
