/* Intel's perfmon: <CPU>/metrics/<cpu>_metrics.json. */
#include <stdio.h>

#include "base/text.h"
#include "topdown/loading.h"

/* Adds to a formula the aliases that an array of objects defines. */
static void add_aliases(struct loading *loading, struct formula *formula, const json_t *array,
			const char *meaning, enum alias_kind kind)
{
	struct alias *aliases =
		arena_alloc(&loading->definitions->arena,
			    formula->alias_count + json_array_size(array), sizeof(*aliases));

	if (formula->alias_count)
		memcpy(aliases, formula->aliases, formula->alias_count * sizeof(*aliases));
	for (size_t i = 0; i < json_array_size(array); i++) {
		const json_t *object = json_array_get(array, i);
		struct alias alias = { load_text(loading, json_object_get(object, "Alias")),
				       load_text(loading, json_object_get(object, meaning)), kind };

		if (alias.name && alias.meaning)
			aliases[formula->alias_count++] = alias;
	}
	formula->aliases = aliases;
}

static const char *unit_of(struct loading *loading, const json_t *metric)
{
	const char *unit = load_text(loading, json_object_get(metric, "UnitOfMeasure"));
	char *domain = load_list(loading, json_object_get(metric, "CountDomain"));

	if (!domain || !*domain || (unit && *unit && strcmp(unit, "percent") != 0))
		return unit;
	return unit && *unit ? arena_printf(&loading->definitions->arena, "percent of %s",
					    text_lower(domain))
			     : domain;
}

/* Thresholds know a metric by its LegacyName, which becomes a second key. */
static void add_legacy_name(struct loading *loading, const json_t *metric, const char *key)
{
	const char *legacy = load_text(loading, json_object_get(metric, "LegacyName"));
	struct alias alias = { "it", key, ALIAS_METRIC };

	if (!legacy || definitions_find(loading->definitions, legacy) != NO_NODE ||
	    loading->definitions->nodes.count == MAX_NODES)
		return;

	struct node *node = definitions_node(loading->definitions, legacy);

	node->is_helper = true;
	node->value = (struct formula){
		"it", arena_copy(&loading->definitions->arena, &alias, 1, sizeof(alias)), 1, 0
	};
}

static int load_metric(struct loading *loading, const json_t *metric)
{
	const json_t *threshold = json_object_get(metric, "Threshold");
	struct node *node =
		load_node(loading, json_member_text(metric, "MetricName", "(no MetricName)"),
			  metric, "Formula");

	if (!node)
		return -1;
	add_aliases(loading, &node->value, json_object_get(metric, "Events"), "Name", ALIAS_EVENT);
	add_aliases(loading, &node->value, json_object_get(metric, "Constants"), "Name",
		    ALIAS_CONSTANT);
	/* Older files have thresholds in another notation, with no aliases. */
	if (json_object_get(threshold, "ThresholdMetrics"))
		node->threshold.text = load_text(loading, json_object_get(threshold, "Formula"));
	add_aliases(loading, &node->threshold, json_object_get(threshold, "ThresholdMetrics"),
		    "Value", ALIAS_METRIC);
	node->description = load_text(loading, json_object_get(metric, "BriefDescription"));
	node->parent_key = load_text(loading, json_object_get(metric, "ParentCategory"));
	node->unit = unit_of(loading, metric);
	node->tags = load_list(loading, json_object_get(metric, "MetricGroup"));
	node->is_root = !node->parent_key && node->unit && !strcmp(node->unit, "percent of slots");
	node->is_extra = !node->is_root && !node->parent_key;

	char *events = load_list(loading, json_object_get(metric, "LocateWith"));

	node->sample_events = events && *events != '#' ? text_lower(events) : NULL;
	load_tags(loading, node, node->tags);
	return 0;
}

int load_intel(struct loading *loading, json_t *root)
{
	const json_t *metrics = json_object_get(root, "Metrics");

	loading->definitions->version =
		load_text(loading, json_object_get(json_object_get(root, "Header"), "TmaVersion"));
	for (size_t i = 0; i < json_array_size(metrics); i++)
		if (load_metric(loading, json_array_get(metrics, i)))
			return -1;
	for (size_t i = 0; i < json_array_size(metrics); i++)
		add_legacy_name(loading, json_array_get(metrics, i),
				loading->definitions->nodes.at[i].key);
	return 0;
}
