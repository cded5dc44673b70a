#include "render/compat/toplev_rows.h"

#include <ctype.h>

#include "base/text.h"

struct planned {
	bool wanted, shown, placed, described;
	VECTOR(uint32_t) tags; /* in alphabetical order */
	struct toplev_row row; /* all but its values */
};

struct toplev_plan {
	const struct definitions *definitions;
	const struct view *view;
	struct planned *nodes;
	VECTOR(uint32_t) wanted; /* in the order of the definitions */
	struct names tag_names;
	VECTOR(VECTOR(uint32_t)) tag_members;
	VECTOR(struct toplev_row) rows;
	struct arena arena;
};

static const char *unit_of(struct toplev_plan *plan, const struct node *node)
{
	const char *of = strstr(node->unit, " of ");

	if (!node->is_percent)
		return *node->unit ? node->unit : "Metric";
	if (!of)
		return "%";

	char *unit = arena_printf(&plan->arena, "%% %s",
				  strcmp(of, " of cycles") ? of + strlen(" of ") : "clocks");
	char *cut = strstr(unit, "_estimated");

	unit[2] = (char)toupper((unsigned char)unit[2]);
	if (cut)
		cut[strlen("_est")] = '\0';
	return unit;
}

/* Intel's Info_Thread_IPC is IPC in the area Info.Thread. */
static void name_metric(struct toplev_plan *plan, const struct node *node, struct toplev_row *row)
{
	const char *last = strncmp(node->name, "Info_", 5) ? NULL : strchr(node->name + 5, '_');

	row->name = last ? last + 1 : node->name;
	if (last)
		row->area = arena_printf(&plan->arena, "Info.%.*s", (int)(last - node->name - 5),
					 node->name + 5);
	else
		row->area = arena_printf(&plan->arena, "Info.%.*s",
					 (int)MIN(strcspn(node->path, "."), 11), node->path);
}

static int compare_tags(const void *a, const void *b, void *names)
{
	const struct span *tags = ((const struct names *)names)->at;

	return strcmp(tags[*(const uint32_t *)a].at, tags[*(const uint32_t *)b].at);
}

static void plan_node(struct toplev_plan *plan, uint32_t number)
{
	const struct node *node = &plan->definitions->nodes.at[number];
	struct planned *planned = &plan->nodes[number];
	struct span rest = span_of(node->tags ? node->tags : "");

	planned->row = (struct toplev_row){
		.area = node_area(plan->definitions, number),
		.name = node->path,
		.unit = unit_of(plan, node),
		.sample_events = node->sample_events,
		.level = node->level,
		.parent = node->level > 1 ? plan->definitions->nodes.at[node->parent].path : NULL,
	};
	if (!node->level)
		name_metric(plan, node, &planned->row);
	for (struct span word = span_word(&rest); word.length && node->level;
	     word = span_word(&rest)) {
		uint32_t tag = *APPEND(planned->tags) = names_add(&plan->tag_names, word);

		EXTEND(plan->tag_members, tag + 1);
		*APPEND(plan->tag_members.at[tag]) = number;
	}
	if (planned->tags.count)
		qsort_r(planned->tags.at, planned->tags.count, sizeof(uint32_t), compare_tags,
			&plan->tag_names);
	*APPEND(plan->wanted) = number;
}

static bool is_named(const struct node *node, const char *pattern)
{
	const char *last = strncmp(node->name, "Info_", 5) ? NULL : strchr(node->name + 5, '_');

	return text_matches_any(pattern, node->name) || text_matches_any(pattern, node->path) ||
	       text_matches_any(pattern, node->key) ||
	       (last && text_matches_any(pattern, last + 1));
}

/* Its parents and its siblings. */
static void want_relatives(struct toplev_plan *plan, const struct node *node)
{
	const struct definitions *definitions = plan->definitions;

	for (uint32_t above = node->parent; above != NO_NODE;
	     above = definitions->nodes.at[above].parent)
		plan->nodes[above].wanted = true;
	for (size_t i = 0; i < definitions->tree_size; i++)
		plan->nodes[definitions->order.at[i]].wanted |=
			definitions->nodes.at[definitions->order.at[i]].parent == node->parent;
}

