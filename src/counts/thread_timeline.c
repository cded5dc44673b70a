#include "counts/thread_timeline.h"

#include <math.h>
#include <stdio.h>

#define FIRST_STEP_SECONDS 0.001

struct lane *thread_timeline_lane(struct thread_timeline *timeline, uint32_t thread)
{
	uint32_t number = timeline->count < MAX_LANES ? keys_add(&timeline->index, thread)
						      : keys_find(&timeline->index, thread);

	if (number == timeline->count) {
		*APPEND(*timeline) = xcalloc(1, sizeof(struct lane));
		LAST(*timeline)->thread = thread;
	}
	timeline->is_full |= number == NO_NAME;
	return number == NO_NAME ? NULL : timeline->at[number];
}

void lane_name(struct lane *lane, const char *name)
{
	snprintf(lane->name, sizeof(lane->name), "%s", name);
}

static void double_the_step(struct thread_timeline *timeline)
{
	timeline->step *= 2;
	EACH (lane, *timeline) {
		float(*seconds)[LANE_STATES] = (*lane)->seconds;

		for (size_t step = 0; step < LANE_STEPS; step++)
			for (size_t state = 0; state < LANE_STATES; state++)
				seconds[step][state] =
					step < LANE_STEPS / 2 ? seconds[2 * step][state] +
									seconds[2 * step + 1][state]
							      : 0;
	}
}

void thread_timeline_add(struct thread_timeline *timeline, struct lane *lane,
			 enum wall_column state, double from, double to, double share)
{
	if (!lane || !(from >= 0 && to > from && share > 0) || !isfinite(to))
		return;
	timeline->step = fmax(timeline->step, FIRST_STEP_SECONDS);
	timeline->end = fmax(timeline->end, to);
	while (to > (double)LANE_STEPS * timeline->step)
		double_the_step(timeline);
	for (size_t step = (size_t)(from / timeline->step); step < LANE_STEPS; step++) {
		double start = (double)step * timeline->step;

		if (start >= to)
			return;
		lane->seconds[step][state] +=
			(float)(share * (fmin(to, start + timeline->step) - fmax(from, start)));
	}
}

double lane_total(const struct lane *lane, enum wall_column state)
{
	double total = 0;

	for (size_t step = 0; step < LANE_STEPS; step++)
		total += lane->seconds[step][state];
	return total;
}

void thread_timeline_free(struct thread_timeline *timeline)
{
	EACH (lane, *timeline)
		free(*lane);
	free(timeline->at);
	keys_free(&timeline->index);
	*timeline = (struct thread_timeline){ 0 };
}
