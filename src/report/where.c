#include "report/where.h"

#define LEAST_HOTSPOT_SHARE 0.005
#define LEAST_CAUSE_SHARE 0.02

enum { MAX_HOTSPOTS = 20, MAX_CULPRITS = 10 };
/* With fewer samples, the share of a function may be off by 14 points or more. */
enum { ENOUGH_SAMPLES = 50 };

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
					   .sums_cores = sums_cores };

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

struct cause_samples where_samples(const struct verdict *verdict)
{
	const struct method *method = verdict->breakdown->method;

	if (verdict->cause && method->samples_of_cause)
		return method->samples_of_cause(verdict->breakdown);
	return (struct cause_samples){ WALL_RUNNING, false, false, ALL_ACTIVITIES, ALL_ACTIVITIES };
}

/* Where the cause itself was not sampled, the running code is the best guess, unless it is a
 * wait. */
static struct hotspots find_culprits(const struct workload *workload, bool sums_cores,
				     struct arena *arena)
{
	struct cause_samples samples = where_samples(&workload->verdict);
	const struct event *state = wall_event(workload, samples.state),
			   *running = state ? state : workload->parts.weighed_by;
	const struct hotspot_request tries[] = {
		{ .of = workload->verdict.cause->event, .activities = ALL_ACTIVITIES },
		{ .of = samples.is_off_cpu ? state : running, .activities = samples.activities },
		{ .of = samples.is_off_cpu ? NULL : running, .activities = samples.guessed },
	};
	struct hotspots found = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(tries) && !found.count; i++) {
		struct hotspot_request request = tries[i];

		request.least_share = LEAST_CAUSE_SHARE;
		request.most = MAX_CULPRITS;
		request.sums_cores = sums_cores;
		request.least_owner = samples.is_for_users ? OWNER_USER : OWNER_UNKNOWN;
		request.by_elapsed = i && !sums_cores && request.of && !request.of->wall;
		found = hotspots_of(workload->analysis->recording, &request, arena);
	}
	return found;
}

/* A wait in a stripped program has a place all the same: that program. */
static double unknown_share(const struct hotspots *where, bool is_off_cpu)
{
	double share = where->all.count ? where->unknown_share : 1;

	EACH (hotspot, *where)
		share += hotspot->is_named || is_off_cpu ? 0 : hotspot->share;
	return share;
}

/* Saved recordings of versions 1 and 2 do not tell how many samples they had. */
static bool has_few_samples(const struct calls *calls)
{
	uint64_t samples = 0;

	EACH (weight, calls->weights)
		samples += weight->samples;
	return samples && samples < ENOUGH_SAMPLES;
}

/* An event loop waits in the runtime itself, for a promise or a callback that is on no stack. */
static bool is_awaited(const struct workload *workload, bool is_off_cpu)
{
	const struct calls *calls = workload->analysis->recording->calls;

	return is_off_cpu && workload->where.count &&
	       calls->code.modules
		       .at[calls->code.functions.at[workload->where.at->number].module_number]
		       ->is_interpreter &&
	       workload->where.at->owner == OWNER_RUNTIME;
}

/* They concern a cause whose method goes by stacks, in a recording that was to have those. */
static doubt_set doubts_of_place(const struct workload *workload)
{
	const struct recording *recording = workload->analysis->recording;
	struct cause_samples samples = where_samples(&workload->verdict);

	if (!workload->verdict.breakdown->method->samples_of_cause ||
	    samples.state == WALL_STOPPED || workload_walltime(workload)->found == NODE_STARTING ||
	    !(recording->calls || recording->limits[LIMIT_NO_SAMPLES] ||
	      recording->limits[LIMIT_NO_KERNEL_SAMPLES]))
		return 0;
	return doubt_if(unknown_share(&workload->where, samples.is_off_cpu) > 0.5,
			DOUBT_PLACE_UNKNOWN) |
	       doubt_if(recording->limits[LIMIT_RUNTIME_UNREAD] ||
				is_awaited(workload, samples.is_off_cpu),
			DOUBT_RUNTIME_UNSEEN) |
	       doubt_if(recording->limits[LIMIT_MOST_STACKS_BROKEN], DOUBT_BROKEN_STACKS) |
	       doubt_if(recording->limits[LIMIT_UNCHECKED_FILES], DOUBT_NAMES_UNCHECKED) |
	       doubt_if(recording->calls && workload->where.count && !samples.is_off_cpu &&
				has_few_samples(recording->calls),
			DOUBT_PLACE_UNSURE);
}

