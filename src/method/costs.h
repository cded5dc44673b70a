/* What each counted miss costs, by known penalties. It needs no model, and one run is enough. */
#ifndef METHOD_COSTS_H
#define METHOD_COSTS_H

#include "method/cost_table.h"
#include "method/method.h"

/* A category of this share is named, whatever else was counted. */
#define LARGE_COST 0.25

enum finding {
	FINDING_LINE, /* the largest line of the cost table */
	FINDING_WORK, /* no category of stalls is as large as the useful work */
	FINDING_REST, /* the back end, as it is neither work nor the front end's stalls */
};

/* Its breakdown's rows. */
struct costs_rows {
	struct cost_table cost_table;
	enum finding finding;
	bool rest_is_back_end; /* the front end keeps up, so unexplained cycles are not its */
	const struct cost_row *largest; /* of the costliest category; NULL in an empty table */
	struct range category; /* the share of all that category's lines */
};

extern const struct method costs_method; /* in costs_words.c */

struct breakdown costs_run(const struct selection *selection, const struct method_inputs *inputs);

#endif
