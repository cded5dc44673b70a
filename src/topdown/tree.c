#include "topdown/tree.h"

#include <math.h>
#include <stdio.h>

/* toplev goes no deeper where the two largest children are this close, in points. */
#define CLOSE_SIBLINGS 5
/* Bad Speculation of this share, and this many times Frontend Bound, is the cause of both. */
#define NOTABLE_FLUSHES 15
#define FLUSHES_FOR_FRONT_END 0.6

static bool is_input(const struct event *event, const struct input_name *input)
{
	char raw[32], term[32];

	if (input->privilege != PRIVILEGE_ALL && input->privilege != event->privilege)
		return false;
	if (!strcmp(event->canonical, input->canonical))
		return true;
	if (input->code < 0 || (event->canonical[0] != 'r' && event->canonical[0] != 'e'))
		return false;
	snprintf(raw, sizeof(raw), "r%lx", input->code);
	snprintf(term, sizeof(term), "event=%ld", input->code);
	return !strcmp(event->canonical, raw) || !strcmp(event->canonical, term);
}

static uint32_t find_event(const struct recording *recording, const char *pmu,
			   const struct input_name *input)
{
	const struct event *best = NULL;

	EACH (event, recording->events)
		if ((!event->pmu || pmu_same(event->pmu, pmu)) && is_input(event, input) &&
		    (!best || event_fitness(event, input->privilege) >
				      event_fitness(best, input->privilege)))
			best = event;
	return best ? (uint32_t)(best - recording->events.at) : NO_NAME;
}

uint32_t find_named_event(const struct recording *recording, const char *pmu, const char *canonical)
{
	return find_event(recording, pmu,
			  &(struct input_name){ .canonical = canonical, .code = -1 });
}

static bool has_event(const struct recording *recording, const char *pmu, const char *canonical)
{
	return find_named_event(recording, pmu, canonical) != NO_NAME;
}

static int compare_printed(const void *a, const void *b)
{
	return COMPARE(((const struct printed_share *)a)->op,
		       ((const struct printed_share *)b)->op);
}

static void bind_printed(struct binding *binding, const struct recording *recording,
			 const char *pmu)
{
	const struct definitions *definitions = binding->definitions;

	EACH (event, recording->events) {
		for (size_t i = 0;
		     event->node && pmu_same(event->pmu, pmu) && i < definitions->tree_size; i++) {
			const struct node *node = &definitions->nodes.at[definitions->order.at[i]];

			if (node->is_percent && names_alike(node->name, event->node))
				*APPEND(binding->printed) = (struct printed_share){
					node->value.op, definitions->order.at[i],
					(uint32_t)(event - recording->events.at), false
				};
		}
	}
	SORT(binding->printed, compare_printed);
}

struct binding *binding_new(struct definitions *definitions, const struct recording *recording,
			    const char *pmu, enum smt smt)
{
	struct binding *binding = xcalloc(1, sizeof(*binding));
	bool both_threads = has_event(recording, pmu, BOTH_THREADS_CYCLES);
	bool has_any = has_event(recording, pmu, "int_misc.recovery_cycles_any"),
	     has_own = has_event(recording, pmu, "int_misc.recovery_cycles");
	bool one_thread = has_event(recording, pmu, "cpu_clk_unhalted.one_thread_active") &&
			  (has_any || has_own);

	binding->definitions = definitions;
	binding->printer = recording->printer;
	binding->smt = smt == SMT_UNKNOWN ? both_threads || one_thread : smt == SMT_ON;
	binding->core_wide = both_threads || !one_thread;
	binding->sees_one_thread = one_thread && !both_threads && !has_any;
	binding->constants = xcalloc(definitions->inputs.count, sizeof(*binding->constants));
	binding->events = xcalloc(definitions->inputs.count, sizeof(*binding->events));
	binding->inputs = xcalloc(definitions->inputs.count, sizeof(*binding->inputs));
	binding->results = xcalloc(definitions->program.ops.count, sizeof(*binding->results));
	for (size_t i = 0; i < definitions->inputs.count; i++) {
		binding->events[i] = find_event(recording, pmu, &definitions->inputs.at[i]);
		binding->constants[i] = NAN;
	}
	bind_printed(binding, recording, pmu);
	return binding;
}

void binding_free(struct binding *binding)
{
	if (!binding)
		return;
	definitions_free(binding->definitions);
	free(binding->events);
	free(binding->constants);
	free(binding->printed.at);
	free(binding->inputs);
	free(binding->results);
	free(binding);
}

bool binding_sums_cores(const struct binding *binding)
{
	for (size_t i = 0; i < binding->definitions->inputs.count; i++)
		if (binding->events[i] != NO_NAME &&
		    !strcmp(binding->definitions->inputs.at[i].canonical, BOTH_THREADS_CYCLES))
			return binding->smt;
	return false;
}

