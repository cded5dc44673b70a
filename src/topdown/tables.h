/*
 * The shape of the built-in definitions. A core's are a stack of layers, in which an entry adds a
 * metric or changes the members of an earlier one that it names.
 */
#ifndef TOPDOWN_TABLES_H
#define TOPDOWN_TABLES_H

#include "counts/cpu.h"
#include "topdown/definitions.h"

/*
 * With no unit, a metric is only a part of other formulas; with no formula in any layer, the core
 * lacks it. The last entry of a layer has no key.
 */
struct entry {
	const char *key, *formula;
	const char *threshold, *sample_events;
	const char *parent; /* "" for a root of the tree */
	const char *unit, *title, *description;
	const char *groups; /* keys, with blanks between */
	const char *follow_ups;
	double scale;
};

#define FORMULA(name, text)                      \
	{                                        \
		.key = (name), .formula = (text) \
	}
#define THRESHOLD(name, text)                      \
	{                                          \
		.key = (name), .threshold = (text) \
	}
#define SAMPLE(name, events)                             \
	{                                                \
		.key = (name), .sample_events = (events) \
	}
#define SLOTS(name, above, text)                                                            \
	{                                                                                   \
		.key = (name), .parent = (above), .unit = "percent of slots", .scale = 100, \
		.description = (text)                                                       \
	}
#define METRIC(name, label, expression, units, group)                                      \
	{                                                                                  \
		.key = (name), .title = (label), .formula = (expression), .unit = (units), \
		.groups = (group)                                                          \
	}

enum { MAX_LAYERS = 8 };

struct core_table {
	const char *signs; /* globs: a recording with none of these events is not of this core */
	const struct entry *layers[MAX_LAYERS];
};

/* Each fills in the places of its own cores. */
extern const struct core_table intel_cores[CORE_COUNT], amd_cores[CORE_COUNT],
	arm_cores[CORE_COUNT];
/* The names, order and descriptions of levels 1 and 2, which Intel and AMD share. */
extern const struct entry slots_tree[];
/* What perf's generic events allow on any CPU. */
extern const struct entry generic_metrics[];

#endif
