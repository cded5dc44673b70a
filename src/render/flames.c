#include "render/flames.h"

/* Narrower frames are less than a pixel wide, even after zooming in a good way. */
#define LEAST_SHARE 0.0002

struct builder {
	const struct call_graph *graph;
	struct flames flames;
	VECTOR(const struct call_node *) sorted; /* by parent, then the heaviest first */
};

/* A parent is no lighter than its child, and comes before it. */
static int compare_totals(const void *a, const void *b)
{
	const struct call_node *first = *(const struct call_node *const *)a,
			       *second = *(const struct call_node *const *)b;

	return first->total != second->total ? COMPARE(second->total, first->total)
					     : COMPARE(first, second);
}

static int compare_parents(const void *a, const void *b)
{
	uint32_t first = (*(const struct call_node *const *)a)->parent,
		 second = (*(const struct call_node *const *)b)->parent;

	return first != second ? COMPARE(first, second) : compare_totals(a, b);
}

static size_t first_child(const struct builder *builder, uint32_t parent)
{
	size_t place;

	BISECT(place, builder->sorted, builder->sorted.at[place]->parent < parent);
	return place;
}

static void add_children(struct builder *builder, uint32_t parent, unsigned depth, double offset)
{
	for (size_t i = first_child(builder, parent); i < builder->sorted.count; i++) {
		const struct call_node *node = builder->sorted.at[i];
		double share = node->total / builder->graph->total;

		if (node->parent != parent)
			return;
		*APPEND(builder->flames) = (struct flame){ node, depth, offset, share };
		add_children(builder, (uint32_t)(node - builder->graph->at), depth + 1, offset);
		offset += share;
	}
}

struct flames flames_of(const struct call_graph *graph, size_t most)
{
	struct builder builder = { .graph = graph };

	EACH (node, *graph)
		if (node->total > LEAST_SHARE * graph->total)
			*APPEND(builder.sorted) = node;
	SORT(builder.sorted, compare_totals);
	builder.sorted.count = MIN(builder.sorted.count, most);
	SORT(builder.sorted, compare_parents);
	add_children(&builder, NO_FRAME, 0, 0);
	free(builder.sorted.at);
	return builder.flames;
}
