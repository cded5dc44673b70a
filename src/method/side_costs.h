/* The running and queueing that belong to another cause than they seem to, for the walltime method.
 */
#ifndef METHOD_SIDE_COSTS_H
#define METHOD_SIDE_COSTS_H

#include "method/wall_nodes.h"

/* Sets .own_queue. */
void side_costs_of_queue(struct walltime_rows *rows, const struct recording *recording);
/* For a whole run: sets .trips, .transfers, .copying and .reclaim, and takes the starts of programs
 * out of the running shares. */
void side_costs_of_run(struct walltime_rows *rows, const struct recording *recording);
/* For a whole run: the shares of a runtime's collector and compiler. */
void side_costs_of_services(struct walltime_rows *rows, const struct recording *recording,
			    struct calls *calls);

#endif
