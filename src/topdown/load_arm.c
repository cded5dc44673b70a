/* Arm's telemetry specification. */
#include "topdown/loading.h"

static int load_metric(struct loading *loading, const char *key, const json_t *metric)
{
	struct node *node = metric ? load_node(loading, key, metric, "formula") : NULL;

	if (!node)
		return metric ? -1 : 0;
	node->title = load_text(loading, json_object_get(metric, "title"));
	node->description = load_text(loading, json_object_get(metric, "description"));
	node->unit = load_text(loading, json_object_get(metric, "units"));
	node->sample_events = load_text(loading, json_object_get(metric, "sample_events"));
	return 0;
}

/* Loads the named metrics that are not there yet. Siblings in the tree keep the order of
 * loading. */
static int load_named(struct loading *loading, const json_t *keys, const json_t *metrics,
		      const char *parent)
{
	for (size_t i = 0; i < json_array_size(keys); i++) {
		const char *key = json_string_value(json_array_get(keys, i));

		if (!key || !json_object_get(metrics, key))
			continue;
		if (definitions_find(loading->definitions, key) == NO_NODE &&
		    load_metric(loading, key, json_object_get(metrics, key)))
			return -1;

		struct node *node = definitions_node(loading->definitions, key);

		node->is_root |= !parent;
		node->parent_key = node->is_root ? NULL : parent;
	}
	return 0;
}

static void load_groups(struct loading *loading, const json_t *keys, const json_t *groups,
			int stage)
{
	for (size_t i = 0; i < json_array_size(keys) && i < MAX_NODES; i++) {
		const char *key = load_text(loading, json_array_get(keys, i));
		const json_t *object = key ? json_object_get(groups, key) : NULL,
			     *members = json_object_get(object, "metrics");
		const char *title = load_text(loading, json_object_get(object, "title"));
		struct group *group =
			object ? definitions_group(loading->definitions, key, title ? title : key)
			       : NULL;

		for (size_t j = 0; group && j < json_array_size(members); j++) {
			const char *member = load_text(loading, json_array_get(members, j));
			uint32_t node =
				member ? definitions_find(loading->definitions, member) : NO_NODE;

			group->stage = stage;
			if (node != NO_NODE)
				*APPEND(group->nodes) = node;
		}
	}
}

static void load_step(struct loading *loading, const json_t *step)
{
	uint32_t number =
		definitions_find(loading->definitions, json_member_text(step, "name", ""));

	if (number == NO_NODE)
		return;
	loading->definitions->nodes.at[number].follow_ups =
		load_text(loading, json_object_get(step, "next_items"));
	loading->definitions->nodes.at[number].sample_events =
		load_text(loading, json_object_get(step, "sample_events"));
}

int load_arm(struct loading *loading, json_t *root)
{
	json_t *metrics = json_object_get(root, "metrics"), *metric;
	const json_t *method =
		json_object_get(json_object_get(root, "methodologies"), "topdown_methodology");
	const json_t *tree = json_object_get(method, "decision_tree"),
		     *steps = json_object_get(tree, "metrics");
	const json_t *stages = json_object_get(method, "metric_grouping"),
		     *groups = json_object_get(json_object_get(root, "groups"), "metrics");
	const char *title = load_text(
			   loading, json_object_get(json_object_get(root, "product_configuration"),
						    "product_name")),
		   *key;

	loading->definitions->is_arm = true;
	if (title)
		loading->definitions->title = title;
	if (load_named(loading, json_object_get(tree, "root_nodes"), metrics, NULL))
		return -1;
	for (size_t i = 0; i < json_array_size(steps); i++) {
		const json_t *step = json_array_get(steps, i);
		const char *parent = load_text(loading, json_object_get(step, "name"));

		if (parent &&
		    load_named(loading, json_object_get(step, "next_items"), metrics, parent))
			return -1;
	}
	json_object_foreach (metrics, key, metric)
		if (definitions_find(loading->definitions, key) == NO_NODE &&
		    load_metric(loading, key, metric))
			return -1;
	for (size_t i = 0; i < json_array_size(steps); i++)
		load_step(loading, json_array_get(steps, i));
	load_groups(loading, json_object_get(stages, "stage_1"), groups, 1);
	load_groups(loading, json_object_get(stages, "stage_2"), groups, 2);
	return 0;
}
