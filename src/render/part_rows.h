/* A part or a phase as a row of a section. */
#ifndef RENDER_PART_ROWS_H
#define RENDER_PART_ROWS_H

#include "report/workload.h"

/* The row keeps none of the part's own strings, as an interval's are gone by the next. */
void part_add_row(struct sections *out, const struct workload *whole, const struct workload *part);
/* The name of its cause; NULL for none, and for a guess in a table that nobody asked for. */
const char *part_cause_shown(const struct workload *whole, const struct workload *part);

#endif
