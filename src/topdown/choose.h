/* Which formulas a recording gets. */
#ifndef TOPDOWN_CHOOSE_H
#define TOPDOWN_CHOOSE_H

#include "topdown/constants.h"

struct formula_choice {
	const char *metrics_path; /* or NULL */
	const struct cpu *cpu; /* or NULL */
	enum smt smt;
	int level; /* that is asked for; or 0 */
	struct constants constants;
	struct early_load *early; /* of that file; or NULL */
};

/*
 * A file or CPU that the user named; else the CPU in the recording's header; else the one whose
 * formulas use the events best, with a warning if others would give other values. NULL on failure.
 */
struct binding *formulas_choose(const struct formula_choice *choice,
				const struct recording *recording, const char *pmu,
				const struct tree_counts *counts, struct warnings *warnings,
				struct error *error);

#endif
