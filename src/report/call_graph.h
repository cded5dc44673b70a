/* A workload's stacks by the names of their functions, with the inlined ones among them. */
#ifndef REPORT_CALL_GRAPH_H
#define REPORT_CALL_GRAPH_H

#include "report/workload.h"

/* A parent comes before its children. The names are the recording's. */
struct call_node {
	const char *function;
	uint32_t parent; /* NO_FRAME for a root */
	uint32_t compiled; /* the number of the function that it is, or is inlined into */
	bool is_inlined;
	enum owner owner;
	double self, total; /* of the events */
	double totals[2]; /* of a change: before and after */
};

struct call_graph {
	struct call_node *at;
	size_t count, room;
	double total;
};

/* All three are for the caller to free by their .at. This has the sum of the events' samples, if
 * any. */
struct call_graph call_graph_of(const struct recording *recording,
				const struct event *const *events, size_t count);
/* With the innermost functions as its roots, and their callers below them. */
struct call_graph call_graph_inverted(const struct call_graph *graph);

/* One of the graphs of a change, and what its values are multiplied by. */
struct graph_side {
	struct call_graph graph;
	bool is_after;
	double scale;
};

/* Merges them by name. A stack's own value is that of the side that has more, so that none is
 * lost. */
struct call_graph call_graph_of_change(const struct graph_side *sides, size_t count);

#endif
