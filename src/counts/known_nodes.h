/* The top-down nodes that perf, toplev and topdown-tool print, and where each stands in the
 * tree. */
#ifndef COUNTS_KNOWN_NODES_H
#define COUNTS_KNOWN_NODES_H

#include "base/span.h"

enum node_family {
	NODES_COMMON,
	NODES_SMALL_CORE, /* Intel's, on its small cores alone */
	NODES_ARM, /* their place is in Arm's tables, so they have only names here */
};

struct known_node {
	const char *name; /* toplev's */
	const char *parent; /* NULL for a root */
	const char *unit;
	double threshold; /* the share above which toplev shows it */
	const char *advice; /* or NULL */
	const char *aliases; /* with blanks between; or NULL */
	enum node_family family;
};

extern const struct known_node known_nodes[];

/* Case and a leading "tma_" do not count, and a blank is as '_'. NULL if there is none. */
const struct known_node *known_node_named(struct span name);
bool known_node_has_children(const struct known_node *node);

#endif