static struct hotspots hotspots_of_actor(const struct workload *workload, const struct actor *actor,
					 size_t most, struct arena *arena)
{
	return hotspots_of(workload->analysis->recording,
			   &(struct hotspot_request){
				   actor ? wall_event(workload, WALL_TIME) : NULL, ALL_ACTIVITIES,
				   .least_share = LEAST_CAUSE_SHARE, .most = most,
				   .without_lines = most == 1, .actor = actor },
			   arena);
}

/* Its stacks are then all of the waits in between, and are not where it ran. */
static bool ran_unsampled(const struct actor *peer)
{
	double sampled = 0;

	if (!peer || actor_state(peer) != WALL_RUNNING)
		return false;
	EACH (ns, peer->frame_ns)
		sampled += *ns;
	for (enum wall_column state = WALL_DISK; state <= WALL_OTHER; state++)
		sampled -= peer->thread_ns[state];
	return sampled < LEAST_CAUSE_SHARE * peer->thread_ns[WALL_RUNNING];
}

static int compare_groups(const void *a, const void *b)
{
	const struct actor *first = ((const struct group_row *)a)->actor,
			   *second = ((const struct group_row *)b)->actor;
	int order = COMPARE(round(actor_elapsed(second) / 1e6), round(actor_elapsed(first) / 1e6));

	order = order ? order : COMPARE(second->starts, first->starts);
	return order ? order : strcmp(first->name, second->name);
}

static struct group_rows rank_groups(const struct workload *workload, const struct actors *actors,
				     struct arena *arena)
{
	struct group_rows rows = { arena_alloc(arena, actors->count, sizeof(*rows.at)), 0 };

	EACH (actor, *actors)
		if (actor_elapsed(actor) > 0 || actor->starts > 0)
			rows.at[rows.count++].actor = actor;
	SORT(rows, compare_groups);
	for (size_t i = 0; i < MIN(rows.count, MAX_HOTSPOTS); i++)
		rows.at[i].hottest = hotspots_of_actor(workload, rows.at[i].actor, 1, arena);
	return rows;
}

/* Of the function with that number; or NULL. */
static const struct explanation *explanation_for(const struct workload *whole, uint32_t function)
{
	EACH (breakdown, whole->breakdowns)
		EACH (explanation, breakdown->explanations)
			if (explanation->number == function &&
			    verdict_admits(&whole->verdict, explanation))
				return explanation;
	return NULL;
}

static bool blames_code(const struct workload *workload)
{
	const struct verdict *verdict = &workload->verdict;

	if (!verdict->cause)
		return false;
	return verdict->breakdown->standing == STANDING_OUTER
		       ? workload_walltime(workload)->found <= NODE_USER
		       : verdict->cause->category != CATEGORY_SYSTEM;
}

static void find_explanations(struct workload *workload)
{
	EACH (part, workload->parts) {
		const struct explanation *own =
			part->place.kind == BY_FUNCTION && part->place.code
				? explanation_for(workload, part->place.code->number)
				: NULL;

		part->why = own && verdict_admits(&part->verdict, own) ? own : NULL;
	}
	if (!blames_code(workload))
		return;
	EACH (breakdown, workload->breakdowns)
		if (breakdown->explanations.whole &&
		    verdict_admits(&workload->verdict, breakdown->explanations.whole))
			workload->why = breakdown->explanations.whole;
	EACH (hotspot, workload->where)
		hotspot->why = explanation_for(workload, hotspot->number);
	EACH (hotspot, workload->hotspots)
		hotspot->why = explanation_for(workload, hotspot->number);
}

void where_find(struct workload *workload, bool sums_cores, struct arena *arena)
{
	struct verdict *verdict = &workload->verdict;

	if (workload->analysis->recording->calls) {
		workload->hotspots = find_hotspots(workload, sums_cores, arena);
		/* A comparison adds the kinds of core up itself. */
		if (sums_cores)
			workload->hotspots.all = find_hotspots(workload, false, arena).all;
		if (verdict->cause)
			workload->where = find_culprits(workload, sums_cores, arena);
	}
	if (workload_walltime(workload)->was_watched) {
		workload->programs =
			rank_groups(workload, &workload->analysis->recording->programs, arena);
		workload->cgroups =
			rank_groups(workload, &workload->analysis->recording->cgroups, arena);
	}
	find_explanations(workload);
	if (!verdict->cause)
		return;
	if (verdict->breakdown->on && !ran_unsampled(tie_peer(verdict->breakdown->on)))
		workload->where_of_peer = hotspots_of_actor(
			workload, tie_peer(verdict->breakdown->on), MAX_CULPRITS, arena);
	verdict->doubts |= doubts_of_place(workload);
	verdict->confidence = confidence_with(verdict->doubts);
}
