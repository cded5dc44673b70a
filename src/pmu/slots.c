#include "pmu/slots.h"

enum { SLOTS = 0x400, FIRST_METRIC = 0x8000, LAST_METRIC = 0x8700 };

static bool is_slots(const struct spec *spec)
{
	return spec->has_slots && spec->attr.type == PERF_TYPE_RAW && spec->attr.config == SLOTS;
}

static bool is_metric(const struct spec *spec)
{
	return spec->has_slots && spec->attr.type == PERF_TYPE_RAW && !(spec->attr.config & 0xff) &&
	       spec->attr.config >= FIRST_METRIC && spec->attr.config <= LAST_METRIC;
}

static bool stands_alone(const struct specs *specs, const struct spec *spec)
{
	return (spec == specs->list.at || spec[-1].group != spec->group) &&
	       (spec == &LAST(specs->list) || spec[1].group != spec->group);
}

static void gather(struct specs *specs)
{
	VECTOR(struct spec *) lone = { 0 };

	EACH (spec, specs->list)
		if ((is_slots(spec) || is_metric(spec)) && stands_alone(specs, spec))
			*APPEND(lone) = spec;
	EACH (spec, lone)
		(*spec)->group = lone.at[0]->group;
	free(lone.at);
}

static struct spec slots_like(struct specs *specs, struct spec metric)
{
	const char *name = strstr(metric.name, "topdown-");

	metric.name = name ? arena_printf(&specs->arena, "%.*sslots%s", (int)(name - metric.name),
					  metric.name, name + strcspn(name, "/:"))
			   : "slots";
	metric.attr.config = SLOTS;
	return metric;
}

/* Moves the members of a group from the old list to the new, its slots first. */
static void move_group(struct specs *specs, const struct specs *old, uint32_t group)
{
	const struct spec *slots = NULL, *metric = NULL;

	EACH (spec, old->list) {
		slots = !slots && spec->group == group && is_slots(spec) ? spec : slots;
		metric = spec->group == group && is_metric(spec) ? spec : metric;
	}
	if (metric)
		*APPEND(specs->list) = slots ? *slots : slots_like(specs, *metric);
	EACH (spec, old->list)
		if (spec->group == group && !(metric && spec == slots))
			*APPEND(specs->list) = *spec;
}

void specs_group_under_slots(struct specs *specs)
{
	bool has_metrics = false;

	EACH (spec, specs->list)
		has_metrics |= is_metric(spec);
	if (!has_metrics)
		return;
	gather(specs);

	struct specs old = { .list = specs->list };
	uint32_t next = 0;

	specs->list = (struct specs){ 0 }.list;
	EACH (spec, old.list) {
		if (spec->group >= next)
			move_group(specs, &old, spec->group);
		next = MAX(next, spec->group + 1);
	}
	free(old.list.at);
}
