#include "topdown/load.h"

#include "base/text.h"

enum { MAX_FILE_BYTES = 16 << 20, MAX_GROUPS = 2000 };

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

void load_tags(struct loading *loading, const struct node *node)
{
	struct definitions *definitions = loading->definitions;
	struct span rest = span_of(node->tags ? node->tags : "");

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

/* Jansson keeps no positions, so this looks for where the name stands. 0 if it cannot tell. */
static size_t line_of(const char *path, const char *key)
{
	FILE *file = fopen(path, "re");
	char *quoted = xasprintf("\"%s\"", key), *line = NULL;
	size_t room = 0, found = 0;

	for (size_t number = 1; file && !found && getline(&line, &room, file) > 0; number++) {
		const char *at = strstr(line, quoted);

		if (at && (strstr(line, "\"MetricName\"") ||
			   at[strlen(quoted) + strspn(at + strlen(quoted), " ")] == ':'))
			found = number;
	}
	if (file)
		fclose(file);
	free(line);
	free(quoted);
	return found;
}

static int load_any(struct loading *loading, json_t *root)
{
	int status;

	if (json_is_array(root))
		status = load_linux(loading, root);
	else if (json_is_array(json_object_get(root, "Metrics")))
		status = load_intel(loading, root);
	else
		status = load_arm(loading, root);
	if (!status && !loading->definitions->nodes.count)
		return FAIL(loading->error, "it defines no metrics");
	return status ? -1
		      : definitions_compile(loading->definitions, &loading->culprit,
					    loading->error);
}

struct definitions *definitions_load(const char *path, const char *pmu, struct error *error)
{
	json_t *root = json_read_file(path, MAX_FILE_BYTES, error);

	if (!root)
		return NULL;

	struct definitions *definitions = definitions_new();
	struct loading loading = { definitions, pmu, NULL, error };
	const char *name = basename(path);

	definitions->cpu = definitions->title = arena_adopt(
		&definitions->arena, text_printable((struct span){ name, strcspn(name, ".") }));

	int status = load_any(&loading, root);

	json_decref(root);
	if (!status)
		return definitions;
	if (loading.culprit)
		error_format(error,
			     "%s:%zu: metric \"%s\": %s\nMend the definition, or take it out of "
			     "the file.",
			     path, MAX(line_of(path, loading.culprit), 1), loading.culprit,
			     error->message);
	else
		error_format(error,
			     "%s: %s\n--metrics takes Intel's *_metrics.json, Arm's telemetry "
			     "specifications and "
			     "the metric files of Linux's pmu-events.",
			     path, error->message);
	definitions_free(definitions);
	return NULL;
}
