/* What to count on a CPU, and in which groups. */
#ifndef PMU_PLAN_H
#define PMU_PLAN_H

#include "topdown/choose.h"

struct plan_request {
	struct formula_choice formulas; /* with no CPU: this machine, and events that open */
	int level; /* 0 for the usual */
	bool all, for_record;
	bool is_own; /* for our own counters, and not for perf: by name */
	bool with_software; /* beside the hardware's events; without any, they are all there is */
};

/* An argument for -e, for the caller to free; NULL on failure. */
char *plan_events(const struct plan_request *request, struct warnings *warnings,
		  struct error *error);
bool host_has_hardware_counters(void);

#endif
