/*
 * Where the elapsed time went, as ordinary events in nanoseconds. A source that can tell emits them
 * beside its counts. They are shares of the elapsed time, not sums over threads.
 */
#ifndef COUNTS_WALL_H
#define COUNTS_WALL_H

/* A page fault, with unmapping the page again: under 1 us on some hardware, and 5 in some virtual
 * machines. */
#define FAULT_SECONDS 2.5e-6

enum wall_column {
	WALL_NONE,
	WALL_TIME, /* the sum of the states */

	/* The states. */
	WALL_RUNNING,
	WALL_RUNQUEUE,
	WALL_THROTTLED, /* waiting for a CPU because of a cgroup's quota */
	WALL_DISK,
	WALL_MEMORY, /* for pages that a limit or a shortage has taken away */
	WALL_LOCK,
	WALL_PIPE,
	WALL_NETWORK,
	WALL_SLEEP,
	WALL_OTHER, /* blocked, for another reason or an unknown one */
	WALL_IDLE, /* waiting to be given work, as a server does */

	WALL_STOPPED, /* by a signal or a debugger */
	WALL_UNOBSERVED, /* nobody watched, or what was seen does not tell */
	/* What follows is no state. */
	WALL_SYNC, /* the part of WALL_DISK that is for writing */
	WALL_UNSURE, /* the part of the waits whose state is a guess */
	WALL_LIBRARY, /* the CPU time in the C library's wrappers of system calls */
	WALL_CPUS, /* the CPU time that was available */
	WALL_FAULTS, /* the CPU time in the kernel but in no system call, if that is sampled */
	WALL_DISK_CALLS, /* the CPU time that its number of waits for the disk typically takes */
	WALL_TAKEN, /* the CPU time that all else on the machine and its hypervisor took */
	WALL_COUNT
};

#define WALL_STATE_END WALL_SYNC

/* The event's name, such as "wall.disk". */
const char *wall_name(enum wall_column column);
enum wall_column wall_column_of(const char *canonical);

#endif
