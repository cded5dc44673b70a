#include "topdown/builtin.h"

#include <assert.h>
#include <math.h>
#include <pthread.h>

#include "base/text.h"
#include "counts/known_nodes.h"
#include "topdown/tables.h"

static const struct {
	const char *key, *title;
} groups[] = {
	{ "Topdown_L1", "Topdown Level 1" },
	{ "Topdown_Frontend", "Topdown Frontend" },
	{ "Topdown_Backend", "Topdown Backend" },
	{ "Cycle_Accounting", "Cycle Accounting" },
	{ "General", "General" },
	{ "MPKI", "Misses Per Kilo Instructions" },
	{ "Miss_Ratio", "Miss Ratio" },
	{ "SVE_Effectiveness", "SVE Effectiveness" },
	{ "FP_Arithmetic_Intensity", "Floating Point Arithmetic Intensity" },
	{ "FP_Precision_Mix", "Floating Point Precision" },
	{ "Branch_Effectiveness", "Branch Effectiveness" },
	{ "ITLB_Effectiveness", "Instruction TLB Effectiveness" },
	{ "DTLB_Effectiveness", "Data TLB Effectiveness" },
	{ "L1I_Cache_Effectiveness", "L1 Instruction Cache Effectiveness" },
	{ "L1D_Cache_Effectiveness", "L1 Data Cache Effectiveness" },
	{ "L2_Cache_Effectiveness", "L2 Unified Cache Effectiveness" },
	{ "LL_Cache_Effectiveness", "Last Level Cache Effectiveness" },
	{ "Operation_Mix", "Speculative Operation Mix" },
};

struct stack {
	VECTOR(struct entry) entries;
};

static const struct core_table *table_of(enum core core)
{
	if (arm_cores[core].signs)
		return &arm_cores[core];
	return amd_cores[core].signs ? &amd_cores[core] : &intel_cores[core];
}

bool builtin_is_sign(enum core core, const char *canonical)
{
	return table_of(core)->signs && text_matches_any(table_of(core)->signs, canonical);
}

static void overlay(struct entry *old, const struct entry *entry)
{
#define TAKE(member) (old->member = entry->member ? entry->member : old->member)
	TAKE(formula);
	TAKE(threshold);
	TAKE(sample_events);
	TAKE(parent);
	TAKE(unit);
	TAKE(title);
	TAKE(description);
	TAKE(groups);
	TAKE(follow_ups);
#undef TAKE
	old->scale = fmax(old->scale, entry->scale);
}

static void push_layer(struct stack *stack, const struct entry *layer)
{
	for (const struct entry *entry = layer; entry->key; entry++) {
		size_t i = 0;

		while (i < stack->entries.count &&
		       strcmp(stack->entries.at[i].key, entry->key) != 0)
			i++;
		if (i == stack->entries.count)
			*APPEND(stack->entries) = *entry;
		else
			overlay(&stack->entries.at[i], entry);
	}
}

static void add_node(struct definitions *definitions, const struct entry *entry)
{
	struct node *node = definitions_node(definitions, entry->key);

	node->value.text = entry->formula;
	node->threshold.text = entry->threshold;
	node->title = entry->title;
	node->description = entry->description;
	node->unit = entry->unit;
	node->sample_events = entry->sample_events;
	node->follow_ups = entry->follow_ups;
	node->is_root = entry->parent && !*entry->parent;
	node->parent_key = node->is_root ? NULL : entry->parent;
	node->tags = node->is_root ? "TmaL1" : entry->parent ? "TmaL2" : entry->groups;
	node->scale = fmax(entry->scale, 1);
	node->is_helper = !entry->unit;
	node->is_extra = !entry->parent && !definitions->is_arm;
}

static void add_groups(struct definitions *definitions, const struct stack *stack)
{
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		EACH (entry, stack->entries) {
			if (!entry->formula || !entry->groups ||
			    !span_is_any(span_of(groups[i].key), entry->groups))
				continue;

			struct group *group =
				definitions_group(definitions, groups[i].key, groups[i].title);

			*APPEND(group->nodes) = definitions_find(definitions, entry->key);
			if (entry->parent)
				group->stage = 1;
		}
	}
}

/* It has no formula, so its value is unknown unless it was printed. */
static void add_printed(struct definitions *definitions, const struct known_node *known)
{
	if (known->family == NODES_ARM || definitions_find(definitions, known->name) != NO_NODE)
		return;
	if (known->parent)
		add_printed(definitions, known_node_named(span_of(known->parent)));

	struct node *node = definitions_node(definitions, known->name);

	node->value.text = arena_printf(&definitions->arena, "#printed_%s", known->name);
	node->threshold.text = arena_printf(&definitions->arena, "#printed_%s > %g", known->name,
					    known->threshold);
	node->unit = known->unit;
	node->description = known->advice;
	node->parent_key = known->parent;
	node->is_root = !known->parent;
	node->scale = 100;
}

static const struct known_node *printed_node(const struct event *event, const char *pmu)
{
	return event->node && pmu_same(event->pmu, pmu) ? known_node_named(span_of(event->node))
							: NULL;
}

/* With the nodes that a recording has printed, which may be NULL. */
static struct definitions *compile(const struct cpu *cpu, const char *pmu,
				   const struct recording *recording)
{
	enum core core = cpu_core(cpu, pmu);
	const struct core_table *table = table_of(core);
	struct definitions *definitions = definitions_new();
	struct stack stack = { 0 };
	struct error error;
	const char *culprit;

	definitions->cpu = arena_adopt(&definitions->arena, cpu_short_name(cpu));
	definitions->title = cpu->title;
	definitions->is_shared = !recording;
	definitions->is_arm = table == &arm_cores[core];
	definitions->version = core >= CORE_SANDY_BRIDGE && core <= CORE_SKYMONT ? "5.1" : NULL;
	for (size_t i = 0; i < MAX_LAYERS && table->layers[i]; i++)
		push_layer(&stack, table->layers[i]);
	if (!definitions->is_arm)
		push_layer(&stack, generic_metrics);
	EACH (entry, stack.entries)
		if (entry->formula)
			add_node(definitions, entry);
	for (size_t i = 0; recording && i < recording->events.count; i++)
		if (printed_node(&recording->events.at[i], pmu))
			add_printed(definitions, printed_node(&recording->events.at[i], pmu));
	add_groups(definitions, &stack);
	free(stack.entries.at);

	int status = definitions_compile(definitions, &culprit, &error);

	assert(!status); /* the tests compile every table */
	(void)status;
	return definitions;
}

struct definitions *builtin_definitions(const struct cpu *cpu, const char *pmu)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static VECTOR(struct definitions *) compiled;
	enum core core = cpu_core(cpu, pmu);
	size_t slot = CORE_COUNT * (size_t)(cpu - cpus) + core;

	pthread_mutex_lock(&lock);
	EXTEND(compiled, slot + 1);
	if (!compiled.at[slot])
		compiled.at[slot] = compile(cpu, pmu, NULL);

	struct definitions *definitions = compiled.at[slot];

	pthread_mutex_unlock(&lock);
	return definitions;
}

struct definitions *builtin_definitions_for(const struct cpu *cpu, const char *pmu,
					    const struct recording *recording)
{
	struct definitions *shared = builtin_definitions(cpu, pmu);

	EACH (event, recording->events) {
		const struct known_node *known = printed_node(event, pmu);

		if (known && known->family != NODES_ARM && !shared->is_arm &&
		    definitions_find(shared, known->name) == NO_NODE)
			return compile(cpu, pmu, recording);
	}
	return shared;
}
