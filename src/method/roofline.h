/* Which event limits throughput: SPIRE, with a trained model or one fitted to the run itself. */
#ifndef METHOD_ROOFLINE_H
#define METHOD_ROOFLINE_H

#include "method/ceilings.h"

/* Its breakdown's rows. */
struct roofline_rows {
	const struct estimator *estimator;
	struct ceilings ceilings;
	const struct ceiling *nearest; /* the lowest cause, whether or not it explains the run */
	const struct ceiling *found; /* the same if it does; else NULL */
	const struct ceiling *rival; /* the lowest cause of another category */
	bool has_unranked_events; /* a whole workload has counts that a trained model lacks */
	struct {
		struct what_if *at;
		size_t count;
	} what_ifs; /* those that the user asked for */
};

extern const struct method roofline_method; /* in roofline_words.c */

struct breakdown roofline_run(const struct selection *selection,
			      const struct method_inputs *inputs);
void roofline_warn(const struct selection *selection, const struct method_inputs *inputs,
		   const struct breakdown *breakdown, struct warnings *warnings);

/* NULL if no event of that name has one. */
const struct ceiling *ceiling_named(const struct ceilings *ceilings, const char *event);

#endif
