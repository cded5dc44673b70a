#include "collect/counters.h"

#include <errno.h>
#include <math.h>

#include "counts/cpu.h"

enum { MOST_JOINED = 16 };

/* The kernel keeps these totals for every process, with no perf event. */
static const struct {
	const char *name, *unit;
	double scale;
} kept[] = { { "task-clock", "msec", 1e-6 },
	     { "page-faults", NULL, 1 },
	     { "context-switches", NULL, 1 } };

struct counters {
	const struct specs *specs;
	VECTOR(uint32_t) events; /* numbered like the specs, as the columns are */
	VECTOR(struct opened {
		struct counted_group *group;
		uint32_t first;
	}) groups;
	struct counter_deltas deltas;
	struct batcher batcher;
	bool lacks_events; /* so the totals that the kernel keeps stand in */
};

static int open_group(struct counters *counters, size_t first, size_t end,
		      const struct target *target, struct error *error)
{
	const struct spec *leader = &counters->specs->list.at[first];

	if (leader->timer || leader->is_unsupported)
		return 0;

	const struct spec **members = xcalloc(end - first, sizeof(struct spec *));

	for (size_t i = 0; i < end - first; i++)
		members[i] = leader + i;

	struct counted_group *group = group_open(members, end - first, target);
	int status = group ? 0 : trial_explain(leader, errno, target, error);

	if (group)
		*APPEND(counters->groups) = (struct opened){ group, (uint32_t)first };
	free(members);
	return status;
}

/* Software events are opened together, as one group slows a context switch less than several do. */
static size_t opening_end(const struct specs *specs, size_t first)
{
	size_t end = first;

	while (end < specs->list.count && end - first < MOST_JOINED &&
	       specs_group_end(specs, end) == end + 1 &&
	       spec_is_plain_software(&specs->list.at[end]))
		end++;
	return end > first ? end : specs_group_end(specs, first);
}

static void set_scale(struct counter_deltas *deltas, uint32_t event, double scale)
{
	while (deltas->scales.count <= event)
		*APPEND(deltas->scales) = 1;
	deltas->scales.at[event] = scale;
}

static int name_events(struct counters *counters, struct recording *recording,
		       const struct target *target, struct error *error)
{
	bool any = false;

	EACH (spec, counters->specs->list) {
		uint32_t event;

		if (recording_event(recording, span_of(spec->name), &event, error))
			return -1;
		*APPEND(counters->events) = event;
		recording->events.at[event].unit = arena_strdup(&recording->arena, spec->unit);
		set_scale(&counters->deltas, event, spec->scale);
		if (spec->is_unsupported)
			*APPEND(counters->deltas.unsupported) =
				(struct count){ .value = NAN,
						.running = 1,
						.spread = NAN,
						.event = event,
						.group = UINT32_MAX,
						.unsupported = true };
		any |= !spec->is_unsupported;
	}
	recording->cpu_id = arena_adopt(&recording->arena, host_cpu_id());
	if (!counters->events.count)
		return FAIL(error, "no events to count\nName some with -e.");
	return any ? 0 : trial_explain(counters->specs->list.at, ENOENT, target, error);
}

static void drop_kept(struct specs *specs)
{
	size_t count = 0;

	EACH (spec, specs->list) {
		bool is_kept = false;

		for (size_t i = 0; i < ARRAY_SIZE(kept); i++)
			is_kept |= event_same(spec->name, kept[i].name);
		if (!is_kept)
			specs->list.at[count++] = *spec;
	}
	specs->list.count = count;
}

struct counters *counters_open(struct specs *specs, const struct target *target,
			       struct recording *recording, const struct sink *sink,
			       struct error *error)
{
	struct counters *counters = xcalloc(1, sizeof(*counters));

	counters->batcher = (struct batcher){ .sink = sink, .prompt = true };
	counters->deltas = (struct counter_deltas){ .recording = recording,
						    .batcher = &counters->batcher,
						    .by = recording->by };
	counters->specs = specs;
	counters->lacks_events = counting_refusal(!target->thread_count);
	if (counters->lacks_events)
		drop_kept(specs);

