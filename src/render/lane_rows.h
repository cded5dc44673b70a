/* The threads of a recording as outputs list them. */
#ifndef RENDER_LANE_ROWS_H
#define RENDER_LANE_ROWS_H

#include "counts/thread_timeline.h"

struct lane_row {
	const struct lane *lane;
	const char *name; /* "worker-1234" */
	double seconds[LANE_STATES];
	double life; /* the seconds in all states */
	double busy; /* neither idle nor unobserved, in whole percent of the busiest row */
};

struct lane_rows {
	struct lane_row *at;
	size_t count;
};

/* The busiest first, and equals by their IDs. All of it is the arena's. */
struct lane_rows lane_rows_of(const struct thread_timeline *timeline, struct arena *arena);
/* "on disk" */
const char *lane_state_words(enum wall_column state);

#endif
