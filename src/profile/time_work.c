#include "profile/time_work.h"

#include "counts/hints.h"

void time_work_init(struct time_work *time_work, const struct recording *recording,
		    struct base_names wanted)
{
	*time_work = (struct time_work){ .recording = recording, .wanted = wanted };
	*APPEND(time_work->pmus) = (struct pmu){ .time = NO_EVENT, .work = NO_EVENT };
}

void time_work_free(struct time_work *time_work)
{
	free(time_work->pmus.at);
	free(time_work->uses.at);
}

static const char *wanted_time(const struct time_work *time_work)
{
	return time_work->wanted.time ? time_work->wanted.time : "cycles";
}

static const char *wanted_work(const struct time_work *time_work)
{
	return time_work->wanted.work ? time_work->wanted.work : "instructions";
}

static uint8_t fitness(const struct event *event, const struct event *wanted)
{
	if (event_has_only_samples(event) || strcmp(event->canonical, wanted->canonical) != 0)
		return 0;
	return (uint8_t)event_fitness(event, wanted->privilege);
}

static uint32_t find_pmu(struct time_work *time_work, const char *name)
{
	uint32_t pmu = 0;

	while (pmu < time_work->pmus.count && !pmu_same(time_work->pmus.at[pmu].name, name))
		pmu++;
	if (pmu == MAX_PMUS)
		return 0;
	if (pmu == time_work->pmus.count)
		*APPEND(time_work->pmus) =
			(struct pmu){ .name = name, .time = NO_EVENT, .work = NO_EVENT };
	return pmu;
}

void time_work_learn(struct time_work *time_work)
{
	struct arena arena = { 0 };
	struct event time, work;

	if (time_work->uses.count == time_work->recording->events.count)
		return;
	event_describe(&time, span_of(wanted_time(time_work)), &arena);
	event_describe(&work, span_of(wanted_work(time_work)), &arena);
	while (time_work->uses.count < time_work->recording->events.count) {
		const struct event *event = &time_work->recording->events.at[time_work->uses.count];
		double scale =
			unit_seconds(event->unit) / unit_seconds(time_work->wanted.time_unit);
		uint32_t pmu = find_pmu(time_work, event->pmu);

		*APPEND(time_work->uses) = (struct event_use){
			.pmu = pmu,
			.as_time = fitness(event, &time),
			.as_work = fitness(event, &work),
			.scale = isnan(scale) ? 1 : scale,
		};
	}
	arena_free(&arena);
}

void time_work_name(struct time_work *time_work, uint32_t number, uint32_t time, uint32_t work)
{
	struct pmu *pmu = &time_work->pmus.at[number];
	const struct event *events = time_work->recording->events.at;

	if (pmu->time != NO_EVENT)
		return;
	pmu->time = time;
	pmu->work = work;
	pmu->is_ipc = !strcmp(events[time].canonical, "cycles") &&
		      !strcmp(events[work].canonical, "instructions");
}

int time_work_check_given(const struct time_work *time_work, uint32_t time, uint32_t work,
			  struct error *error)
{
	const struct event *events = time_work->recording->events.at;

	if ((!time_work->wanted.time || time_work->uses.at[time].as_time) &&
	    (!time_work->wanted.work || time_work->uses.at[work].as_work))
		return 0;
	return FAIL(error,
		    "%s:1: this sample file has %s as Time and %s as Work, not %s and %s\n"
		    "Convert the recording again with those as --time and --work, or use a model "
		    "of the file's own.",
		    time_work->recording->name, events[time].name, events[work].name,
		    wanted_time(time_work), wanted_work(time_work));
}

uint32_t time_work_time_event(const struct time_work *time_work, uint32_t pmu)
{
	uint32_t time = time_work->pmus.at[pmu].time;

	EACH (use, time_work->uses)
		if (time == NO_EVENT && use->as_time && use->counted && use->pmu == pmu)
			time = (uint32_t)(use - time_work->uses.at);
	return time;
}

const struct pmu *time_work_main_pmu(const struct time_work *time_work)
{
	const struct pmu *main = NULL;

	EACH (pmu, time_work->pmus)
		if (pmu->slices > (main ? main->slices : 0))
			main = pmu;
	return main;
}

void time_work_warn(const struct time_work *time_work, struct warnings *warnings)
{
	EACH (pmu, time_work->pmus)
		outliers_warn(pmu->dropped, warnings);
}

/* What became of the events that could serve as Time, or as Work. */
enum fate { FATE_ABSENT, FATE_NOT_COUNTED, FATE_UNSUPPORTED, FATE_COUNTED };

static enum fate fate_of(const struct time_work *time_work, bool time)
{
	enum fate fate = FATE_ABSENT;

	EACH (use, time_work->uses) {
		enum fate own = use->unsupported ? FATE_UNSUPPORTED : FATE_NOT_COUNTED;

		if (time ? use->as_time : use->as_work)
			fate = MAX(fate, use->counted ? FATE_COUNTED : own);
	}
	return fate;
}

char *time_work_explain(const struct time_work *time_work)
{
	enum fate time = fate_of(time_work, true), work = fate_of(time_work, false),
		  worst = MIN(time, work);
	const char *time_name = wanted_time(time_work), *work_name = wanted_work(time_work);
	const char *first = time == worst ? time_name : work_name,
		   *joint = time == work ? " and " : "", *second = time == work ? work_name : "";
	const char *lacking =
		time_work->wanted.time || time_work->wanted.work ? "throughput" : "IPC";

	if (time_work_main_pmu(time_work))
		return xasprintf(
			"only %s and %s were counted, so there is nothing to rank. Add events that "
			"may limit them, such as -e branch-misses,cache-misses,dTLB-load-misses",
			time_name, work_name);
	if (worst == FATE_COUNTED)
		return xasprintf("no valid interval has both %s and %s above zero. Record a longer "
				 "run, with fewer events",
				 time_name, work_name);
	if (worst == FATE_UNSUPPORTED)
		return xasprintf("%s%s%s: not supported by the machine that recorded this, which "
				 "is usual in a virtual machine. There, use  " RECORD_COMMAND
				 "  or name other events with --time and --work",
				 first, joint, second);
	if (worst == FATE_NOT_COUNTED)
		return xasprintf("%s%s%s: never counted. Record a longer run or fewer events, and "
				 "free a counter with sysctl kernel.nmi_watchdog=0",
				 first, joint, second);
	return xasprintf("%s%s%s: not in the recording, so it has no %s. Record with -e %s,%s too, "
			 "or name other events with --time and --work",
			 first, joint, second, lacking, time_name, work_name);
}

int time_work_refuse(const struct time_work *time_work, struct error *error)
{
	char *why = time_work_explain(time_work);

	error_format(error, "%s: no samples\n%s", time_work->recording->name, why);
	free(why);
	return -1;
}
