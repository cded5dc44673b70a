/* What the polls add to the programs of a recording: their files, and the starts that no record
 * tells. */
#ifndef COLLECT_COMMANDS_H
#define COLLECT_COMMANDS_H

#include "collect/task_list.h"
#include "trace/trace.h"

/* Zero it and set the first three, of which it borrows two. */
struct commands {
	struct trace *trace;
	const struct tasks *tasks;
	bool has_records; /* the kernel tells of each fork and exec */

	long last_id; /* that the kernel has given out */
	double unseen; /* how many IDs it has given to what the polls did not find */
};

/* After each poll, before its threads get their names. */
void commands_note_starts(struct commands *commands);
/* After each poll, once its period has been observed. */
void commands_note_files(struct commands *commands);
/* Now and then. */
void commands_count_ids(struct commands *commands);
/* With the CPU time of the processes that no poll found. */
void commands_finish(struct commands *commands, double unpolled_seconds);

#endif
