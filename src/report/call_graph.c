#include "report/call_graph.h"

/* Deeper callers than this say nothing of an innermost function. */
enum { MAX_INVERTED_DEPTH = 48 };

struct builder {
	struct call_graph graph;
	struct keys names; /* by their pointers */
	struct keys index; /* parent and name */
};

/* The node has its function and what goes with that. */
static uint32_t child_like(struct builder *builder, uint32_t parent, struct call_node node)
{
	uint32_t number =
		keys_add(&builder->index,
			 key_of_pair(parent, keys_add(&builder->names, (uintptr_t)node.function)));

	RESERVE(builder->graph, (size_t)number + 1);
	if (number == builder->graph.count)
		builder->graph.at[builder->graph.count++] =
			(struct call_node){ node.function, parent, node.compiled, node.is_inlined,
					    .owner = node.owner };
	return number;
}

static struct call_graph finish(struct builder *builder)
{
	struct call_graph *graph = &builder->graph;

	for (size_t i = graph->count; i-- > 0;) {
		struct call_node *node = &graph->at[i];

		node->total += node->self;
		if (node->parent == NO_FRAME) {
			graph->total += node->total;
			continue;
		}
		graph->at[node->parent].total += node->total;
		graph->at[node->parent].totals[0] += node->totals[0];
		graph->at[node->parent].totals[1] += node->totals[1];
	}
	keys_free(&builder->names);
	keys_free(&builder->index);
	return *graph;
}

static uint32_t descend(struct builder *builder, struct code *code, uint32_t node,
			uint32_t location)
{
	struct source_frames frames = code_source(code, location);

	for (size_t i = frames.count; i-- > 0;)
		node = child_like(
			builder, node,
			(struct call_node){ .function = frames.at[i].function,
					    .compiled = code_function_number(code, location),
					    .is_inlined = i + 1 < frames.count,
					    .owner = code_function(code, location)->owner });
	return node;
}

static double *sum_of_values(const struct recording *recording, const struct event *const *events,
			     size_t count)
{
	const struct calls *calls = recording->calls;
	double *sums = xcalloc(calls->frames.count, sizeof(*sums));

	for (size_t i = 0; i < count && events[i]; i++) {
		double *values = calls_values(calls, (uint32_t)(events[i] - recording->events.at));

		for (size_t frame = 0; frame < calls->frames.count; frame++)
			sums[frame] += values[frame];
		free(values);
	}
	return sums;
}

struct call_graph call_graph_of(const struct recording *recording,
				const struct event *const *events, size_t event_count)
{
	struct calls *calls = recording->calls;
	struct builder builder = { 0 };

	if (!calls)
		return builder.graph;

	size_t count = calls->frames.count;
	double *values = sum_of_values(recording, events, event_count);
	uint32_t *nodes = xcalloc(count, sizeof(*nodes));
	bool *is_used = xcalloc(count + 1, sizeof(*is_used));

	RESERVE(builder.graph, 1);
	code_find_sources(&calls->code);
	for (uint32_t frame = (uint32_t)count; frame-- > 0;) {
		is_used[frame] |= values[frame] > 0;
		is_used[MIN(calls_parent(calls, frame), count)] |= is_used[frame];
	}
	for (uint32_t frame = 0; frame < count; frame++) {
		uint32_t parent = calls_parent(calls, frame);

		if (!is_used[frame])
			continue;
		nodes[frame] =
			descend(&builder, &calls->code, parent == NO_FRAME ? parent : nodes[parent],
				calls_location(calls, frame));
		builder.graph.at[nodes[frame]].self += values[frame];
	}
	free(values);
	free(nodes);
	free(is_used);
	return finish(&builder);
}

struct call_graph call_graph_inverted(const struct call_graph *graph)
{
	struct builder builder = { 0 };

	RESERVE(builder.graph, 1);
	EACH (leaf, *graph) {
		uint32_t node = NO_FRAME, from = (uint32_t)(leaf - graph->at);

		for (int depth = 0;
		     leaf->self > 0 && from != NO_FRAME && depth < MAX_INVERTED_DEPTH;
		     depth++, from = graph->at[from].parent)
			node = child_like(&builder, node, graph->at[from]);
		if (node != NO_FRAME)
			builder.graph.at[node].self += leaf->self;
	}
	return finish(&builder);
}

/* Two recordings have a name at two addresses, and the first stands for both. */
struct spellings {
	struct names index;
	VECTOR(const char *) firsts;
};

static void add_side(struct builder *builder, struct spellings *spellings,
		     const struct graph_side *side)
{
	uint32_t *nodes = xcalloc(side->graph.count, sizeof(*nodes));

	EACH (own, side->graph) {
		struct call_node node = *own;
		uint32_t name = names_add(&spellings->index, span_of(node.function));

		EXTEND(spellings->firsts, (size_t)name + 1);
		if (!spellings->firsts.at[name])
			spellings->firsts.at[name] = node.function;
		node.function = spellings->firsts.at[name];

		uint32_t number = nodes[own - side->graph.at] = child_like(
			builder, node.parent == NO_FRAME ? NO_FRAME : nodes[node.parent], node);

		builder->graph.at[number].totals[side->is_after] += side->scale * node.self;
	}
	free(nodes);
}

struct call_graph call_graph_of_change(const struct graph_side *sides, size_t count)
{
	struct builder builder = { 0 };
	struct spellings spellings = { 0 };

	for (size_t i = 0; i < count; i++)
		add_side(&builder, &spellings, &sides[i]);
	EACH (node, builder.graph)
		node->self = fmax(node->totals[0], node->totals[1]);
	names_free(&spellings.index);
	free(spellings.firsts.at);
	return finish(&builder);
}
