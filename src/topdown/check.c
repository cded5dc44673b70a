#include "topdown/check.h"

#include <math.h>
#include <stdio.h>

#include "base/text.h"
#include "counts/event_codes.h"
#include "topdown/builtin.h"

/* In points. Less than the first rounds away; Arm's level 1 is off by up to the second by
 * design. */
#define RANGE_SLACK 0.05
#define SUM_SLACK 3

/* For each instruction. Fusion makes one slot of some pairs. */
#define LEAST_SLOTS_RETIRED 0.6
/* Slots a cycle. */
#define WIDEST_CORE 8

enum { INTEL_LEVELS = 6 };

#define USUAL_CAUSES                                                                              \
	"The events may have been counted at different times, or the formulas be another CPU's: " \
	"see --cpu and --smt"

size_t tree_check_values(const struct tree *tree, int level, struct warnings *warnings)
{
	const struct definitions *definitions = tree->definitions;
	struct text_list outside = { 0 };
	double sum = 0;
	size_t roots = 0;

	for (size_t i = 0; i < definitions->tree_size; i++) {
		const struct node *node = &definitions->nodes.at[definitions->order.at[i]];
		double value = tree_value(tree, definitions->order.at[i]);

		if (node->level <= level && node->is_percent &&
		    (value < -RANGE_SLACK || value > 100 + RANGE_SLACK)) {
			char *item = xasprintf("%s (%.1f%%)", node->name, value);

			text_list_add(&outside, item);
			free(item);
		}
		if (node->level == 1 && !strcmp(node->unit, "percent of slots")) {
			sum += value;
			roots++;
		}
	}

	bool uneven = roots >= 4 && fabs(sum - 100) > SUM_SLACK;

	if (outside.count)
		warnings_add(warnings, "topdown-out-of-range",
			     "top-down shares outside 0 to 100%%: %s. " USUAL_CAUSES,
			     text_list_end(&outside));
	if (uneven)
		warnings_add(warnings, "topdown-sum",
			     "top-down level 1 adds up to %.1f%%, not 100%%. " USUAL_CAUSES, sum);
	free(outside.text);
	return outside.count + uneven;
}

struct counted {
	const struct recording *recording;
	const char *pmu;
	const struct tree_counts *counts;
	enum privilege privilege; /* only events of this level can be held against each other */
};

static double count_of(const struct counted *counted, const char *canonical)
{
	uint32_t event = find_named_event(counted->recording, counted->pmu, canonical);

	return event < counted->counts->event_count &&
			       counted->recording->events.at[event].privilege == counted->privilege
		       ? counted->counts->events[event].value
		       : NAN;
}

/* Where perf hides the events, the widest core bounds the slots. */
static double most_retired(const struct tree *tree, const struct counted *counted)
{
	for (size_t i = 0; tree->is_printed && i < tree->definitions->tree_size; i++)
		if (!strcmp(tree->definitions->nodes.at[tree->definitions->order.at[i]].path,
			    "Retiring"))
			return (tree_value(tree, tree->definitions->order.at[i]) + RANGE_SLACK) /
			       100 * WIDEST_CORE * count_of(counted, "cycles");
	return NAN;
}

char *tree_find_miscount(const struct tree *tree, const struct recording *recording,
			 const char *pmu, const struct tree_counts *counts)
{
	uint32_t first =
		find_named_event(recording, pmu, tree->is_printed ? "cycles" : "topdown-retiring");

	if (first == NO_NAME)
		return NULL;

	struct counted counted = { recording, pmu, counts, recording->events.at[first].privilege };
	double retired = count_of(&counted, "topdown-retiring");
	double parts =
		(retired + count_of(&counted, "topdown-bad-spec") +
		 count_of(&counted, "topdown-fe-bound") + count_of(&counted, "topdown-be-bound")) /
		count_of(&counted, "slots");

	if (fabs(parts - 1) > SUM_SLACK / 100.0)
		return xasprintf("the four parts add up to %.0f%% of slots", 100 * parts);
	retired = (isnan(retired) ? most_retired(tree, &counted) : retired) /
		  count_of(&counted, "instructions");
	return retired < LEAST_SLOTS_RETIRED ? xasprintf("an instruction retires in %.2f slots or "
							 "fewer, where %g is the least possible",
							 retired, LEAST_SLOTS_RETIRED)
					     : NULL;
}

/* All of them, so that the list can be pasted after -e. Those of Intel's register need a group. */
static char *missing_inputs(const struct binding *binding, const bool *nodes,
			    struct text_list *constants)
{
	const struct definitions *definitions = binding->definitions;
	bool *needed = binding_needs(binding, nodes);
	char *events = NULL, *grouped = NULL;

