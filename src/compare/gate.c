#include "compare/gate.h"

#define MOST_RUNS 100000

/* What is to be gated: an event, or one of a run's times. */
struct wanted {
	const char *name;
	struct event event;
};

static struct wanted wanted_named(const char *name, struct arena *arena)
{
	static const char *const aliases[][2] = { { "elapsed", "duration_time" },
						  { "user", "user_time" },
						  { "sys", "system_time" } };
	struct wanted wanted = { .name = name };

	for (size_t i = 0; i < ARRAY_SIZE(aliases); i++)
		if (!strcasecmp(name, aliases[i][0]))
			name = aliases[i][1];
	event_describe(&wanted.event, span_of(name), arena);
	return wanted;
}

static bool run_has(const struct run *run, const struct recording *recording,
		    const struct event *wanted)
{
	if (wanted->timer >= TIMER_ELAPSED)
		return !isnan(wanted->timer == TIMER_ELAPSED ? run->times.elapsed
			      : wanted->timer == TIMER_USER  ? run->times.user
							     : run->times.system);
	for (size_t i = 0; i < run->totals.count; i++)
		if (!isnan(run->totals.at[i].value) &&
		    !strcmp(recording->events.at[i].canonical, wanted->canonical))
			return true;
	return false;
}

static bool input_has(const struct report_input *input, const struct event *wanted)
{
	EACH (analysis, input->analyses) {
		bool has = false;

		EACH (run, (*analysis)->profile.runs.ended)
			has |= run_has(run, &input->recording, wanted);
		if (!has)
			return false;
	}
	return true;
}

/* The first file that has the figure, or that lacks it; NULL if there is none. */
static const struct report_input *find_input(const struct report *const sides[2],
					     const struct event *wanted, bool having)
{
	for (int side = BEFORE; side <= AFTER; side++)
		EACH (input, sides[side]->inputs)
			if (input_has(*input, wanted) == having)
				return *input;
	return NULL;
}

static struct wanted choose(struct gate_request request, const struct report *const sides[2],
			    struct arena *arena)
{
	const char *given = request.event ? request.event : sides[BEFORE]->options->read.time,
		   *own = sides[BEFORE]->workloads.at->totals.time;
	struct wanted wanted = wanted_named(given ? given : own ? own : "cycles", arena);

	if (request.event)
		return wanted;
	wanted.event.pmu = NULL;
	return given || find_input(sides, &wanted.event, true) ? wanted
							       : wanted_named("elapsed", arena);
}

static const struct change *find_change(const struct changes *changes, const struct event *wanted)
{
	const char *own_name = wanted->timer == TIMER_USER ? "user" : "sys";
	const struct change *found = NULL;

	if (wanted->timer == TIMER_ELAPSED)
		return changes_first(changes, QUANTITY_ELAPSED);
	EACH (change, *changes) {
		if (change->quantity > QUANTITY_TOTAL || isnan(change->ratio) ||
		    !pmu_same(change->pmu, wanted->pmu))
			continue;
		if (wanted->timer > TIMER_ELAPSED
			    ? !change->key && !strcmp(change->name, own_name)
			    : change->key && !strcmp(change->key, wanted->key))
			return change;
		/* It may have been counted at another privilege level. */
		if (!found && change->key && event_same(change->name, wanted->name))
			found = change;
	}
	return found;
}

static int refuse(const char *file, const struct wanted *wanted, struct error *error)
{
	if (wanted->event.timer == TIMER_ELAPSED)
		return FAIL(error,
			    "%s: the gate needs the elapsed time or cycles, and this has no "
			    "elapsed time\n"
			    "Record with  -e duration_time  too, or name another event with "
			    "--gate, such as task-clock.",
			    file);
	return FAIL(
		error,
		"%s: the gate needs a count of %s, which it lacks\n"
		"Record that event, or name another with --gate, such as elapsed or task-clock.",
		file, wanted->name);
}

static enum gate_outcome decide(const struct change *change, double limit)
{
	if (change->ratio > limit && change->significance != WITHIN_NOISE && !(change->low <= 1e-6))
		return GATE_FAILED;
	return change->ratio > limit || change->high > limit ? GATE_INCONCLUSIVE : GATE_PASSED;
}

/* The fewest with which runs like these would decide it. */
static double runs_needed(const struct change *change, double limit)
{
	const struct pool *before = &change->sides[BEFORE], *after = &change->sides[AFTER];
	bool has_gaps = after->high > after->mean * (1 + 1e-9) ||
			before->low < before->mean * (1 - 1e-9) || before->slack + after->slack > 0;

	if (change->significance == NOISE_UNKNOWN || before->has_unknown_runs ||
	    after->has_unknown_runs)
		return NAN;
	for (long runs = (long)fmin(before->runs, after->runs) + 1; runs < MOST_RUNS;
	     runs += 1 + runs / 20) {
		struct change more = change_with_runs(change, (double)runs);

		if (decide(&more, limit) != GATE_INCONCLUSIVE)
			return (double)runs;
	}
	return has_gaps ? NAN : MOST_RUNS;
}

int gate_judge(struct gate *gate, struct gate_request request, const struct changes *changes,
	       const struct report *const sides[2], struct error *error)
{
	struct arena arena = { 0 };
	int status = 0;

	*gate = (struct gate){ .limit = request.limit, .runs_needed = NAN };
	if (isnan(request.limit))
		return 0;

	struct wanted wanted = choose(request, sides, &arena);
	const struct report_input *lacking = find_input(sides, &wanted.event, false);

	gate->change = lacking ? NULL : find_change(changes, &wanted.event);
	if (gate->change) {
		gate->outcome = decide(gate->change, gate->limit);
		gate->runs_needed = gate->outcome == GATE_INCONCLUSIVE
					    ? runs_needed(gate->change, gate->limit)
					    : NAN;
	} else {
		status = refuse(lacking ? lacking->recording.name : "the side after", &wanted,
				error);
	}
	arena_free(&arena);
	return status;
}

const char *gate_outcome_name(enum gate_outcome outcome)
{
	static const char *const names[] = { NULL, "passed", "failed", "inconclusive" };

	return names[outcome];
}
