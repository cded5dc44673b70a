#include "counts/recording.h"

#include <stdio.h>

#include "base/utf8.h"
#include "counts/cpu.h"
#include "counts/event_lookup.h"

enum { MAX_NAME_BYTES = 1024, MAX_COMMAND_BYTES = 4096 };

void recording_init(struct recording *recording, const char *path)
{
	*recording = (struct recording){ 0 };
	recording->name = arena_adopt(&recording->arena,
				      text_printable(span_of(strcmp(path, "-") ? path : "stdin")));
}

void recording_free(struct recording *recording)
{
	free(recording->events.at);
	free(recording->topology.at);
	free(recording->sites.at);
	free(recording->labels.at);
	thread_timeline_free(&recording->timeline);
	actors_free(&recording->programs);
	actors_free(&recording->cgroups);
	ties_free(&recording->ties);

	names_free(&recording->spellings);
	names_free(&recording->keys);
	names_free(&recording->commands);
	names_free(&recording->parts);
	warnings_free(&recording->warnings);
	arena_free(&recording->arena);
}

/* Two events of one recording, such as branches and branches:u, must not share a roofline. */
static void make_key_unique(struct recording *recording, struct event *event)
{
	char *qualified = xasprintf("%s/%s", event->pmu ? event->pmu : "", event->key);
	size_t before = recording->keys.count;

	if (names_add(&recording->keys, span_of(qualified)) < before)
		event->key = arena_printf(&recording->arena, "%s (%s)", event->key, event->name);
	free(qualified);
}

int recording_event(struct recording *recording, struct span name, uint32_t *event,
		    struct error *error)
{
	*event = names_find(&recording->spellings, name);
	if (*event != NO_NAME)
		return 0;
	if (recording->events.count == MAX_EVENTS)
		return FAIL(error,
			    "%s: more than %d different events, which is the limit\n"
			    "Record fewer events at a time.",
			    recording->name, MAX_EVENTS);
	if (name.length > MAX_NAME_BYTES)
		return FAIL(error,
			    "%s: an event's name is longer than the limit of %d bytes\n"
			    "Give it a short one with perf's name= term.",
			    recording->name, MAX_NAME_BYTES);
	*event = names_add(&recording->spellings, name);
	event_describe(APPEND(recording->events), name, &recording->arena);
	make_key_unique(recording, &LAST(recording->events));
	return 0;
}

int recording_part(struct recording *recording, struct span name, uint32_t *part,
		   struct error *error)
{
	*part = names_add(&recording->parts, name);
	if (*part >= MAX_PARTS)
		return FAIL(error,
			    "%s: more than %d parts, which is the limit\nUse a coarser --by.",
			    recording->name, MAX_PARTS);
	return 0;
}

enum vendor recording_vendor(const struct recording *recording)
{
	enum vendor found = VENDOR_UNKNOWN;

	if (recording->cpu_id)
		return cpu_id_vendor(recording->cpu_id);
	EACH (event, recording->events) {
		if (found && event->vendor && event->vendor != found)
			return VENDOR_UNKNOWN;
		found = found ? found : event->vendor;
	}
	return found;
}

void recording_apply_cpu(struct recording *recording, enum vendor vendor, const struct cpu *cpu)
{
	if (vendor == recording->vendor && cpu == recording->cpu &&
	    recording->settled_events == recording->events.count)
		return;
	recording->settled_events = recording->events.count;
	recording->vendor = vendor;
	recording->cpu = cpu;
	EACH (event, recording->events) {
		enum vendor own = event->vendor ? event->vendor : vendor;

		event->meaning = meaning_of(event->canonical, own);
		event->cost = event_cost_of(event->canonical, own,
					    cpu ? cpu_core(cpu, event->pmu) : CORE_NONE);
		event->cost_bound = event->cost ? event->cost : event_cost_like(event->meaning);
	}
}

uint32_t recording_command(struct recording *recording, struct span name)
{
	char *shown = text_printable((struct span){ name.at, MIN(name.length, MAX_COMMAND_BYTES) });

	name = span_of(shown);
	if (recording->commands.count >= MAX_COMMANDS &&
	    names_find(&recording->commands, name) == NO_NAME) {
		name = span_of("all further commands");
		warnings_add(&recording->warnings, "many-commands",
			     "only the first %d commands are kept apart, and the rest are added "
			     "up. Split the file",
			     MAX_COMMANDS);
	}

	uint32_t number = names_add(&recording->commands, name);
	const char *option = title_option(shown);

	recording->is_of_machine = option && strchr("aC", option[1]) &&
				   (recording->is_of_machine || recording->commands.count == 1);

	free(shown);
	return number + 1;
}

const char *title_option(const char *title)
{
	static const char *const kinds[][2] = { { "system wide", "-a" },
						{ "process id '", "-p" },
						{ "thread id '", "-t" },
						{ "CPU(s) ", "-C" } };

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (span_starts(span_of(title), kinds[i][0]))
			return kinds[i][1];
	return NULL;
}

int recording_place(struct recording *recording, struct span name, struct site site, uint32_t *part,
		    struct error *error)
{
	if (recording_part(recording, name, part, error))
		return -1;
	while (recording->sites.count <= *part)
		*APPEND(recording->sites) = NO_SITE;
	recording->sites.at[*part] = site;
	return 0;
}

int recording_cpu_part(struct recording *recording, uint32_t cpu, enum scope by, uint32_t *part,
		       struct error *error)
{
	struct site site = { by == BY_CPU ? (int)cpu : -1, -1, -1 };
	char name[32];

	if (cpu < recording->topology.count && recording->topology.at[cpu].known) {
		site.core = by == BY_SOCKET ? -1 : (int)recording->topology.at[cpu].core;
		site.socket = (int)recording->topology.at[cpu].socket;
	}
	*part = NO_PART;
	if (by == BY_CPU)
		snprintf(name, sizeof(name), "CPU%u", cpu);
	else if (by == BY_CORE && site.socket >= 0)
		snprintf(name, sizeof(name), "S%d-C%d", site.socket, site.core);
	else if (by == BY_SOCKET && site.socket >= 0)
		snprintf(name, sizeof(name), "S%d", site.socket);
	else
		return 0;
	return recording_place(recording, span_of(name), site, part, error);
}

const char *scope_name(enum scope scope)
{
	static const char *const names[SCOPE_COUNT] = {
		NULL,	  "interval", "phase",	 "cpu",	   "core",     "socket", "thread",
		"cgroup", "process",  "command", "module", "function", "line",
	};

	return names[scope];
}
