/* The main callers or callees of some functions, from the stacks. */
#ifndef METHOD_CALLERS_H
#define METHOD_CALLERS_H

#include "trace/calls.h"

enum { MAX_NEIGHBOURS = 3 };

/* The largest first. */
struct neighbours {
	struct neighbour {
		const char *function;
		bool is_named;
		double share; /* of what the function that they are next to has */
	} at[MAX_NEIGHBOURS];
	size_t count;
};

/* Sums by row and by neighbour. A row is a function whose neighbours are sought. Zero it first. */
struct neighbour_sums {
	struct keys index;
	VECTOR(double) values;
};

/* Nothing is added for NO_NAME, or for a location of which nothing is known. */
void neighbour_sums_add(struct neighbour_sums *sums, struct code *code, uint32_t row,
			uint32_t location, double value);
/* Gives each row's, for the caller to free, and frees the sums. totals is by row. */
struct neighbours *neighbour_sums_end(struct neighbour_sums *sums, const struct code *code,
				      const double *totals, size_t rows);

/* Where the function that a weight belongs to was called from, or NO_NAME. */
uint32_t caller_of_weight(struct calls *calls, const struct weight *weight, bool is_of_caller);

#endif
