/* What the loaders of the three formats of metric definitions share. */
#ifndef TOPDOWN_LOADING_H
#define TOPDOWN_LOADING_H

#include "base/json.h"
#include "topdown/definitions.h"

struct loading {
	struct definitions *definitions;
	const char *path, *pmu;
	const char *culprit; /* the metric at fault */
	struct error *error;
};

int load_intel(struct loading *loading, json_t *root);
int load_arm(struct loading *loading, json_t *root);
int load_linux(struct loading *loading, json_t *root);

/* A printable copy of a string, or of an array's strings with blanks between; else NULL. */
const char *load_text(struct loading *loading, const json_t *value);
/* The same for a list with semicolons between. */
char *load_list(struct loading *loading, const json_t *value);
/* Adds a metric whose formula is that member of the object; NULL if it may not be added. */
struct node *load_node(struct loading *loading, const char *key, const json_t *object,
		       const char *formula_member);
/* Puts the node in the groups that its tags name. */
void load_tags(struct loading *loading, const struct node *node, const char *tags);

#endif
