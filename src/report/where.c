#include "report/where.h"

#define LEAST_HOTSPOT_SHARE 0.005
#define LEAST_CAUSE_SHARE 0.02

enum { MAX_HOTSPOTS = 20, MAX_CULPRITS = 10 };

enum {
	IN_FAULTS = 1 << ACTIVITY_PAGE_FAULT,
	IN_CALLS = 1 << ACTIVITY_KERNEL | 1 << ACTIVITY_SYSTEM_CALL,
	IN_WRAPPERS = 1 << ACTIVITY_WRAPPER,
	IN_USER_MODE = 1 << ACTIVITY_UNKNOWN | 1 << ACTIVITY_OWN_CODE | 1 << ACTIVITY_RUNTIME |
		       IN_WRAPPERS,
};

static bool was_sampled(const struct recording *recording, const struct event *event)
{
	EACH (number, recording->calls->events)
		if (*number != NO_EVENT && &recording->events.at[*number] == event)
			return true;
	return false;
}

static struct hotspots find_hotspots(const struct workload *workload, bool sums_cores,
				     struct arena *arena)
{
	const struct recording *recording = workload->analysis->recording;
	struct hotspot_request request = { workload->parts.weighed_by,
					   ALL_ACTIVITIES,
					   arena_alloc(arena, workload->totals.events.count,
						       sizeof(struct event *)),
					   0,
					   LEAST_HOTSPOT_SHARE,
					   MAX_HOTSPOTS,
					   sums_cores };

	EACH (row, workload->totals.events)
		if (row->total > 0 && row->event != request.of && !row->event->wall &&
		    was_sampled(recording, row->event))
			request.events[request.event_count++] = row->event;
	return hotspots_of(recording, &request, arena);
}

static const struct event *wall_event(const struct workload *workload, enum wall_column column)
{
	EACH (event, workload->analysis->recording->events)
		if (event->wall == column)
			return event;
	return NULL;
}

/* Where an ordinary user's samples leave the kernel out, the wrappers of its calls stand for it. */
static unsigned activities_of(enum wall_node node)
{
	switch (node) {
	case NODE_USER:
		return IN_USER_MODE;
	case NODE_KERNEL:
		return IN_CALLS | IN_FAULTS;
	case NODE_SYSTEM_CALLS:
		return IN_CALLS | IN_WRAPPERS;
	case NODE_PAGE_FAULTS:
		return IN_FAULTS;
	default:
		return ALL_ACTIVITIES;
	}
}

/*
 * Where the cause itself was not sampled, the running code is the best guess. That does not hold of
 * a wait, nor of the kernel's time: the code that runs most need not be what calls it.
 */
static struct hotspots find_culprits(const struct workload *workload, bool sums_cores,
				     struct arena *arena)
{
	const struct verdict *verdict = &workload->verdict;
	enum wall_node node = verdict->breakdown->method == &walltime_method
				      ? workload_walltime(workload)->found
				      : NODE_RUNNING;
	const struct event *state = wall_event(workload, wall_nodes[node].column),
			   *running = state ? state : workload->parts.weighed_by;
	unsigned guessed =
		node == NODE_KERNEL || node == NODE_SYSTEM_CALLS || node == NODE_PAGE_FAULTS
			? IN_CALLS | IN_FAULTS
			: ALL_ACTIVITIES;
	const struct hotspot_request tries[] = {
		{ .of = verdict->cause->event, .activities = ALL_ACTIVITIES },
		{ .of = node < NODE_BLOCKED ? running : state, .activities = activities_of(node) },
		{ .of = node < NODE_BLOCKED ? running : NULL, .activities = guessed },
	};
	struct hotspots found = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(tries) && !found.count; i++) {
		struct hotspot_request request = tries[i];

		request.least_share = LEAST_CAUSE_SHARE;
		request.most = MAX_CULPRITS;
		request.sums_cores = sums_cores;
		found = hotspots_of(workload->analysis->recording, &request, arena);
	}
	return found;
}

void where_find(struct workload *workload, bool sums_cores, struct arena *arena)
{
	if (!workload->analysis->recording->calls)
		return;
	workload->hotspots = find_hotspots(workload, sums_cores, arena);
	/* A comparison adds the kinds of core up itself. */
	if (sums_cores)
		workload->hotspots.all = find_hotspots(workload, false, arena).all;
	if (workload->verdict.cause)
		workload->where = find_culprits(workload, sums_cores, arena);
}
