#include "counts/wall.h"

#include <string.h>

static const char *const names[WALL_COUNT] = { "",
					       "wall.time",
					       "wall.running",
					       "wall.runqueue",
					       "wall.throttled",
					       "wall.disk",
					       "wall.memory",
					       "wall.lock",
					       "wall.pipe",
					       "wall.network",
					       "wall.sleep",
					       "wall.other",
					       "wall.idle",
					       "wall.stopped",
					       "wall.unobserved",
					       "wall.sync",
					       "wall.unsure",
					       "wall.library",
					       "wall.cpus",
					       "wall.faults",
					       "wall.disk_calls",
					       "wall.taken" };

const char *wall_name(enum wall_column column)
{
	return names[column];
}

enum wall_column wall_column_of(const char *canonical)
{
	for (int column = WALL_TIME; column < WALL_COUNT && canonical[0] == 'w'; column++)
		if (!strcmp(canonical, names[column]))
			return (enum wall_column)column;
	return WALL_NONE;
}
