/* What to do about a cause of the walltime method, by what was seen of it. */
#ifndef METHOD_WALLTIME_ADVICE_H
#define METHOD_WALLTIME_ADVICE_H

#include "method/wall_nodes.h"

/* on is what that node waits for, or NULL. */
const char *walltime_advice(const struct walltime_rows *rows, enum wall_node node,
			    const struct tie *on);
bool walltime_fills_cpus(const struct walltime_rows *rows);

#endif
