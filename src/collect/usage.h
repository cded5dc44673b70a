/* The times that the kernel keeps for every process, with no counter and no privilege. */
#ifndef COLLECT_USAGE_H
#define COLLECT_USAGE_H

#include <math.h>
#include <sys/types.h>

/* In seconds; NaN where it is unknown. */
struct usage {
	double elapsed, user, system;
	double cpu; /* those two together, and more of a program that is watched */
	double faults, switches; /* counts */
	const double *wall; /* by enum wall_column; NULL unless the program is watched */
};

#define USAGE_UNKNOWN(elapsed) ((struct usage){ elapsed, NAN, NAN, NAN, NAN, NAN, NULL })

/*
 * The CPU time so far, to a clock tick: of a process and the children that it has waited for, or
 * of the whole machine for process 0.
 */
struct usage usage_so_far(pid_t process);

#endif
