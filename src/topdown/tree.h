/* Definitions applied to counts: the value of every node, and which one is the bottleneck. */
#ifndef TOPDOWN_TREE_H
#define TOPDOWN_TREE_H

#include "counts/recording.h"
#include "topdown/definitions.h"

enum answer { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES };

struct node_value {
	double raw; /* times the node's scale for its unit; NaN if unknown */
	float running;
	bool lacks_input; /* as opposed to a division by zero */
	uint8_t above; /* an answer: is it over its threshold? Unknown where it has none */
};

/* What was counted over some stretch. */
struct tree_counts {
	struct operand *events; /* by the recording's numbers; NaN where there is no count */
	size_t event_count;
	double seconds;
};

/* Definitions whose events have been looked up in a recording. It owns them. */
struct binding {
	struct definitions *definitions;
	uint32_t *events; /* by input; NO_NAME where the recording lacks it */
	VECTOR(struct printed_share {
		uint32_t op, node, event;
		bool is_used;
	}) printed; /* by rising op */
	enum printed_by printer;
	bool cpu_is_assumed; /* the events also fit a CPU whose formulas give other values */
	bool smt; /* as given, or as the events suggest */
	bool core_wide; /* both threads of a core must be summed */
	bool sees_one_thread; /* as an ordinary user, who may not count the other */
	double *constants; /* by input: those that no recording tells, or NaN */
	struct operand *inputs, *results; /* of the last evaluation */
};

struct tree {
	const struct definitions *definitions; /* NULL if it was not evaluated */
	struct node_value *values; /* by node */
	uint32_t bottleneck; /* or NO_NODE */
	uint32_t cause; /* differs where the bottleneck follows from another node */
	bool is_printed; /* some of it is as it was printed, for lack of the events */
	enum printed_by printer;
	uint32_t stall; /* the largest root but Retiring; or NO_NODE */
	uint32_t toplev_bottleneck; /* differs where the largest root is under its threshold */
};

/*  Takes over the definitions. */
struct binding *binding_new(struct definitions *definitions, const struct recording *recording,
			    const char *pmu, enum smt smt);
void binding_free(struct binding *binding);

/* The recording's best event of that name for the PMU; NO_NAME if it has none. */
uint32_t find_named_event(const struct recording *recording, const char *pmu,
			  const char *canonical);

/* Whether its formulas need the counts of both threads of a core. */
bool binding_sums_cores(const struct binding *binding);

/* The values live in the arena. */
struct tree tree_evaluate(struct binding *binding, const struct tree_counts *counts,
			  struct arena *arena);
/* The same tree, with the bottleneck sought only down to that level. */
struct tree tree_down_to(struct tree tree, int level);

static inline double tree_value(const struct tree *tree, uint32_t node)
{
	return tree->values[node].raw * tree->definitions->nodes.at[node].scale;
}

static inline uint32_t tree_root_of(const struct tree *tree, uint32_t node)
{
	while (tree->definitions->nodes.at[node].parent != NO_NODE)
		node = tree->definitions->nodes.at[node].parent;
	return node;
}

/* The nearest ancestor that has a value, or NO_NODE: perf -M prints a level without those above. */
uint32_t tree_known_parent(const struct tree *tree, uint32_t node);
/* Whether any node of the tree has a value. */
bool tree_is_known(const struct tree *tree);
/* How many nodes of that level of the tree have a value. */
size_t tree_known(const struct tree *tree, int level);
size_t tree_size_of_level(const struct tree *tree, int level);
/* What the last evaluation read for the chosen nodes: an array by input, for the caller to free. */
bool *binding_needs(const struct binding *binding, const bool *nodes);

#endif
