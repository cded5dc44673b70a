/* Where the pipeline's slots went, by the vendor's formulas or as perf printed it. */
#ifndef METHOD_TOPDOWN_H
#define METHOD_TOPDOWN_H

#include "method/method.h"
#include "topdown/choose.h"

/* Its breakdown's rows. */
struct topdown_rows {
	struct tree tree; /* with the bottleneck at the level that is shown */
	bool is_core_wide; /* a CPU's values are its whole core's */
	bool are_least; /* toplev hid some shares at times, so the means are lower bounds */
	const char *miscount; /* why the shares cannot be right; or NULL */
	uint32_t found; /* the node of the breakdown's finding, or NO_NODE */
	uint32_t larger; /* the bottleneck, where that only follows from the finding; or NO_NODE */
};

extern const struct method topdown_method; /* in topdown_words.c */

struct breakdown topdown_run(const struct selection *selection, const struct method_inputs *inputs);
void topdown_warn(const struct selection *selection, const struct method_inputs *inputs,
		  const struct breakdown *breakdown, struct warnings *warnings);

/* Chooses the formulas for a whole selection, unless the recording has no new events since. */
int formulas_update(struct formulas *formulas, const struct formula_choice *choice,
		    const struct selection *selection, struct error *error);
void formulas_free(struct formulas *formulas);

#endif
