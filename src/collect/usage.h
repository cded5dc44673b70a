/* The times that the kernel keeps for every process, with no counter and no privilege. */
#ifndef COLLECT_USAGE_H
#define COLLECT_USAGE_H

#include <math.h>

#include "collect/proc.h"
#include "counts/recording.h"

/* In seconds; NaN where it is unknown. */
struct usage {
	double elapsed, user, system;
	double cpu; /* those two together, and more of a program that is watched */
	double faults, switches; /* counts */
	const double *wall; /* by enum wall_column; NULL unless the program is watched */
};

#define USAGE_UNKNOWN(elapsed) ((struct usage){ elapsed, NAN, NAN, NAN, NAN, NAN, NULL })

/* The CPU time so far, to a clock tick: of those processes and the children that they have waited
 * for. */
struct usage usage_so_far(const struct numbers *processes);
struct usage usage_of_machine(void);
/* Those of a process and of the children that it has waited for. */
struct transfers transfers_of(pid_t process);
void transfers_add(struct transfers *sum, struct transfers more, double times);

#endif