static struct operand input_value(const struct binding *binding, const struct tree_counts *counts,
				  size_t input)
{
	uint32_t event = binding->events[input];

	switch (binding->definitions->inputs.at[input].kind) {
	case INPUT_EVENT:
		return event < counts->event_count ? counts->events[event]
						   : (struct operand){ NAN, 1 };
	case INPUT_SMT:
		return (struct operand){ binding->smt, 1 };
	case INPUT_THREADS:
		return (struct operand){ 1 + binding->smt, 1 };
	case INPUT_CORE_WIDE:
		return (struct operand){ binding->core_wide || !binding->smt, 1 };
	case INPUT_BOTH_THREADS:
		return (struct operand){ !binding->sees_one_thread, 1 };
	case INPUT_SECONDS:
		return (struct operand){ counts->seconds, 1 };
	case INPUT_MILLISECONDS:
		return (struct operand){ 1000 * counts->seconds, 1 };
	default:
		return (struct operand){ binding->constants[input], 1 };
	}
}

/* Of the roots, a verdict goes by size alone; toplev and all deeper levels go by thresholds too. */
enum candidates { OVER_THRESHOLD, ALL, STALLS };

static bool is_candidate(const struct tree *tree, uint32_t node, enum candidates candidates)
{
	if (!(tree_value(tree, node) > -5 && tree_value(tree, node) < 105))
		return false;
	if (candidates == OVER_THRESHOLD)
		return tree->values[node].above != ANSWER_NO;
	return candidates == ALL || tree->definitions->nodes.at[node].category != CATEGORY_RETIRING;
}

uint32_t tree_known_parent(const struct tree *tree, uint32_t node)
{
	do
		node = tree->definitions->nodes.at[node].parent;
	while (node != NO_NODE && isnan(tree_value(tree, node)));
	return node;
}

/* The largest child, and its lead over the next. */
static uint32_t largest_child(const struct tree *tree, uint32_t parent, int level,
			      enum candidates candidates, double *lead)
{
	uint32_t best = NO_NODE;
	double second = -INFINITY;

	for (size_t i = 0; i < tree->definitions->tree_size; i++) {
		uint32_t node = tree->definitions->order.at[i];

		if (tree->definitions->nodes.at[node].level > level ||
		    !is_candidate(tree, node, candidates) ||
		    tree_known_parent(tree, node) != parent)
			continue;
		if (best == NO_NODE || tree_value(tree, node) > tree_value(tree, best)) {
			second = best == NO_NODE ? second : tree_value(tree, best);
			best = node;
		} else {
			second = fmax(second, tree_value(tree, node));
		}
	}
	*lead = best == NO_NODE ? 0 : tree_value(tree, best) - second;
	return best;
}

/* A root is the largest only if the roots that are unknown leave no room for a larger. */
static bool is_surely_largest(const struct tree *tree, uint32_t root)
{
	double rest = 100;
	bool all_known = true;

	for (size_t i = 0; i < tree->definitions->tree_size; i++) {
		uint32_t node = tree->definitions->order.at[i];

		if (tree->definitions->nodes.at[node].level == 1) {
			all_known &= !isnan(tree_value(tree, node));
			rest -= fmax(tree_value(tree, node), 0);
		}
	}
	/* toplev has seen those that it hides. So has a user who asks perf for a deeper level
	 * alone. */
	return all_known || tree_value(tree, root) > rest || tree->printer == PRINTER_TOPLEV ||
	       !tree_known(tree, 1);
}

static uint32_t find_bottleneck(const struct tree *tree, int level, enum candidates roots)
{
	double lead;
	uint32_t node = tree_known(tree, 1)
				? largest_child(tree, NO_NODE, 1, roots, &lead)
				: largest_child(tree, NO_NODE, level, OVER_THRESHOLD, &lead);

	if (node == NO_NODE || !is_surely_largest(tree, node))
		return NO_NODE;
	for (uint32_t child;
	     (child = largest_child(tree, node, level, OVER_THRESHOLD, &lead)) != NO_NODE &&
	     lead > CLOSE_SIBLINGS;)
		node = child;
	return node;
}

/* What the events alone leave unknown is taken from perf, and the formulas go on from there. */
static bool run_program(struct binding *binding, const struct tree_counts *counts)
{
	const struct definitions *definitions = binding->definitions;
	const struct program *program = &definitions->program;
	size_t done = 0;

	program_run(program, 0, program->ops.count, binding->inputs, binding->results);
	EACH (share, binding->printed)
		share->is_used = isnan(binding->results[share->op].value) &&
				 share->event < counts->event_count &&
				 !isnan(counts->events[share->event].value);
	EACH (share, binding->printed) {
		if (!share->is_used)
			continue;
		program_run(program, done, share->op + 1, binding->inputs, binding->results);
		binding->results[share->op] = counts->events[share->event];
		binding->results[share->op].value /= definitions->nodes.at[share->node].scale;
		done = share->op + 1;
	}
	if (done)
		program_run(program, done, program->ops.count, binding->inputs, binding->results);
	return done;
}

