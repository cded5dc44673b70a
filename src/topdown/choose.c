#include "topdown/choose.h"

#include <math.h>

#include "base/text.h"
#include "topdown/builtin.h"
#include "topdown/check.h"
#include "topdown/installed.h"
#include "topdown/load.h"

struct candidate {
	const struct cpu *cpu;
	struct binding *binding;
	struct tree tree;
	/* In the order of their weight. */
	size_t roots_known, events_used, faults;
};

struct candidates {
	const struct formula_choice *choice;
	const struct recording *recording;
	const char *pmu;
	const struct tree_counts *counts;
	VECTOR(struct candidate) list;
	struct arena arena;
};

static bool shows_signs(const struct candidates *candidates, enum core core)
{
	EACH (event, candidates->recording->events)
		if (pmu_same(event->pmu, candidates->pmu) &&
		    (event->node ? core == CORE_PERF_METRICS
				 : builtin_is_sign(core, event->canonical)))
			return true;
	return false;
}

static void enter(struct candidates *candidates, const struct cpu *cpu)
{
	struct candidate candidate = { .cpu = cpu };
	struct warnings faults = { 0 };

	EACH (rival, candidates->list)
		if (cpu_core(rival->cpu, candidates->pmu) == cpu_core(cpu, candidates->pmu))
			return;
	candidate.binding =
		binding_new(builtin_definitions_for(cpu, candidates->pmu, candidates->recording),
			    candidates->recording, candidates->pmu, candidates->choice->smt);
	candidate.tree = tree_evaluate(candidate.binding, candidates->counts, &candidates->arena);
	candidate.roots_known = tree_known(&candidate.tree, 1);
	candidate.faults = tree_check_values(&candidate.tree, MAX_LEVEL, &faults);

	uint32_t misfit = definitions_find(candidate.tree.definitions, MISFIT);

	candidate.faults += misfit != NO_NODE && tree_value(&candidate.tree, misfit) > 0;
	for (size_t i = 0; i < candidate.binding->definitions->inputs.count; i++)
		candidate.events_used += candidate.binding->events[i] != NO_NAME;
	if (candidates->recording->printer == PRINTER_TOPDOWN_TOOL)
		candidate.events_used += candidate.binding->printed.count;
	*APPEND(candidates->list) = candidate;
	warnings_free(&faults);
}

static int compare_fit(const struct candidate *a, const struct candidate *b)
{
	if (a->roots_known != b->roots_known)
		return COMPARE(a->roots_known, b->roots_known);
	return a->events_used != b->events_used ? COMPARE(a->events_used, b->events_used)
						: COMPARE(b->faults, a->faults);
}

static bool values_differ(const struct tree *a, const struct tree *b)
{
	for (size_t i = 0; i < a->definitions->tree_size; i++) {
		uint32_t node = a->definitions->order.at[i],
			 other = definitions_find(b->definitions,
						  a->definitions->nodes.at[node].key);

		if (other != NO_NODE && fabs(tree_value(a, node) - tree_value(b, other)) > 0.005)
			return true;
	}
	return false;
}

/* Events that only one core has are proof; the mere lack of a fault is not. */
static void warn_of_rivals(const struct candidates *candidates, const struct candidate *best,
			   struct warnings *warnings)
{
	struct text_list rivals = { 0 };

	EACH (rival, candidates->list)
		if (rival->roots_known == best->roots_known &&
		    rival->events_used == best->events_used &&
		    values_differ(&best->tree, &rival->tree))
			text_list_add(&rivals, rival->binding->definitions->cpu);
	best->binding->cpu_is_assumed = rivals.count;
	if (rivals.count)
		warnings_add(
			warnings, "cpu-assumed",
			"assumed %s%s; the events also fit %s, whose formulas differ. Name the CPU "
			"with --cpu",
			best->cpu->title, best->cpu == host_cpu() ? ", this machine's CPU" : "",
			text_list_end(&rivals));
	free(rivals.text);
}

static struct binding *pick_best(struct candidates *candidates, const struct cpu **cpu,
				 struct warnings *warnings)
{
	const struct cpu *stated = cpu_with_id(candidates->recording->cpu_id), *host = host_cpu();

	if (stated)
		enter(candidates, stated);
	/* Of equals the first wins. */
	if (!candidates->recording->cpu_id && host &&
	    candidates->recording->printer < PRINTER_TOPLEV &&
	    shows_signs(candidates, cpu_core(host, candidates->pmu)))
		enter(candidates, host);
	for (size_t i = 0; i < cpu_count; i++) {
		enum core core = cpu_core(&cpus[i], candidates->pmu);

		if ((!stated || core >= CORE_PERF_SLOTS) &&
		    candidates->recording->printer < PRINTER_TOPLEV &&
		    shows_signs(candidates, core))
			enter(candidates, &cpus[i]);
	}
	if (candidates->recording->printer == PRINTER_TOPDOWN_TOOL) {
		enter(candidates, cpu_named("neoverse-n1"));
		enter(candidates, cpu_named("neoverse-v2"));
		enter(candidates, cpu_named("neoverse-v3"));
	}
	if (shows_signs(candidates, CORE_PERF_METRICS))
		enter(candidates, cpu_named("perf-topdown"));
	if (!candidates->list.count || (stated && !candidates->list.at->roots_known))
		enter(candidates, cpu_named("generic"));

