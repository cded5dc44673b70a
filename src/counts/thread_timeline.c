#include "counts/thread_timeline.h"

#include <math.h>
#include <stdio.h>

#define FIRST_STEP_SECONDS 0.001

struct lane *thread_timeline_lane(struct thread_timeline *lanes, uint32_t thread)
{
	uint32_t number = lanes->count < MAX_LANES ? keys_add(&lanes->index, thread)
						   : keys_find(&lanes->index, thread);

	if (number == lanes->count) {
		*APPEND(*lanes) = xcalloc(1, sizeof(struct lane));
		LAST(*lanes)->thread = thread;
	}
	lanes->is_full |= number == NO_NAME;
	return number == NO_NAME ? NULL : lanes->at[number];
}

void lane_name(struct lane *lane, const char *name)
{
	snprintf(lane->name, sizeof(lane->name), "%s", name);
}

static void double_the_step(struct thread_timeline *lanes)
{
	lanes->step *= 2;
	EACH (lane, *lanes) {
		float(*seconds)[LANE_STATES] = (*lane)->seconds;

		for (size_t step = 0; step < LANE_STEPS; step++)
			for (size_t state = 0; state < LANE_STATES; state++)
				seconds[step][state] =
					step < LANE_STEPS / 2 ? seconds[2 * step][state] +
									seconds[2 * step + 1][state]
							      : 0;
	}
}

void thread_timeline_add(struct thread_timeline *lanes, struct lane *lane, enum wall_column state,
			 double from, double to, double share)
{
	if (!lane || !(from >= 0 && to > from && share > 0) || !isfinite(to))
		return;
	lanes->step = fmax(lanes->step, FIRST_STEP_SECONDS);
	lanes->end = fmax(lanes->end, to);
	while (to > LANE_STEPS * lanes->step)
		double_the_step(lanes);
	for (size_t step = (size_t)(from / lanes->step); step < LANE_STEPS; step++) {
		double start = (double)step * lanes->step;

		if (start >= to)
			return;
		lane->seconds[step][state] +=
			(float)(share * (fmin(to, start + lanes->step) - fmax(from, start)));
	}
}

double lane_total(const struct lane *lane, enum wall_column state)
{
	double total = 0;

	for (size_t step = 0; step < LANE_STEPS; step++)
		total += lane->seconds[step][state];
	return total;
}

void thread_timeline_free(struct thread_timeline *lanes)
{
	EACH (lane, *lanes)
		free(*lane);
	free(lanes->at);
	keys_free(&lanes->index);
	*lanes = (struct thread_timeline){ 0 };
}
