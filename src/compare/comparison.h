/* What changed between two sets of runs, and whether by more than their noise. */
#ifndef COMPARE_COMPARISON_H
#define COMPARE_COMPARISON_H

#include "compare/gate.h"
#include "compare/places.h"
#include "compare/reasons.h"

/* Its strings are the reports', which must outlive it, or its own. */
struct comparison {
	const struct report *sides[2];
	struct changes changes;
	const struct change *headline; /* the gate's, or else the best measure of speed; or NULL */
	const struct change *dissent; /* that one, where the elapsed time disagrees and so leads */
	const struct recording *partial[2]; /* by side: of a run that failed or was cut, or NULL */
	struct gate gate;
	struct reasons reasons;
	struct places places;
	struct warnings warnings; /* those of the recordings too, each once */
};

/* Fails only if the gate's figure is missing. Free the comparison either way. */
int compare_reports(struct comparison *comparison, const struct report *before,
		    const struct report *after, struct gate_request gate, struct error *error);
/* Whether more runs would hardly change the outcome, even if this is asked after each. */
bool comparison_is_settled(const struct comparison *comparison);
void comparison_free(struct comparison *comparison);

#endif
