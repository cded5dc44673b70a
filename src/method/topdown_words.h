/* The top-down method's sentences, tree and next step. */
#ifndef METHOD_TOPDOWN_WORDS_H
#define METHOD_TOPDOWN_WORDS_H

#include "method/topdown.h"

/* What a node is a share of: "slots". NULL if its unit does not say. */
const char *node_whole(const struct node *node);
/* Whether it belongs in the full list of nodes and metrics, down to that level; level 0 is all. */
bool node_is_listed(const struct tree *tree, uint32_t node, int level);

#endif
