#include "render/viewers/cpu_profile.h"

#include <math.h>

enum { LEAST_SPACING = 1000, MOST_SAMPLES = 100000 };

static json_t *add_node(struct cpu_profile *profile, const char *name)
{
	json_t *node = json_pack("{sI s{ss}}", "id", (json_int_t)++profile->last_node, "callFrame",
				 "functionName", name);

	json_array_append_new(profile->nodes, node);
	return node;
}

void cpu_profile_start(struct cpu_profile *profile, double whole)
{
	*profile = (struct cpu_profile){ (uint64_t)fmax(whole / 1e3 / (double)MOST_SAMPLES,
							LEAST_SPACING),
					 .root = profile->last_node + 1,
					 profile->last_node,
					 json_array(),
					 json_array(),
					 json_array() };
	add_node(profile, "(root)");
}

static uint32_t node_of(struct cpu_profile *profile, const char *const *stack, size_t depth)
{
	uint32_t node = profile->root;

	for (size_t i = 0; i < depth; i++) {
		uint32_t parent = node;

		node = profile->root + 1 +
		       keys_add(&profile->index,
				key_of_pair(parent, names_add(&profile->names, span_of(stack[i]))));
		if (node > profile->last_node)
			json_object_set_new(add_node(profile, stack[i]), "parent",
					    json_integer(parent));
	}
	return node;
}

void cpu_profile_add(struct cpu_profile *profile, const char *const *stack, size_t depth,
		     uint64_t from, uint64_t to)
{
	uint32_t node = 0;

	for (uint64_t time = (from / 1000 / profile->spacing + 1) * profile->spacing;
	     time <= to / 1000; time += profile->spacing) {
		node = node ? node : node_of(profile, stack, depth);
		json_array_append_new(profile->samples, json_integer(node));
		json_array_append_new(profile->deltas,
				      json_integer((json_int_t)(time - profile->last)));
		profile->last = time;
	}
}

json_t *cpu_profile_finish(struct cpu_profile *profile)
{
	names_free(&profile->names);
	keys_free(&profile->index);
	return json_pack("{s{so so} so}", "cpuProfile", "nodes", profile->nodes, "samples",
			 profile->samples, "timeDeltas", profile->deltas);
}
