/* Which metrics topdown-tool would list for the stages, node, level or groups that were asked
 * for. */
#ifndef RENDER_COMPAT_TOOL_ITEMS_H
#define RENDER_COMPAT_TOOL_ITEMS_H

#include "render/view.h"
#include "topdown/definitions.h"

struct tool_item {
	uint32_t node;
	const struct group *group;
	int level;
};

struct tool_items {
	struct tool_item *at;
	size_t count, room;
	bool combined; /* one tree, with no headings for the stages */
	bool flat; /* stage 2 is not indented, and says which nodes it follows */
};

/* The caller frees items->at, also after a failure. */
int tool_items_select(struct tool_items *items, const struct definitions *definitions,
		      const struct view *view, struct error *error);
bool node_leads_to(const struct node *node, const struct group *group);

#endif
