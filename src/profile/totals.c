#include "profile/totals.h"

/* An elapsed time that follows from "CPUs utilized" may be far off for a program that hardly
 * ran. */
#define MOST_SLACK 0.01

/* Cycles are counted only while a CPU is busy, and a busy one has well over 1 GHz. */
#define IDLE_HERTZ 0.75e9
#define ONE_BUSY_CPU_HERTZ 2e9
#define IDLE_CPU_HERTZ 0.3e9
#define MOSTLY_IDLE_CPU_HERTZ 0.15e9

static void name_throughput(const struct selection *selection, struct totals *totals,
			    struct arena *arena)
{
	const struct time_work *time_work = &selection->profile->pairing.time_work;
	const struct event *events = time_work->recording->events.at;
	const struct pmu *pmu = selection_pmu(selection);
	uint32_t time = time_work_time_event(time_work, selection->pmu);

	if (time != NO_EVENT) {
		totals->time = events[time].name;
		totals->time_unit = events[time].unit;
	}
	if (totals->time_unit && time_work->wanted.time_unit)
		totals->time_unit = time_work->wanted.time_unit;
	if (pmu->work == NO_EVENT)
		return;
	totals->work = events[pmu->work].name;
	totals->is_ipc = pmu->is_ipc;
	if (pmu->is_ipc) {
		totals->throughput_name = "IPC";
	} else if (isnan(unit_seconds(totals->time_unit))) {
		totals->throughput_name = arena_printf(arena, "%s/%s", totals->work, totals->time);
	} else {
		totals->throughput_name = arena_printf(arena, "%s/s", totals->work);
		totals->throughput_scale = 1 / unit_seconds(totals->time_unit);
	}
}

static double throughput_of(const struct selection *selection)
{
	const struct sums *sums = selection->sums;
	const struct pmu *pmu = selection_pmu(selection);

	if (!(sums->time > 0))
		return NAN;
	if (selection_recording(selection)->counting != COUNTED_BY_SAMPLING)
		return sums->work / sums->time;
	/* A period may fall into the window after its own, but in the totals that evens out. */
	return sums_event(sums, pmu->work)->total /
	       (sums_event(sums, pmu->time)->total *
		selection->profile->pairing.time_work.uses.at[pmu->time].scale);
}

static uint64_t intervals_of(const struct selection *selection)
{
	const struct sums *sums = selection->sums;
	uint64_t idle = sums->valid.count - sums->busy.count;

	if (recording_is_sampled(selection_recording(selection)) && !selection->profile->timed)
		return 0;
	return sums->time > 0 ? MIN(sums->rated.count + idle, sums->valid.count)
			      : sums->valid.count;
}

static struct footer times_of(const struct selection *selection)
{
	const struct runs *runs = &selection->profile->runs;
	struct footer times = selection->whole || !runs->count ? EMPTY_FOOTER : runs->times;

	if (times.slack > MOST_SLACK)
		times.elapsed = NAN;
	return times;
}

static void list_events(const struct selection *selection, struct totals *totals)
{
	const struct event *events = selection_recording(selection)->events.at;

	RESERVE(totals->events, selection->sums->events.count);
	for (uint32_t i = 0; i < selection->sums->events.count; i++) {
		const struct event_sums *sums = &selection->sums->events.at[i];
		/* Groups of software events never have to take turns. */
		double read =
			totals->time_unit ? 1 : selection_share_read(selection, selection->sums, i);
		bool was_blind = event_was_blind(&events[i], sums->total);

		if ((sums->rows || sums->not_counted || sums->not_supported) && !events[i].node)
			*APPEND(totals->events) = (struct event_row){
				.event = &events[i],
				.total = sums->rows && !was_blind ? sums->total / read : NAN,
				.running = sums->valid_rows
						   ? read * sums->running / sums->valid_rows
						   : NAN,
				.not_counted = sums->not_counted + (was_blind ? sums->rows : 0),
				.not_supported = sums->not_supported,
				.samples = sums->perf_samples,
			};
	}
}

