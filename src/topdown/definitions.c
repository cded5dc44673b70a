#include "topdown/definitions.h"

#include <ctype.h>

#include "base/text.h"

struct definitions *definitions_new(void)
{
	return xcalloc(1, sizeof(struct definitions));
}

void definitions_free(struct definitions *definitions)
{
	if (!definitions || definitions->is_shared)
		return;
	EACH (group, definitions->groups)
		free(group->nodes.at);
	free(definitions->groups.at);
	free(definitions->nodes.at);
	free(definitions->order.at);
	free(definitions->inputs.at);
	names_free(&definitions->keys);
	names_free(&definitions->input_index);
	program_free(&definitions->program);
	arena_free(&definitions->arena);
	free(definitions);
}

uint32_t definitions_find(const struct definitions *definitions, const char *key)
{
	char *lower = text_lower(xstrdup(key));
	uint32_t number = names_find(&definitions->keys, span_of(lower));

	free(lower);
	return number;
}

struct node *definitions_node(struct definitions *definitions, const char *key)
{
	char *lower = text_lower(xstrdup(key));
	uint32_t number = names_add(&definitions->keys, span_of(lower));

	free(lower);
	if (number == definitions->nodes.count)
		*APPEND(definitions->nodes) = (struct node){
			.key = arena_strdup(&definitions->arena, key), .scale = 1, .parent = NO_NODE
		};
	return &definitions->nodes.at[number];
}

int definitions_depth(const struct definitions *definitions)
{
	int depth = 0;

	EACH (node, definitions->nodes)
		depth = MAX(depth, node->level);
	return depth;
}

bool names_alike(const char *a, const char *b)
{
	for (;; a++, b++) {
		a += strspn(a, "_-");
		b += strspn(b, "_-");
		if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
			return !*a && !*b;
	}
}

const struct group *definitions_find_group(const struct definitions *definitions, const char *key)
{
	EACH (group, definitions->groups)
		if (names_alike(group->key, key))
			return group;
	return NULL;
}

struct group *definitions_group(struct definitions *definitions, const char *key, const char *title)
{
	const struct group *found = definitions_find_group(definitions, key);

	if (found)
		return &definitions->groups.at[found - definitions->groups.at];
	*APPEND(definitions->groups) = (struct group){
		.key = arena_strdup(&definitions->arena, key),
		.title = arena_strdup(&definitions->arena, title),
		.stage = 2,
	};
	return &LAST(definitions->groups);
}

const struct group *definitions_group_of(const struct definitions *definitions, uint32_t node,
					 int stage)
{
	EACH (group, definitions->groups)
		EACH (member, group->nodes)
			if (*member == node && group->stage == stage)
				return group;
	return NULL;
}

const char *node_area(const struct definitions *definitions, uint32_t number)
{
	static const char *const areas[CATEGORY_COUNT] = { "BE",      "FE",  "BAD", "BE/Mem",
							   "BE/Core", "RET", "BE",  "BE" };
	const struct node *node = &definitions->nodes.at[number];

	if (node->level == 1 && node->category == CATEGORY_CORE)
		return "SMT";
	return node->level ? areas[node->category] : NULL;
}
