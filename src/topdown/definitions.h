/*
 * The metrics of one CPU, from whichever source: a tree of top-down nodes, other metrics, and
 * groups of both. A source adds them and calls definitions_compile(). They own their strings.
 */
#ifndef TOPDOWN_DEFINITIONS_H
#define TOPDOWN_DEFINITIONS_H

#include "base/error.h"
#include "counts/event.h"
#include "topdown/program.h"

#define NO_NODE UINT32_MAX

/* A helper that is true where the counts cannot be this CPU's. */
#define MISFIT "misfit"

enum { MAX_NODES = 10000, MAX_LEVEL = 16 };

/* A name that means something else within one formula. */
struct alias {
	const char *name, *meaning;
	enum alias_kind { ALIAS_EVENT, ALIAS_CONSTANT, ALIAS_METRIC } kind;
};

struct formula {
	const char *text; /* NULL for none */
	const struct alias *aliases; /* if there are any, no other name is an event */
	size_t alias_count;
	uint32_t op;
};

struct node {
	/* Set by the source; NULL strings get a default. */
	const char *key; /* what formulas call it: tma_memory_bound */
	const char *title; /* Memory Bound */
	const char *description;
	const char *unit; /* as Arm words it: "percent of slots", "MPKI" */
	const char *sample_events; /* with blanks between */
	const char *parent_key;
	const char *follow_ups; /* keys of the groups to look at next, with blanks between */
	const char *tags; /* the same for toplev's metric groups */
	struct formula value, threshold;
	double scale; /* from the formula's value to the unit */
	bool is_root;
	bool is_helper; /* only a part of other formulas */
	bool is_extra; /* not worth a mention where its events are missing */

	const char *name; /* Memory_Bound */
	const char *path; /* Backend_Bound.Memory_Bound; outside the tree, Group.key */
	uint32_t parent;
	int level; /* 0 outside the tree */
	enum category category;
	bool is_percent;
};

struct group {
	const char *key, *title;
	int stage; /* 1 for a part of the tree, else 2 */
	VECTOR(uint32_t) nodes;
};

/* What formulas read. */
struct input_name {
	const char *spelling; /* as perf takes it after -e, or the constant's name */
	const char *canonical;
	enum privilege privilege;
	enum input_kind {
		INPUT_EVENT,
		INPUT_SMT,
		INPUT_THREADS,
		INPUT_CORE_WIDE,
		INPUT_BOTH_THREADS,
		INPUT_SECONDS,
		INPUT_MILLISECONDS,
		INPUT_UNKNOWABLE
	} kind;
	long code; /* Arm's, for a recording that names it r11; or -1 */
};

struct definitions {
	const char *cpu, *title; /* skl, Skylake */
	const char *version; /* of Intel's method, or NULL */
	bool is_arm;
	bool is_shared; /* built in: all recordings use the one copy, which is never freed */
	bool lacks_standard; /* its file refers to another of Linux's, which is not there */
	VECTOR(struct node) nodes;
	struct names keys; /* in lower case; numbered like the nodes */
	VECTOR(uint32_t) order; /* the tree depth first, then the rest; no helpers */
	size_t tree_size;
	VECTOR(struct group) groups;
	VECTOR(struct input_name) inputs;
	struct names input_index;
	struct program program;
	struct arena arena;
};

struct definitions *definitions_new(void);
void definitions_free(struct definitions *definitions);

/* Adds the node if it is new. The pointer holds until the next one is added. */
struct node *definitions_node(struct definitions *definitions, const char *key);
uint32_t definitions_find(const struct definitions *definitions, const char *key);
/* The deepest level of the tree. */
int definitions_depth(const struct definitions *definitions);
/* Adds the group if it is new. */
struct group *definitions_group(struct definitions *definitions, const char *key,
				const char *title);
/* As topdown-tool takes names: case, '_' and '-' do not count. */
bool names_alike(const char *a, const char *b);
const struct group *definitions_find_group(const struct definitions *definitions, const char *key);
/* The first group of that stage that has the node; NULL if none has. */
const struct group *definitions_group_of(const struct definitions *definitions, uint32_t node,
					 int stage);

/* toplev's short name for a node's branch of the tree: FE, BE/Mem. NULL outside the tree. */
const char *node_area(const struct definitions *definitions, uint32_t node);

/* On failure *culprit is the key of the metric at fault. */
int definitions_compile(struct definitions *definitions, const char **culprit, struct error *error);

#endif