static double seconds_by(const struct totals *totals, enum timer timer)
{
	EACH (row, totals->events)
		if (row->total > 0 && row->event->timer == timer)
			return row->total * unit_seconds(row->event->unit);
	return NAN;
}

static double cpu_seconds_of(const struct totals *totals)
{
	double seconds = seconds_by(totals, TIMER_TASK_CLOCK);

	/* A sampled cpu-clock ticks only while the program runs; a counted one is of -a. */
	if (isnan(seconds) && totals->sampled)
		seconds = seconds_by(totals, TIMER_CPU_CLOCK);
	return isnan(seconds) ? totals->times.user + totals->times.system : seconds;
}

static void judge_machine(const struct recording *recording, struct totals *totals)
{
	double task_clock = seconds_by(totals, TIMER_TASK_CLOCK),
	       clock = fmax(task_clock, seconds_by(totals, TIMER_CPU_CLOCK)), cycles = NAN;
	bool has_kernel = false;

	EACH (row, totals->events) {
		if (strcmp(row->event->canonical, "cycles") != 0)
			continue;
		cycles = fmax(cycles, row->total);
		has_kernel |= row->event->privilege == PRIVILEGE_ALL && row->total > 0;
	}
	/* CSV has no title, but no program runs on so few cycles for each second of its clock. */
	totals->is_of_machine = !totals->sampled &&
				(recording->is_of_machine || (clock > 0 && isnan(task_clock)) ||
				 (has_kernel && !totals->pmu && cycles / clock < IDLE_CPU_HERTZ));
	totals->machine_hertz = totals->is_of_machine ? cycles / totals->seconds : NAN;
	if (totals->machine_hertz < (isnan(clock) ? IDLE_HERTZ : ONE_BUSY_CPU_HERTZ) &&
	    !(cycles / clock >= IDLE_CPU_HERTZ))
		totals->machine_use = MACHINE_IDLE;
	else if (totals->is_of_machine && cycles / clock < MOSTLY_IDLE_CPU_HERTZ)
		totals->machine_use = MACHINE_MOSTLY_IDLE;
}

/* That of all the hardware's counts, if they agree. */
static enum privilege privilege_of(const struct totals *totals)
{
	unsigned seen = 0;

	EACH (row, totals->events)
		if (row->total > 0 && event_is_of_hardware(row->event))
			seen |= 1U << row->event->privilege;
	return seen == 1U << PRIVILEGE_USER	? PRIVILEGE_USER
	       : seen == 1U << PRIVILEGE_KERNEL ? PRIVILEGE_KERNEL
						: PRIVILEGE_ALL;
}

struct totals totals_of(const struct selection *selection, struct arena *arena)
{
	const struct profile *profile = selection->profile;
	const struct sums *sums = selection->sums;
	struct totals totals = {
		.pmu = selection_pmu(selection)->name,
		.throughput = throughput_of(selection),
		.throughput_scale = 1,
		.seconds = sums->seconds,
		.start = sums->start,
		.end = sums->end,
		.times = times_of(selection),
		.idle = profile->timed && sums->valid.count && !sums->busy.count,
		.intervals = intervals_of(selection),
		.runs = profile->run_count,
		.timed = profile->timed,
		.sampled = recording_is_sampled(profile->recording),
		.counting = profile->recording->counting,
	};

	if (isnan(totals.seconds) && totals.times.slack == 0)
		totals.seconds = totals.times.elapsed;
	name_throughput(selection, &totals, arena);
	list_events(selection, &totals);
	judge_machine(profile->recording, &totals);
	totals.cpu_seconds = totals.is_of_machine && (profile->recording->is_of_machine ||
						      !isnan(seconds_by(&totals, TIMER_TASK_CLOCK)))
				     ? NAN
				     : cpu_seconds_of(&totals);
	totals.privilege = privilege_of(&totals);
	return totals;
}
