/* The tables of a watched run: a deadlock's stacks, its commands and cgroups, and who waited for
 * whom. */
#ifndef RENDER_WAIT_SECTIONS_H
#define RENDER_WAIT_SECTIONS_H

#include "report/workload.h"

/* Those that come before the functions, and those after. */
void wait_sections_add_leading(struct sections *out, const struct workload *workload);
void wait_sections_add_ties(struct sections *out, const struct workload *workload);

#endif
