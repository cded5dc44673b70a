/* Why some code is slow: evidence that a method adds to a verdict of another's. */
#ifndef METHOD_EXPLANATION_H
#define METHOD_EXPLANATION_H

#include "method/hotspots.h"

/* Its strings are the recording's or the arena's. */
struct explanation {
	enum category category;
	const char *kind; /* for programs */
	double share; /* of the function's time in user mode, or of the whole run's */
	uint32_t number; /* of the culprit's function */
	const char *function;
	struct hot_line line; /* the culprit's */
	const char *evidence, *advice; /* sentences */
	const char *brief; /* a phrase, to stand under the function and its line */
};

/* Zeroed, there are none. */
struct explanations {
	struct explanation *at; /* by function, the hottest first */
	size_t count;
	const struct explanation *whole; /* or NULL */
};

/* The one line that stands for it. Samples fall behind a stall, and so often into the line after
 * the culprit's. */
static inline const struct hot_line *hotspot_line(const struct hotspot *hotspot)
{
	return hotspot->why && hotspot->why->line.file ? &hotspot->why->line : hotspot->lines.at;
}

#endif