/* One item of --nodes: [+-^]GLOB[/LEVEL][^]. Returns whether it names anything. */
static bool apply_item(struct toplev_plan *plan, struct span item)
{
	bool removes = span_starts(item, "-") || span_starts(item, "^"), found = false;

	item = span_skip(item, removes || span_starts(item, "+"));

	bool relatives = item.length && item.at[item.length - 1] == '^';

	item.length -= relatives;

	struct span glob = span_cut(&item, '/');
	char *pattern = xstrndup(glob.at, glob.length);
	long level = item.length ? strtol(item.at, NULL, 10) : MAX_LEVEL;

	EACH (number, plan->definitions->order) {
		const struct node *node = &plan->definitions->nodes.at[*number];
		const struct node *top = node;

		/* With a level, a glob takes the whole subtree of what it names. */
		while (item.length && top->level > 1 && !is_named(top, pattern))
			top = &plan->definitions->nodes.at[top->parent];
		if (node->level > level || !is_named(top, pattern))
			continue;
		found = true;
		plan->nodes[*number].wanted = !removes;
		if (relatives && node->level)
			want_relatives(plan, node);
	}
	free(pattern);
	return found;
}

static bool apply_group(struct toplev_plan *plan, struct span item)
{
	bool removes = span_starts(item, "-") || span_starts(item, "^");

	item = span_skip(item, removes || span_starts(item, "+"));

	char *key = xstrndup(item.at, item.length);
	const struct group *group = definitions_find_group(plan->definitions, key);

	for (size_t i = 0; group && i < group->nodes.count; i++)
		plan->nodes[group->nodes.at[i]].wanted = !removes;
	free(key);
	return group;
}

static int apply_list(struct toplev_plan *plan, const char *list,
		      bool (*apply)(struct toplev_plan *, struct span), struct error *error)
{
	if (list && *list == '!')
		memset(plan->nodes, 0, plan->definitions->nodes.count * sizeof(*plan->nodes));
	for (struct span rest = span_of(list ? list + (*list == '!') : ""); rest.length;) {
		struct span item = span_trim(span_cut(&rest, ','));

		if (item.length && !apply(plan, item))
			return FAIL(error, "%.*s: %s has no such %s\nSee --list-%s --cpu %s.",
				    (int)item.length, item.at, plan->definitions->title,
				    apply == apply_item ? "node" : "group",
				    apply == apply_item ? "metrics" : "groups",
				    plan->definitions->cpu);
	}
	return 0;
}

struct toplev_plan *toplev_plan_new(const struct workload *whole, const struct view *view,
				    struct error *error)
{
	struct toplev_plan *plan = xcalloc(1, sizeof(*plan));
	const struct definitions *definitions = workload_tree(whole)->definitions;
	bool others = view->all_metrics || !tree_is_known(workload_tree(whole));

	plan->definitions = definitions;
	plan->view = view;
	RESERVE(plan->rows, 1);
	plan->nodes = xcalloc(definitions->nodes.count, sizeof(*plan->nodes));
	EACH (number, definitions->order)
		plan->nodes[*number].wanted =
			definitions->nodes.at[*number].level
				? definitions->nodes.at[*number].level <= view->level
				: others;
	if (apply_list(plan, view->nodes, apply_item, error) ||
	    apply_list(plan, view->groups, apply_group, error)) {
		toplev_plan_free(plan);
		return NULL;
	}
	EACH (number, definitions->order)
		if (plan->nodes[*number].wanted)
			plan_node(plan, *number);
	return plan;
}

void toplev_plan_free(struct toplev_plan *plan)
{
	if (!plan)
		return;
	EACH (number, plan->wanted)
		free(plan->nodes[*number].tags.at);
	EACH (members, plan->tag_members)
		free(members->at);
	free(plan->tag_members.at);
	free(plan->nodes);
	free(plan->wanted.at);
	free(plan->rows.at);
	names_free(&plan->tag_names);
	arena_free(&plan->arena);
	free(plan);
}

static bool is_shown(const struct toplev_plan *plan, const struct tree *tree, uint32_t number)
{
	double value = tree_value(tree, number);

	if (isnan(value) || plan->view->only_bottleneck)
		return number == tree->toplev_bottleneck;
	if (plan->view->verbose || !plan->nodes[number].row.level)
		return true;
	return tree->values[number].above != ANSWER_NO && value > -5 && value < 105;
}

