/* How many CPUs a process may use, by its affinity, by the quota of its cgroup, and by what a
 * hypervisor leaves. */
#ifndef COLLECT_QUOTA_H
#define COLLECT_QUOTA_H

#include <sys/types.h>

#include "base/span.h"

struct quota {
	double affinity; /* a number of CPUs */
	double limit; /* the same, by the tightest quota; infinite if there is none */
	double throttlings; /* how often that one has stopped its cgroup so far */
};

/* What the hypervisor has taken from the machine's CPUs. Zeroed, it has not looked yet. */
struct steal {
	double stolen, busy; /* in ticks, so far */
	double recently_stolen, recently_busy;
};

/* Returns the recent stolen time, for each second that a CPU has run. */
double steal_update(struct steal *steal);
/* The longest path among its hierarchies, within the buffer. Empty if it is gone. */
struct span cgroup_of(pid_t process, char *buffer, size_t size);
/* The affinity is 0 if the process is gone. */
struct quota quota_of(pid_t process);

#endif