	int status = specs_fit(specs, target, error);

	for (size_t first = 0, end; first < specs->list.count && !status; first = end) {
		end = opening_end(specs, first);
		status = open_group(counters, first, end, target, error);
	}
	if (!status && !name_events(counters, recording, target, error))
		return counters;
	counters_close(counters);
	return NULL;
}

void counters_enable(struct counters *counters)
{
	EACH (opened, counters->groups)
		group_enable(opened->group);
}

static int add_total(struct counters *counters, uint32_t column, uint32_t event, double total,
		     double elapsed, struct error *error)
{
	uint64_t enabled = (uint64_t)(elapsed * 1e9);

	return counter_deltas_add(
		&counters->deltas, (struct counter_key){ column, UINT32_MAX, 0 }, event,
		isnan(total) ? (struct reading){ 0 }
			     : (struct reading){ (uint64_t)round(total), enabled, enabled },
		error);
}

static int read_timer(struct counters *counters, uint32_t column, const struct usage *usage,
		      struct error *error)
{
	enum timer timer = counters->specs->list.at[column].timer;
	double seconds = timer == TIMER_USER	 ? usage->user
			 : timer == TIMER_SYSTEM ? usage->system
						 : usage->elapsed;

	return add_total(counters, column, counters->events.at[column], seconds * 1e9,
			 usage->elapsed, error);
}

/* A counter would slow each context switch. */
static int read_uncounted(struct counters *counters, const struct usage *usage, struct error *error)
{
	const double totals[ARRAY_SIZE(kept)] = { usage->cpu * 1e9, usage->faults,
						  usage->switches };
	struct recording *recording = counters->deltas.recording;

	for (uint32_t i = 0, event; i < ARRAY_SIZE(kept); i++) {
		if (specs_have(counters->specs, kept[i].name))
			continue;
		if (recording_event(recording, span_of(kept[i].name), &event, error))
			return -1;
		recording->events.at[event].unit = kept[i].unit;
		set_scale(&counters->deltas, event, kept[i].scale);
		if (add_total(counters, (uint32_t)counters->events.count + i, event, totals[i],
			      usage->elapsed, error))
			return -1;
	}
	return 0;
}

static int read_wall(struct counters *counters, const struct usage *usage, struct error *error)
{
	for (enum wall_column column = WALL_TIME; column < WALL_COUNT; column++) {
		uint32_t event;

		if (isnan(usage->wall[column]))
			continue;
		if (recording_event(counters->deltas.recording, span_of(wall_name(column)), &event,
				    error) ||
		    add_total(counters,
			      (uint32_t)(counters->events.count + ARRAY_SIZE(kept)) + column, event,
			      usage->wall[column] * 1e9, usage->elapsed, error))
			return -1;
	}
	return 0;
}

int counters_read(struct counters *counters, const struct usage *usage, bool discard,
		  struct error *error)
{
	for (uint32_t column = 0; column < counters->events.count; column++)
		if (counters->specs->list.at[column].timer &&
		    read_timer(counters, column, usage, error))
			return -1;
	EACH (opened, counters->groups)
		if (group_read(opened->group, &counters->deltas, opened->first,
			       counters->events.at + opened->first, error))
			return -1;
	if (((usage->wall || counters->lacks_events) && read_uncounted(counters, usage, error)) ||
	    (usage->wall && read_wall(counters, usage, error)))
		return -1;
	if (!discard)
		return counter_deltas_end(&counters->deltas, usage->elapsed, true, error);
	counter_deltas_skip(&counters->deltas, usage->elapsed);
	return 0;
}

void counters_close(struct counters *counters)
{
	if (!counters)
		return;
	EACH (opened, counters->groups)
		group_close(opened->group);
	counter_deltas_free(&counters->deltas);
	free(counters->groups.at);
	free(counters->events.at);
	batcher_free(&counters->batcher);
	free(counters);
}
