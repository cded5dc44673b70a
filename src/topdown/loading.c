#include "topdown/loading.h"

#include "base/text.h"
#include "base/utf8.h"

enum { MAX_GROUPS = 2000 };

const char *load_text(struct loading *loading, const json_t *value)
{
	struct arena *arena = &loading->definitions->arena;
	const char *joined = NULL;

	for (size_t i = 0; i < MIN(json_array_size(value), 64); i++) {
		const char *item = json_is_string(json_array_get(value, i))
					   ? load_text(loading, json_array_get(value, i))
					   : "";

		joined = joined ? arena_printf(arena, "%s %s", joined, item) : item;
	}
	if (!json_is_string(value))
		return joined;

	char *text = xstrdup(json_string_value(value));

	for (char *at = text; (at = strpbrk(at, "\n\r\t"));)
		*at = ' ';
	joined = arena_adopt(arena, text_printable(span_trim(span_of(text))));
	free(text);
	return joined;
}

char *load_list(struct loading *loading, const json_t *value)
{
	char *list = arena_strdup(&loading->definitions->arena, load_text(loading, value));

	for (char *at = list; at && (at = strchr(at, ';'));)
		*at = ' ';
	return list;
}

struct node *load_node(struct loading *loading, const char *key, const json_t *object,
		       const char *formula_member)
{
	struct definitions *definitions = loading->definitions;
	const json_t *formula = json_object_get(object, formula_member);

	loading->culprit = key = arena_adopt(&definitions->arena, text_printable(span_of(key)));
	if (!json_is_string(formula))
		error_format(loading->error, "it has no \"%s\" that is a string", formula_member);
	else if (definitions->nodes.count == MAX_NODES)
		error_format(loading->error,
			     "the file has more than %d metrics, which is the limit", MAX_NODES);
	else if (definitions_find(definitions, key) != NO_NODE)
		error_format(loading->error, "it is defined twice");
	else
		loading->culprit = NULL;
	if (loading->culprit)
		return NULL;

	struct node *node = definitions_node(definitions, key);

	node->value.text = load_text(loading, formula);
	return node;
}

void load_tags(struct loading *loading, const struct node *node, const char *tags)
{
	struct definitions *definitions = loading->definitions;
	struct span rest = span_of(tags ? tags : "");

	for (struct span tag = span_word(&rest);
	     tag.length && definitions->groups.count < MAX_GROUPS; tag = span_word(&rest)) {
		char *key = xstrndup(tag.at, tag.length);

		/* The tree has groups of its own for these. */
		if (!text_matches_any("TopdownL? PipelineL? *_group", key)) {
			struct group *group = definitions_group(definitions, key, key);

			*APPEND(group->nodes) = (uint32_t)(node - definitions->nodes.at);
		}
		free(key);
	}
}
