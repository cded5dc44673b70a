/* Where a selection's cycles went, with each counted event at its typical cost. */
#ifndef METHOD_COST_TABLE_H
#define METHOD_COST_TABLE_H

#include "profile/totals.h"

struct cost_row {
	const struct event *event;
	enum charge charge;
	enum category category;
	struct range share; /* of the cycles; the usual shares of a cost table add up to 1 */
	double at_cost; /* the usual share, before the lines were made to fit */
	double per_instruction, per_cycle, miss_rate, per_second; /* NaN if unknown */
};

/* Its lines live in an arena. */
struct cost_table {
	struct cost_row *at; /* in the order of the charges */
	size_t count;
	struct range work; /* NaN without IPC */
	struct range unexplained;
	double front_end_stalls; /* their share as counted, whatever caused them; or NaN */
	double instructions; /* NaN if they were not counted */
	double ipc;
	double cycles; /* NaN if they were not counted, and CPU time stands in */
	double cpu_seconds; /* NaN if unknown */
};

struct cost_table cost_table_of(const struct selection *selection, const struct totals *totals,
				struct arena *arena);

#endif
