/* What each thread was doing over time, in a fixed number of steps that grow with the run. */
#ifndef COUNTS_THREAD_TIMELINE_H
#define COUNTS_THREAD_TIMELINE_H

#include "base/keys.h"
#include "counts/wall.h"

enum { LANE_STEPS = 128, MAX_LANES = 512, LANE_STATES = WALL_STATE_END };

/* WALL_IDLE is any wait for work here, as of a pool's worker or a parent. */
struct lane {
	uint32_t thread;
	char name[17];
	const char *file; /* that its process worked on, or NULL; the recording owns it */
	float seconds[LANE_STEPS][LANE_STATES]; /* by enum wall_column */
};

/* Zeroed, it has none. */
struct thread_timeline {
	struct lane **at;
	size_t count, room;
	struct keys index;
	double step, end; /* in seconds since the run began */
	bool is_full; /* there were more threads than it keeps */
};

/* NULL past the limit. */
struct lane *thread_timeline_lane(struct thread_timeline *timeline, uint32_t thread);
void lane_name(struct lane *lane, const char *name);
/* For that share of the stretch, the thread was in that state. */
void thread_timeline_add(struct thread_timeline *timeline, struct lane *lane,
			 enum wall_column state, double from, double to, double share);
double lane_total(const struct lane *lane, enum wall_column state);
void thread_timeline_free(struct thread_timeline *timeline);

#endif