/* After each flush of the pipeline, the front end starves for about half as long again. */
static uint32_t find_cause(const struct tree *tree, int level)
{
	const struct node *nodes = tree->definitions->nodes.at;
	uint32_t front = tree->bottleneck;
	double lead;

	if (front == NO_NODE || nodes[front].category != CATEGORY_FRONT_END)
		return front;
	front = tree_root_of(tree, front);
	for (size_t i = 0; i < tree->definitions->tree_size; i++) {
		uint32_t root = tree->definitions->order.at[i];

		if (nodes[root].level == 1 && nodes[root].category == CATEGORY_SPECULATION &&
		    tree_value(tree, root) >=
			    fmax(NOTABLE_FLUSHES,
				 FLUSHES_FOR_FRONT_END * tree_value(tree, front))) {
			uint32_t child = largest_child(tree, root, level, OVER_THRESHOLD, &lead);

			return child != NO_NODE && lead > CLOSE_SIBLINGS ? child : root;
		}
	}
	return tree->bottleneck;
}

struct tree tree_down_to(struct tree tree, int level)
{
	double lead;

	tree.toplev_bottleneck = find_bottleneck(&tree, level, OVER_THRESHOLD);
	tree.bottleneck = find_bottleneck(&tree, level, ALL);
	tree.stall = largest_child(&tree, NO_NODE, 1, STALLS, &lead);
	if (tree.bottleneck != NO_NODE && !(tree_value(&tree, tree.bottleneck) > 0))
		tree.bottleneck = NO_NODE;
	tree.cause = find_cause(&tree, level);
	return tree;
}

struct tree tree_evaluate(struct binding *binding, const struct tree_counts *counts,
			  struct arena *arena)
{
	const struct definitions *definitions = binding->definitions;
	struct tree tree = { .definitions = definitions,
			     .printer = binding->printer,
			     .values = arena_alloc(arena, definitions->nodes.count,
						   sizeof(*tree.values)) };

	for (size_t i = 0; i < definitions->inputs.count; i++) {
		binding->inputs[i] = input_value(binding, counts, i);
		if (isnan(binding->inputs[i].value))
			binding->inputs[i].running = 0;
	}
	tree.is_printed = run_program(binding, counts);
	for (size_t i = 0; i < definitions->nodes.count; i++) {
		const struct node *node = &definitions->nodes.at[i];
		struct operand result = binding->results[node->value.op];

		tree.values[i] = (struct node_value){ isfinite(result.value) ? result.value : NAN,
						      result.running,
						      isnan(result.value) && result.running == 0,
						      ANSWER_UNKNOWN };
		if (node->threshold.op != NO_OP && isfinite(result.value) &&
		    !(isnan(binding->results[node->threshold.op].value) &&
		      node->parent != NO_NODE &&
		      isnan(binding->results[definitions->nodes.at[node->parent].value.op].value)))
			tree.values[i].above = fabs(binding->results[node->threshold.op].value) > 0
						       ? ANSWER_YES
						       : ANSWER_NO;
	}
	return tree_down_to(tree, MAX_LEVEL);
}

size_t tree_known(const struct tree *tree, int level)
{
	size_t count = 0;

	for (size_t i = 0; tree->definitions && i < tree->definitions->order.count; i++) {
		uint32_t node = tree->definitions->order.at[i];

		count += tree->definitions->nodes.at[node].level == level &&
			 !isnan(tree->values[node].raw);
	}
	return count;
}

bool tree_is_known(const struct tree *tree)
{
	for (size_t i = 0; tree->definitions && i < tree->definitions->tree_size; i++)
		if (!isnan(tree->values[tree->definitions->order.at[i]].raw))
			return true;
	return false;
}

size_t tree_size_of_level(const struct tree *tree, int level)
{
	size_t count = 0;

	EACH (node, tree->definitions->nodes)
		count += node->level == level;
	return count;
}

bool *binding_needs(const struct binding *binding, const bool *nodes)
{
	const struct definitions *definitions = binding->definitions;
	bool *ops = xcalloc(definitions->program.ops.count, sizeof(*ops)),
	     *inputs = xcalloc(definitions->inputs.count, sizeof(*inputs));

	for (size_t i = 0; i < definitions->nodes.count; i++)
		ops[definitions->nodes.at[i].value.op] |= nodes[i];
	program_trace(&definitions->program, binding->results, ops);
	for (size_t i = 0; i < definitions->program.ops.count; i++)
		if (ops[i] && definitions->program.ops.at[i].kind == OP_INPUT)
			inputs[definitions->program.ops.at[i].a] = true;
	free(ops);
	return inputs;
}
