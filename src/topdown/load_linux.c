/* Linux's tools/perf/pmu-events/arch/<arch>/<model>/<topic>.json, whose tree is implied by
 * groups. */
#include <stdio.h>

#include "base/text.h"
#include "counts/known_nodes.h"
#include "topdown/loading.h"

enum { MAX_TAG_BYTES = 1024 };

static void load_scale(struct loading *loading, struct node *node, const char *scale_unit)
{
	char *unit;
	double scale = strtod(scale_unit, &unit);

	node->scale = unit == scale_unit ? 1 : scale;
	unit += strspn(unit, " ");
	if (*unit != '%')
		node->unit = unit;
	else if (unit[1])
		node->unit = arena_printf(&loading->definitions->arena, "percent of %s",
					  unit + 1 + strspn(unit + 1, " "));
	else
		node->unit = "percent";
}

static void find_parent(struct loading *loading, struct node *node)
{
	struct span rest = span_of(node->tags ? node->tags : "");
	bool in_tree = false;

	for (struct span word = span_word(&rest); word.length; word = span_word(&rest)) {
		char *tag = arena_strndup(&loading->definitions->arena, word.at, word.length);

		in_tree |= text_matches_any("TopdownL? PipelineL?", tag);
		node->is_root |= text_matches_any("TopdownL1 PipelineL1", tag);
		if (!text_matches_any("*_group", tag))
			continue;
		tag[word.length - strlen("_group")] = '\0';
		if (definitions_find(loading->definitions, tag) != NO_NODE)
			node->parent_key = tag;
	}
	/* Some files have plain ratios in the group of level 1. */
	node->is_root &= !node->parent_key && node->unit &&
			 !strncmp(node->unit, "percent", strlen("percent")) &&
			 !strstr(node->key, "_info_");
	node->is_extra = !node->is_root && !node->parent_key;

	/* Below level 2 some are shares of cycles, and the file does not say which. */
	const struct known_node *known = known_node_named(span_of(node->key));

	if (known && known->parent && node->parent_key && node->unit &&
	    !strcmp(node->unit, "percent"))
		node->unit = known->unit;
	if (in_tree && node->unit && !strcmp(node->unit, "percent") &&
	    text_matches_any("*TopdownL[12]* *PipelineL[12]*", node->tags))
		node->unit = "percent of slots";
}

static bool is_for_other_core(const struct loading *loading, const json_t *metric)
{
	const char *unit = json_member_text(metric, "Unit", "");

	return !strncmp(unit, "cpu_", 4) &&
	       !pmu_same(unit, loading->pmu ? loading->pmu : "cpu_core");
}

/* A model's folder lies one or two below its architecture's. NULL if there is no such file. */
static json_t *read_standard(const char *path)
{
	int folder = (int)(path_base(path) - path);
	json_t *standard = NULL;

	for (int up = 1; up <= 3 && !standard; up++) {
		char *name = xasprintf("%.*s%.*ssbsa.json", folder, path, 3 * (up - 1), "../../");

		standard = json_load_file(name, 0, NULL);
		free(name);
	}
	return standard;
}

/* With ArchStdEvent, a metric has all that it does not say from the architecture's of that name. */
static void complete(struct loading *loading, json_t *metric, const json_t *standard)
{
	const char *name = json_member_text(metric, "ArchStdEvent", NULL);

	for (size_t i = 0; name && i < json_array_size(standard); i++)
		if (!strcasecmp(name,
				json_member_text(json_array_get(standard, i), "MetricName", "")))
			json_object_update_missing(metric, json_array_get(standard, i));
	if (!name || json_object_get(metric, "MetricName"))
		return;
	loading->definitions->lacks_standard |=
		span_is_any(span_of(name), "frontend_bound backend_bound retiring bad_speculation");
	if (json_object_get(metric, "MetricExpr"))
		json_object_set(metric, "MetricName", json_object_get(metric, "ArchStdEvent"));
}

/* perf list -j has a metric once for each of its groups. */
static void add_group(struct loading *loading, struct node *node, const json_t *metric)
{
	const char *group = load_list(loading, json_object_get(metric, "MetricGroup"));

	if (!group || !node->tags || strchr(group, ' ') || strlen(node->tags) > MAX_TAG_BYTES ||
	    span_is_any(span_of(group), node->tags))
		return;
	load_tags(loading, node, group);
	node->tags = arena_printf(&loading->definitions->arena, "%s %s", node->tags, group);
}

/* Of two metrics of one name perf takes the first. */
static int load_metric(struct loading *loading, const json_t *metric)
{
	const char *key =
		json_member_text(metric, "MetricName",
				 json_object_get(metric, "MetricExpr") ? "(no MetricName)" : NULL);

	if (!key || is_for_other_core(loading, metric))
		return 0;
	if (definitions_find(loading->definitions, key) != NO_NODE) {
		add_group(loading, definitions_node(loading->definitions, key), metric);
		return 0;
	}

	struct node *node = load_node(loading, key, metric, "MetricExpr");
	const char *scale_unit = load_text(loading, json_object_get(metric, "ScaleUnit"));

	if (!node)
		return -1;
	node->threshold.text = load_text(loading, json_object_get(metric, "MetricThreshold"));
	node->description = load_text(loading, json_object_get(metric, "BriefDescription"));
	node->tags = load_list(loading, json_object_get(metric, "MetricGroup"));
	if (scale_unit)
		load_scale(loading, node, scale_unit);
	load_tags(loading, node, node->tags);
	return 0;
}

int load_linux(struct loading *loading, json_t *root)
{
	json_t *standard = loading->path ? read_standard(loading->path) : NULL;
	int status = 0;

	for (size_t i = 0; i < json_array_size(root) && !status; i++) {
		complete(loading, json_array_get(root, i), standard);
		status = load_metric(loading, json_array_get(root, i));
	}
	json_decref(standard);
	EACH (node, loading->definitions->nodes)
		find_parent(loading, node);
	return status;
}
