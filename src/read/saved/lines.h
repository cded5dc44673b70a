/* The comment lines of a recording that spire-perf stat or record has saved. spire-perf(5)
 * specifies them. */
#ifndef READ_SAVED_LINES_H
#define READ_SAVED_LINES_H

#include "read/saved/rows.h"

/* Zeroed, it has seen none. */
struct saved_lines {
	struct saved_trace saved;
	bool is_open; /* a recording has begun, and its end has not come */
};

/* What follows the mark, if the line is one of these; else an empty span. */
struct span saved_lines_text(struct span line);
/* Whether that text begins or ends a run. */
bool saved_lines_is_edge(struct span text);
/* Whether it may stand between the intervals of a run. Any other comes after them. */
bool saved_lines_is_of_trace(struct span text);
int saved_lines_take(struct saved_lines *lines, const struct source *source, struct span text,
		     struct error *error);
int saved_lines_finish(struct saved_lines *lines, const struct source *source, struct error *error);
void saved_lines_free(struct saved_lines *lines);

#endif
