/* In which functions and lines a change of the sampled time lies. */
#ifndef COMPARE_PLACES_H
#define COMPARE_PLACES_H

#include "compare/changes.h"

/* Its strings are the reports'. */
struct place_change {
	struct hotspot hotspot; /* of the side that has more; the most changed line is first */
	double amounts[2]; /* of a run */
	double share; /* of the whole change */
};

/* Those that went the way of the whole, the largest first. Its owner frees .at. */
struct places {
	struct place_change *at;
	size_t count, room;
	const char *unit; /* "ms", or an event */
	double totals[2];
	bool are_comparable; /* both sides have samples, and of the same event */
};

/* The amounts are those of the changes' rows, of which none within the noise is taken. */
struct places places_of(const struct report *const sides[2], const struct changes *changes);

#endif
