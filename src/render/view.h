/* What the user asks of an output. The strings stay the caller's. */
#ifndef RENDER_VIEW_H
#define RENDER_VIEW_H

#include <stdbool.h>
#include <stddef.h>

enum description { DESCRIBE_USUAL, DESCRIBE_NONE, DESCRIBE_ALL };

struct view {
	size_t rows; /* of a ranking or a table of parts; SIZE_MAX for all */
	bool rows_given;
	bool verbose;
	int level; /* 0 unless given */
	int width; /* in columns */
	bool wrap, colour;
	const char *plot; /* an event */

	/* toplev's and topdown-tool's. The lists have commas between their items. */
	const char *nodes, *node, *groups, *stages;
	char separator;
	enum description description;
	bool long_description, sample_events;
	bool summary, only_bottleneck, no_sort, no_mux, no_area, all_metrics;
};

#endif