/* Each text once a run: by default the bottleneck's, and on request that of every leaf. */
static bool gets_description(struct toplev_plan *plan, const struct tree *tree, uint32_t number)
{
	if (plan->view->description == DESCRIBE_NONE || plan->nodes[number].described ||
	    (plan->view->description == DESCRIBE_USUAL && number != tree->toplev_bottleneck))
		return false;
	EACH (other, plan->wanted)
		if (number != tree->toplev_bottleneck &&
		    plan->definitions->nodes.at[*other].parent == number &&
		    plan->nodes[*other].shown && tree->values[*other].above != ANSWER_NO)
			return false;
	return plan->nodes[number].described = true;
}

static void place(struct toplev_plan *plan, const struct extract *extract, uint32_t number)
{
	const struct tree *tree = workload_tree(extract->workload);
	const struct node *node = &plan->definitions->nodes.at[number];
	struct planned *planned = &plan->nodes[number];

	if (!planned->shown || planned->placed)
		return;

	struct toplev_row *row = APPEND(plan->rows);

	planned->placed = true;
	*row = planned->row;
	row->label = extract->core_label ? extract->core_label : extract->label;
	row->value = tree_value(tree, number);
	row->fraction = node->scale == 100 || !node->is_percent ? tree->values[number].raw
								: row->value / 100;
	row->running = tree->values[number].running;
	row->below = node->level && tree->values[number].above == ANSWER_NO;
	row->bottleneck = number == tree->toplev_bottleneck;
	row->description = gets_description(plan, tree, number) ? node->description : NULL;
}

static void add_ceilings(struct toplev_plan *plan, const struct extract *extract)
{
	const struct workload *workload = extract->workload;

	for (unsigned category = 1; category <= CATEGORY_COUNT; category++) {
		EACH (each, workload_ceilings(workload)->by_value) {
			const struct ceiling *ceiling = *each;
			const char *name = category_name(category % CATEGORY_COUNT);

			if (event_category(ceiling->event) != category % CATEGORY_COUNT ||
			    ceiling->role != ROLE_CAUSE || isnan(ceiling->value))
				continue;

			char *path = arena_printf(&plan->arena, "%s.%s", name ? name : "other",
						  ceiling->event->name);

			path[0] = (char)toupper((unsigned char)path[0]);
			if (category == CATEGORY_FRONT_END)
				path[strlen("front")] = '_';
			*APPEND(plan->rows) = (struct toplev_row){
				.label = extract->label,
				.area = "Ceiling",
				.name = path,
				.running = 1,
				.bottleneck = ceiling == workload_roofline(workload)->found,
				.unit = arena_printf(&plan->arena, "%s ceiling",
						     workload->totals.throughput_name),
				.value = ceiling->value * workload->totals.throughput_scale,
				.fraction = ceiling->value * workload->totals.throughput_scale,
			};
		}
	}
}

const struct toplev_row *toplev_rows(struct toplev_plan *plan, const struct extract *extract,
				     size_t *count)
{
	bool speaks_for_core = !extract->core_label || *extract->core_label;
	double running = 1;

	plan->rows.count = 0;
	if (extract_shows_ceilings(extract))
		add_ceilings(plan, extract);
	EACH (number, plan->wanted) {
		const struct tree *tree = workload_tree(extract->workload);

		plan->nodes[*number].shown = speaks_for_core && is_shown(plan, tree, *number);
		plan->nodes[*number].placed = false;
		if (!isnan(tree->values[*number].raw))
			running = MIN(running, tree->values[*number].running);
	}
	EACH (number, plan->wanted) {
		const struct planned *planned = &plan->nodes[*number];
		bool pulls = planned->shown && !planned->placed && !plan->view->no_sort;

		place(plan, extract, *number);
		for (size_t i = 0; pulls && i < planned->tags.count; i++)
			EACH (member, plan->tag_members.at[planned->tags.at[i]])
				place(plan, extract, *member);
	}
	if ((running < 1 || plan->view->verbose) && !plan->view->only_bottleneck &&
	    !plan->view->no_mux)
		*APPEND(plan->rows) = (struct toplev_row){ .label = extract->label,
							   .name = "MUX",
							   .unit = "%",
							   .value = 100 * running,
							   .fraction = round(1e4 * running) / 100,
							   .running = 1 };
	*count = plan->rows.count;
	return plan->rows.at;
}
