/* Which rows toplev would print for an extract, and in which order. */
#ifndef RENDER_COMPAT_TOPLEV_ROWS_H
#define RENDER_COMPAT_TOPLEV_ROWS_H

#include "render/compat/extracts.h"

struct toplev_row {
	const char *label, *area, *name, *unit;
	const char *description, *sample_events; /* or NULL */
	const char *parent; /* a node's parent's name; NULL for roots and other rows */
	double value, fraction, running;
	int level; /* 0 for a row that is no node of the tree */
	bool below, bottleneck;
};

/* What is the same for every extract of one workload. */
struct toplev_plan;

struct toplev_plan *toplev_plan_new(const struct workload *whole, const struct view *view,
				    struct error *error);
void toplev_plan_free(struct toplev_plan *plan);
/* The rows are the plan's, and hold until the next call. */
const struct toplev_row *toplev_rows(struct toplev_plan *plan, const struct extract *extract,
				     size_t *count);

#endif
