#include "profile/wall_times.h"

/* NULL for an event that tells nothing of that. */
static double *field_for(struct wall_times *times, const struct event *event)
{
	if (event->wall)
		return &times->columns[event->wall];
	if (event->timer == TIMER_TASK_CLOCK)
		return &times->task_clock;
	if (event->timer == TIMER_USER || event->timer == TIMER_SYSTEM)
		return event->timer == TIMER_USER ? &times->user : &times->system;
	if (event->cost && event->cost->charge == CHARGE_SWITCHES)
		return &times->switches;
	return event->cost && event->cost->charge == CHARGE_FAULTS ? &times->faults : NULL;
}

struct wall_times wall_times_of(const struct recording *recording, const struct sums *sums)
{
	struct wall_times times = {
		.task_clock = NAN, .user = NAN, .system = NAN, .faults = NAN, .switches = NAN
	};

	for (int column = 0; column < WALL_COUNT; column++)
		times.columns[column] = NAN;
	for (size_t i = 0; i < sums->events.count; i++) {
		const struct event *event = &recording->events.at[i];
		double *field = field_for(&times, event);
		/* A clock is not counted while the program does not run. */
		bool is_known =
			sums->events.at[i].rows || (event->timer && sums->events.at[i].not_counted);

		if (field && is_known)
			*field = fmax(
				*field,
				sums->events.at[i].total *
					(field == &times.faults || field == &times.switches
						 ? 1
						 : unit_seconds(event->unit ? event->unit : "ns")));
	}
	return times;
}
