/* Counts two shell commands in turn, until their comparison is settled. */
#ifndef COMPARE_TURNS_H
#define COMPARE_TURNS_H

#include "collect/run_target.h"
#include "compare/comparison.h"

enum { TURNS_LEAST_RUNS = 5, TURNS_USUAL_RUNS = 100, TURNS_USUAL_SECONDS = 60 };

enum turns_end { TURNS_SETTLED, TURNS_OUT_OF_RUNS, TURNS_OUT_OF_TIME, TURNS_INTERRUPTED };

struct turn_taking {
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
int take_turns(const struct turn_taking *plan, struct report sides[2], enum turns_end *end,
	       struct error *error);

#endif
