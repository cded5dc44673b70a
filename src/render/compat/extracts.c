#include "render/compat/extracts.h"

#include "render/phrases.h"

#include "base/number_format.h"
#include "base/utf8.h"

struct number_text python_float(double value)
{
	struct number_text shown = number_exact(value);
	size_t length = strlen(shown.text);

	if (!strpbrk(shown.text, ".en"))
		memcpy(shown.text + length, ".0", 3);
	return shown;
}

static int compare_places(const void *a, const void *b)
{
	const struct workload *first = ((const struct extract *)a)->workload,
			      *second = ((const struct extract *)b)->workload;

	if (first->place.site.cpu != second->place.site.cpu)
		return COMPARE(first->place.site.cpu, second->place.site.cpu);
	return first->place.site.socket != second->place.site.socket
		       ? COMPARE(first->place.site.socket, second->place.site.socket)
		       : COMPARE(first->place.site.core, second->place.site.core);
}

/* Which of its core's threads a CPU is; -1 if the core has only the one. */
static int thread_of(const struct workload *whole, const struct workload *part)
{
	int before = 0, all = 0;

	EACH (other, whole->parts) {
		all += other->place.site.core == part->place.site.core &&
		       other->place.site.socket == part->place.site.socket;
		before += other->place.site.core == part->place.site.core &&
			  other->place.site.socket == part->place.site.socket &&
			  other->place.site.cpu < part->place.site.cpu;
	}
	return all > 1 ? before : -1;
}

static void label_place(struct extracts *extracts, struct extract *extract, bool several_sockets)
{
	const struct workload *part = extract->workload;
	int thread = part->place.site.cpu >= 0 && part->place.site.core >= 0
			     ? thread_of(extract->whole, part)
			     : -1;
	char *socket = several_sockets ? xasprintf("S%d-", part->place.site.socket) : xstrdup("");

	if (part->place.site.core >= 0)
		extract->label =
			arena_printf(&extracts->arena, "%sC%d", socket, part->place.site.core);
	if (workload_topdown(part)->is_core_wide && thread >= 0)
		extract->core_label = thread ? "" : extract->label;
	if (thread >= 0)
		extract->label = arena_printf(&extracts->arena, "%s-T%d", extract->label, thread);
	free(socket);
}

static void add_parts(struct extracts *extracts, const struct workload *whole)
{
	size_t first = extracts->count;
	bool several_sockets = false, places = scope_is_place(whole->parts.by);

	EACH (part, whole->parts)
		several_sockets |= part->place.site.socket > 0;
	if (whole->parts.intervals)
		*APPEND(*extracts) = (struct extract){ .whole = whole };
	EACH (part, whole->parts) {
		*APPEND(*extracts) = (struct extract){ part, whole, NAN, false, part->name, NULL };
		if (places)
			label_place(extracts, &LAST(*extracts), several_sockets);
	}
	if (places && extracts->count > first)
		qsort(extracts->at + first, extracts->count - first, sizeof(*extracts->at),
		      compare_places);
}

/* Kinds of core, and files, are told apart in the column that CPUs have. */
static void add_origin(struct extract *extract, bool several_files, struct arena *arena)
{
	const char *pmu = extract->whole->totals.pmu;
	const char *origins[] = { pmu ? pmu + (strncmp(pmu, "cpu_", 4) ? 0 : 4) : NULL,
				  several_files ? extract->whole->name : NULL };

	for (size_t i = 0; i < ARRAY_SIZE(origins); i++)
		if (origins[i])
			extract->label = extract->label ? arena_printf(arena, "%s-%s", origins[i],
								       extract->label)
							: origins[i];
}

static const struct extract *next_interval(struct extracts *extracts, const struct workload *whole)
{
	struct part_walk *walk = &extracts->intervals;

	walk->whole = whole;
	walk->parts = whole->parts;

	const struct workload *part = part_walk_next(walk);

	if (!part) {
		part_walk_end(walk);
		*walk = (struct part_walk){ 0 };
		return NULL;
	}

	bool timed = whole->totals.timed && !isnan(part->totals.end);

	extracts->current = (struct extract){
		part, whole, timed ? part->totals.end : NAN, false, timed ? NULL : part->name, NULL
	};
	add_origin(&extracts->current, extracts->several_files, &walk->arena);
	return &extracts->current;
}

const struct extract *extracts_next(struct extracts *extracts)
{
	for (; extracts->next < extracts->count; extracts->next++) {
		const struct extract *extract = &extracts->at[extracts->next];

		if (extract->workload)
			return &extracts->at[extracts->next++];
		if (next_interval(extracts, extract->whole))
			return &extracts->current;
	}
	extracts->next = 0;
	return NULL;
}

struct extracts extracts_of(const struct report *report, const struct view *view)
{
	struct extracts extracts = { .several_files = report->workloads.at->analysis !=
						      LAST(report->workloads).analysis };

	EACH (whole, report->workloads) {
		size_t parts = parts_count(workload_asked_parts(whole));

		if (parts)
			add_parts(&extracts, whole);
		if (!parts || (view->summary && whole->parts.by == BY_INTERVAL))
			*APPEND(extracts) =
				(struct extract){ whole, whole, NAN, parts > 0, NULL, NULL };
	}
	EACH (extract, extracts)
		add_origin(extract, extracts.several_files, &extracts.arena);
	for (const struct extract *extract; (extract = extracts_next(&extracts));) {
		extracts.timed |= !isnan(extract->time);
		extracts.labelled |= extract->label != NULL;
		extracts.label_width =
			MAX(extracts.label_width, extract->label ? text_width(extract->label) : 0);
	}
	return extracts;
}

void extracts_free(struct extracts *extracts)
{
	part_walk_end(&extracts->intervals);
	free(extracts->at);
	arena_free(&extracts->arena);
}

bool extract_shows_ceilings(const struct extract *extract)
{
	return !tree_is_known(workload_tree(extract->whole)) &&
	       workload_ceilings(extract->whole)->count;
}

void print_endings(FILE *out, const struct report *report)
{
	EACH (workload, report->workloads) {
		char *ending = phrase_ending(workload);

		if (ending)
			fprintf(out, "# %s: %s\n", workload->name, ending);
		free(ending);
	}
}
