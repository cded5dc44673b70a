#include "render/lane_rows.h"

#include <float.h>
#include <math.h>

#include "base/utf8.h"

static int compare_rows(const void *a, const void *b)
{
	const struct lane_row *first = a, *second = b;

	return first->busy != second->busy ? COMPARE(second->busy, first->busy)
					   : COMPARE(first->lane->thread, second->lane->thread);
}

struct lane_rows lane_rows_of(const struct thread_timeline *timeline, struct arena *arena)
{
	struct lane_rows rows = { arena_alloc(arena, timeline->count, sizeof(*rows.at)), 0 };
	double busiest = DBL_MIN;

	EACH (lane, *timeline) {
		char *name = text_printable(span_of(*(*lane)->name ? (*lane)->name : "unknown"));
		struct lane_row row = { *lane,
					arena_printf(arena,
						     (int)(*lane)->thread < 0 ? "%s" : "%s-%u",
						     name, (*lane)->thread),
					.life = 0 };

		if ((*lane)->file)
			row.name = arena_printf(arena, "%s (%s)", row.name, (*lane)->file);
		for (enum wall_column state = WALL_RUNNING; state <= WALL_UNOBSERVED; state++)
			row.life += row.seconds[state] = lane_total(*lane, state);
		row.busy = row.life - row.seconds[WALL_IDLE] - row.seconds[WALL_UNOBSERVED];
		busiest = fmax(busiest, row.busy);
		if (row.life > 0)
			rows.at[rows.count++] = row;
		free(name);
	}
	EACH (row, rows)
		row->busy = round(100 * row->busy / busiest);
	SORT(rows, compare_rows);
	return rows;
}

const char *lane_state_words(enum wall_column state)
{
	static const char *const words[LANE_STATES] = {
		[WALL_RUNNING] = "running",
		[WALL_RUNQUEUE] = "waiting for a CPU",
		[WALL_THROTTLED] = "throttled",
		[WALL_DISK] = "on disk",
		[WALL_MEMORY] = "short of memory",
		[WALL_LOCK] = "on a lock",
		[WALL_PIPE] = "on a pipe",
		[WALL_NETWORK] = "on the network",
		[WALL_SLEEP] = "sleeping",
		[WALL_OTHER] = "blocked otherwise",
		[WALL_IDLE] = "idle",
		[WALL_STOPPED] = "stopped",
		[WALL_UNOBSERVED] = "unobserved",
	};

	return words[state];
}