	struct candidate *best = candidates->list.at;

	EACH (candidate, candidates->list)
		if (stated ? candidate->roots_known > best->roots_known
			   : compare_fit(candidate, best) > 0)
			best = candidate;
	/* A header alone is no reason to list all that a plain recording lacks. */
	if (stated && !best->roots_known &&
	    !shows_signs(candidates, cpu_core(stated, candidates->pmu)))
		best = &LAST(candidates->list);
	if (!stated)
		warn_of_rivals(candidates, best, warnings);
	*cpu = best->cpu;
	EACH (candidate, candidates->list)
		if (candidate != best)
			binding_free(candidate->binding);
	return best->binding;
}

/* Linux names the folders of Arm's files as we name the CPUs. */
static const struct cpu *cpu_of_file(const struct formula_choice *choice,
				     const struct recording *recording)
{
	char *path = xstrdup(choice->metrics_path), *slash = strrchr(path, '/');
	const struct cpu *cpu = choice->cpu ? choice->cpu : cpu_with_id(recording->cpu_id);

	if (!cpu && slash) {
		*slash = '\0';
		cpu = cpu_named(path_base(path));
	}
	free(path);
	return cpu;
}

static struct binding *bind_file(const struct formula_choice *choice,
				 const struct recording *recording, const char *pmu,
				 struct warnings *warnings, struct error *error)
{
	struct definitions *definitions =
		choice->early && !pmu ? early_load_take(choice->early) : NULL;

	definitions =
		definitions ? definitions : definitions_load(choice->metrics_path, pmu, error);

	if (!definitions)
		return NULL;
	if (choice->cpu) {
		definitions->cpu = arena_adopt(&definitions->arena, cpu_short_name(choice->cpu));
		definitions->title = choice->cpu->title;
	}
	if (definitions->lacks_standard)
		warnings_add(
			warnings, "topdown-no-standard",
			"some metrics of the file are left out, as they are defined in its "
			"architecture's, such as sbsa.json. Keep it in its place in pmu-events");
	else if (!definitions->tree_size)
		warnings_add(
			warnings, "topdown-no-tree",
			"the file of --metrics defines no top-down tree. Its other metrics are "
			"shown by --format toplev --all-metrics");

	struct binding *binding = binding_new(definitions, recording, pmu, choice->smt);

	constants_bind(binding, &choice->constants, cpu_of_file(choice, recording));
	return binding;
}

static bool has_event_like(const struct recording *recording, const char *glob)
{
	EACH (event, recording->events)
		if (text_matches_any(glob, event->canonical))
			return true;
	return false;
}

/* Asking perf takes a while. Unasked, the events of DRAM_Bound and Divider show that it is worth
 * it. */
static bool wants_deeper(const struct formula_choice *choice, const struct recording *recording)
{
	EACH (event, recording->events)
		if (event->node)
			return false;
	return choice->level ? choice->level > BUILTIN_LEVELS
			     : has_event_like(recording, "*stalls_l3_miss") &&
				       has_event_like(recording, "arith.*");
}

/*
 * Takes the installed perf's formulas instead, if they find all the roots that the built-in ones
 * do. Where nothing names the CPU, the events of most of their level 3 are proof that it is this
 * one.
 */
static struct binding *deepen(struct binding *builtin, bool is_host, struct candidates *candidates,
			      struct warnings *warnings)
{
	struct definitions *definitions = installed_definitions(candidates->pmu);

	if (!definitions)
		return builtin;

	struct binding *binding = binding_new(definitions, candidates->recording, candidates->pmu,
					      candidates->choice->smt);

	installed_bind_constants(binding, &candidates->choice->constants);

	struct tree own = tree_evaluate(builtin, candidates->counts, &candidates->arena),
		    deep = tree_evaluate(binding, candidates->counts, &candidates->arena);
	bool is_proven = 4 * tree_known(&deep, BUILTIN_LEVELS + 1) >=
			 3 * tree_size_of_level(&deep, BUILTIN_LEVELS + 1),
	     is_better = (is_host || is_proven) && tree_known(&own, 1) &&
			 tree_known(&deep, 1) >= tree_known(&own, 1);

	if (is_better && is_proven)
		warnings_free(warnings);
	binding_free(is_better ? builtin : binding);
	return is_better ? binding : builtin;
}

struct binding *formulas_choose(const struct formula_choice *choice,
				const struct recording *recording, const char *pmu,
				const struct tree_counts *counts, struct warnings *warnings,
				struct error *error)
{
	if (choice->metrics_path)
		return bind_file(choice, recording, pmu, warnings, error);

	struct candidates candidates = {
		.choice = choice, .recording = recording, .pmu = pmu, .counts = counts
	};
	const struct cpu *cpu = choice->cpu;
	struct binding *binding = cpu ? binding_new(builtin_definitions_for(cpu, pmu, recording),
						    recording, pmu, choice->smt)
				      : pick_best(&candidates, &cpu, warnings);

	if (wants_deeper(choice, recording) &&
	    (cpu == host_cpu() || (!choice->cpu && !recording->cpu_id)))
		binding = deepen(binding, cpu == host_cpu(), &candidates, warnings);
	free(candidates.list.at);
	arena_free(&candidates.arena);
	return binding;
}
