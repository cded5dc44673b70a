/* Which process has a pipe or a socket open, among all whose descriptors we may see. */
#ifndef COLLECT_HOLDERS_H
#define COLLECT_HOLDERS_H

#include "base/names.h"
#include "collect/task_list.h"

enum pipe_end { EITHER_END, READING_END, WRITING_END };
enum { RECENT_HOLDERS = 4 };

/* Zero it and set the tasks, which it borrows and looks among first. */
struct holders {
	const struct tasks *tasks;
	struct names index; /* the end, and the link */
	VECTOR(struct holder {
		pid_t process; /* 0 if none was found */
		int descriptor;
		double sought_at;
	}) known;
	pid_t recent[RECENT_HOLDERS]; /* the strangers that were found last */
};

/* The link is what /proc shows for it, as "pipe:[123]". 0 if none is found by the deadline. */
pid_t holders_find(struct holders *holders, struct span link, enum pipe_end end, double deadline);
void holders_free(struct holders *holders);

#endif
