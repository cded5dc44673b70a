#include "render/compat/sections.h"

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
	const struct workload *first = ((const struct section *)a)->workload,
			      *second = ((const struct section *)b)->workload;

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

static void label_place(struct sections *sections, struct section *section, bool several_sockets)
{
	const struct workload *part = section->workload;
	int thread = part->place.site.cpu >= 0 && part->place.site.core >= 0
			     ? thread_of(section->whole, part)
			     : -1;
	char *socket = several_sockets ? xasprintf("S%d-", part->place.site.socket) : xstrdup("");

	if (part->place.site.core >= 0)
		section->label =
			arena_printf(&sections->arena, "%sC%d", socket, part->place.site.core);
	if (workload_topdown(part)->is_core_wide && thread >= 0)
		section->core_label = thread ? "" : section->label;
	if (thread >= 0)
		section->label = arena_printf(&sections->arena, "%s-T%d", section->label, thread);
	free(socket);
}

static void add_parts(struct sections *sections, const struct workload *whole)
{
	size_t first = sections->count;
	bool several_sockets = false, places = scope_is_place(whole->parts.by);

	EACH (part, whole->parts)
		several_sockets |= part->place.site.socket > 0;
	if (whole->parts.intervals)
		*APPEND(*sections) = (struct section){ .whole = whole };
	EACH (part, whole->parts) {
		*APPEND(*sections) = (struct section){ part, whole, NAN, false, part->name, NULL };
		if (places)
			label_place(sections, &LAST(*sections), several_sockets);
	}
	if (places && sections->count > first)
		qsort(sections->at + first, sections->count - first, sizeof(*sections->at),
		      compare_places);
}

/* Kinds of core, and files, are told apart in the column that CPUs have. */
static void add_origin(struct section *section, bool several_files, struct arena *arena)
{
	const char *pmu = section->whole->totals.pmu;
	const char *origins[] = { pmu ? pmu + (strncmp(pmu, "cpu_", 4) ? 0 : 4) : NULL,
				  several_files ? section->whole->name : NULL };

	for (size_t i = 0; i < ARRAY_SIZE(origins); i++)
		if (origins[i])
			section->label = section->label ? arena_printf(arena, "%s-%s", origins[i],
								       section->label)
							: origins[i];
}

static const struct section *next_interval(struct sections *sections, const struct workload *whole)
{
	struct part_walk *walk = &sections->intervals;

	walk->whole = whole;
	walk->parts = whole->parts;

	const struct workload *part = part_walk_next(walk);

	if (!part) {
		part_walk_end(walk);
		*walk = (struct part_walk){ 0 };
		return NULL;
	}

	bool timed = whole->totals.timed && !isnan(part->totals.end);

	sections->current = (struct section){
		part, whole, timed ? part->totals.end : NAN, false, timed ? NULL : part->name, NULL
	};
	add_origin(&sections->current, sections->several_files, &walk->arena);
	return &sections->current;
}

const struct section *sections_next(struct sections *sections)
{
	for (; sections->next < sections->count; sections->next++) {
		const struct section *section = &sections->at[sections->next];

		if (section->workload)
			return &sections->at[sections->next++];
		if (next_interval(sections, section->whole))
			return &sections->current;
	}
	sections->next = 0;
	return NULL;
}

struct sections sections_of(const struct report *report, const struct view *view)
{
	struct sections sections = { .several_files = report->workloads.at->analysis !=
						      LAST(report->workloads).analysis };

	EACH (whole, report->workloads) {
		size_t parts = parts_count(workload_asked_parts(whole));

		if (parts)
			add_parts(&sections, whole);
		if (!parts || (view->summary && whole->parts.by == BY_INTERVAL))
			*APPEND(sections) =
				(struct section){ whole, whole, NAN, parts > 0, NULL, NULL };
	}
	EACH (section, sections)
		add_origin(section, sections.several_files, &sections.arena);
	for (const struct section *section; (section = sections_next(&sections));) {
		sections.timed |= !isnan(section->time);
		sections.labelled |= section->label != NULL;
		sections.label_width =
			MAX(sections.label_width, section->label ? text_width(section->label) : 0);
	}
	return sections;
}

void sections_free(struct sections *sections)
{
	part_walk_end(&sections->intervals);
	free(sections->at);
	arena_free(&sections->arena);
}

bool section_shows_ceilings(const struct section *section)
{
	return !tree_is_known(workload_tree(section->whole)) &&
	       workload_ceilings(section->whole)->count;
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