	for (size_t i = 0; i < definitions->inputs.count; i++) {
		const struct input_name *input = &definitions->inputs.at[i];

		if (!needed[i] || !isnan(binding->inputs[i].value))
			continue;
		if (span_is_any(span_of(input->canonical), METRICS_REGISTER))
			text_append(&grouped, strcmp(input->canonical, "slots") ? ",%s" : "%.0s",
				    input->spelling);
		else if (input->kind == INPUT_EVENT)
			text_append(&events, "%s%s", events ? "," : "", input->spelling);
		else
			text_list_add(constants, input->spelling);
	}
	if (grouped)
		text_append(&events, "%s'{slots%s}'", events ? "," : "", grouped);
	free(grouped);
	free(needed);
	return events;
}

void tree_check_events(const struct tree *tree, const struct binding *binding, int level,
		       bool others, struct warnings *warnings)
{
	const struct definitions *definitions = tree->definitions;
	bool *unknown = xcalloc(definitions->nodes.count, sizeof(*unknown));
	struct text_list names = { 0 }, constants = { 0 };

	EACH (number, definitions->order) {
		const struct node *node = &definitions->nodes.at[*number];

		unknown[*number] = isnan(tree->values[*number].raw) &&
				   (node->level ? node->level <= level : others && !node->is_extra);
		if (unknown[*number])
			text_list_add(&names, node->name);
	}

	char *events = missing_inputs(binding, unknown, &constants);

	text_list_end(&names);
	if (names.count && tree->is_printed && tree->printer < PRINTER_TOPLEV &&
	    tree_known(tree, 1))
		warnings_add(warnings, "topdown-missing-events",
			     "unknown, since perf printed no value: %s. Record with  perf stat -M "
			     "TopdownL1,TopdownL2",
			     names.text);
	else if (events && !tree->is_printed)
		warnings_add(warnings, "topdown-missing-events",
			     "unknown for lack of events: %s. Add  -e %s", names.text, events);
	if (constants.count && !tree->is_printed)
		warnings_add(warnings, "topdown-missing-constants",
			     "some formulas need %s, which the recording does not tell. Give "
			     "--cpu, or --constant NAME=VALUE",
			     text_list_end(&constants));
	if (names.count && !events && !constants.count && !tree->is_printed)
		warnings_add(warnings, "topdown-undefined",
			     "unknown because a formula divides by a count of zero: %s",
			     names.text);
	free(events);
	free(names.text);
	free(constants.text);
	free(unknown);
}

/* Below tools/perf/pmu-events/arch/x86, for the caller to free. Linux names most folders as we
 * title the CPU. */
static char *linux_file_of(const struct cpu *cpu, const char *name)
{
	static const char *const others[][2] = { { "ivt", "ivytown/ivt" },
						 { "jkt", "jaketown/jkt" },
						 { "adl-grt", "alderlaken/adln" },
						 { "srf", "sierraforest/srf" },
						 { "lnl-skt", "lunarlake/lnl" } };
	char *folder = NULL;

	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!strcmp(name, others[i][0]))
			return xasprintf("%s-metrics.json", others[i][1]);
	for (struct span rest = span_of(cpu->title); rest.length;) {
		struct span word = span_word(&rest);

		word = span_is(word, "Server") ? span_of("x") : word;
		text_append(&folder, "%.*s", (int)word.length, word.at);
	}
	text_append(&folder, "/%s-metrics.json", name);
	return text_lower(folder);
}

void definitions_check_depth(const struct definitions *definitions, int level,
			     struct warnings *warnings)
{
	int depth = definitions_depth(definitions);

	if (!depth || level <= MAX(depth, BUILTIN_LEVELS))
		return;

	const struct cpu *cpu = cpu_named(definitions->cpu);
	char *groups = NULL,
	     *file = definitions->version && cpu ? linux_file_of(cpu, definitions->cpu) : NULL;

	for (int i = 1; i <= MIN(level, INTEL_LEVELS); i++)
		text_append(&groups, "%sTopdownL%d", groups ? "," : "", i);
	if (file && depth <= BUILTIN_LEVELS)
		warnings_add(
			warnings, "topdown-too-deep",
			"level %d is not built in, and no perf here lists its formulas for %s. "
			"Give --metrics with Linux's tools/perf/pmu-events/arch/x86/%s, or "
			"pipe in  perf stat -M %s",
			level, cpu->title, file, groups);
	else if (cpu && cpu->core >= CORE_PERF_SLOTS)
		warnings_add(warnings, "topdown-too-deep",
			     "the recording has nothing of level %d. On Intel's CPUs, record with  "
			     "perf stat -M %s",
			     level, groups);
	else
		warnings_add(warnings, "topdown-too-deep",
			     "the top-down tree of %s ends at level %d", definitions->title, depth);
	free(groups);
	free(file);
}
