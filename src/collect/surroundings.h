/* What holds a program back from outside: its cgroup's limits, the hypervisor and other programs.
 */
#ifndef COLLECT_SURROUNDINGS_H
#define COLLECT_SURROUNDINGS_H

#include "collect/quota.h"
#include "collect/rivals.h"

/* Zeroed, it has not looked yet. */
struct surroundings {
	struct quota quota;
	bool is_throttled; /* this and the next two are of the time since the look before */
	double steal_ratio; /* as steal_update() gives it */
	uint32_t memory_tie; /* 0 unless memory was short */

	struct steal steal;
	struct shortage shortage;
	struct rivals rivals;
	double looked_at, cpu_seconds, queued_seconds; /* the last two are the program's by then */
};

/* The process stands for all of the tasks. The seconds are the elapsed ones for which it has queued
 * so far. */
void surroundings_look(struct surroundings *around, pid_t process, const struct tasks *tasks,
		       double queued_seconds, struct ties *ties);
/* Programs such as taskset and cgexec set the limits of the one that they execute. The next look
 * compares with those. Before the first look it does nothing. */
void surroundings_note_exec(struct surroundings *around, pid_t process);
void surroundings_free(struct surroundings *around);

#endif
