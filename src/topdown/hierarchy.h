/* Arranges nodes into the tree, and gives each its level, names and category in toplev's style. */
#ifndef TOPDOWN_HIERARCHY_H
#define TOPDOWN_HIERARCHY_H

#include "topdown/definitions.h"

/* As definitions_compile(), whose last step this is. */
int hierarchy_build(struct definitions *definitions, const char **culprit, struct error *error);

#endif
