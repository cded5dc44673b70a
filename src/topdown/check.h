/* What is missing from a tree, and what cannot be right in it. */
#ifndef TOPDOWN_CHECK_H
#define TOPDOWN_CHECK_H

#include "topdown/tree.h"

/* Warns of shares outside 0 to 100% and of a level 1 that does not add up. Returns how many. */
size_t tree_check_values(const struct tree *tree, int level, struct warnings *warnings);
/* Why the metrics register cannot have been read right, for the caller to free; or NULL. */
char *tree_find_miscount(const struct tree *tree, const struct recording *recording,
			 const char *pmu, const struct tree_counts *counts);
/*
 * Names the events that the unknown nodes down to that level lack, and those outside the tree
 * too if asked. The tree is the binding's last.
 */
void tree_check_events(const struct tree *tree, const struct binding *binding, int level,
		       bool others, struct warnings *warnings);

/* Warns where the tree ends above that level, and says how to get deeper. */
void definitions_check_depth(const struct definitions *definitions, int level,
			     struct warnings *warnings);

#endif
