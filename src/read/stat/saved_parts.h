/*
 * The comments in which spire-perf stat and record save their parts, their call tree, and what they
 * could not see. After the mark come, with tabs between:
 *   recording  the version, in the first line
 *   target   what was counted, as perf's last arguments
 *   end      pairs of "status", "signal" or "stopped_by" and a number; or "whole"
 *   author   a user who had a say in the paths of a module, and that module
 *   part     the scope, the name, and pairs of an event and its count
 *   code     its number, module, owner and signature, and triples of function, file and line
 *   lane     the thread, its name, the state's event, a step's seconds, and those in each step
 *   frame    its number, its parent's or none, its code's, and pairs of an event and its count
 *   warning  its code and its message
 */
#ifndef READ_STAT_SAVED_PARTS_H
#define READ_STAT_SAVED_PARTS_H

#include "read/source.h"

#define SAVED_MARK "# spire-perf "

/* Version 1 has no line that says so, and none for its end. */
enum { SAVED_VERSION = 2 };

/* Zeroed, it has seen none. */
struct saved_parts {
	struct calls *calls;
	VECTOR(uint32_t) locations, frames; /* by their numbers in the file */
	bool is_damaged;
	bool is_open; /* a recording has begun, and its end has not come */
};

/* What follows the mark, if the line is one of these; else an empty span. */
struct span saved_parts_text(struct span line);
/* Whether that text begins or ends a run. */
bool saved_parts_is_edge(struct span text);
/* Parts of another scope than the one asked for are left out. */
int saved_parts_take(struct saved_parts *saved, const struct source *source, struct span text,
		     struct error *error);
int saved_parts_finish(struct saved_parts *saved, const struct source *source, struct error *error);
void saved_parts_free(struct saved_parts *saved);

#endif
