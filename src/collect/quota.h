/* What a process may use: by its affinity, by the limits of its cgroup, and by what a hypervisor
 * leaves. */
#ifndef COLLECT_QUOTA_H
#define COLLECT_QUOTA_H

#include <sys/types.h>

#include "collect/proc.h"

struct quota {
	double affinity; /* a number of CPUs */
	double limit; /* the same, by the tightest quota; infinite if there is none */
	double throttlings; /* how often that one has stopped its cgroup so far */
	char cgroup[256]; /* its path */
};

/* What the hypervisor has taken from the machine's CPUs. Zeroed, it has not looked yet. */
struct steal {
	double stolen, busy; /* in ticks, so far */
	double recently_stolen, recently_busy;
};

/* Whether a process's cgroup loses pages that it needs again. Zeroed, it has not looked yet. */
struct shortage {
	double evicted, refaulted, looked_at; /* the first two in pages, so far */
	double limit; /* the tightest, in bytes; 0 if there is none */
	double hits; /* of that limit so far, or NaN */
	char cgroup[256]; /* that has it */
};

/* Returns whether it has done so since the last call. */
bool shortage_update(struct shortage *shortage, pid_t process);
/* Appends the processes of a cgroup and of those below it. Returns false if there is no such
 * cgroup. */
bool cgroup_list(const char *name, struct numbers *processes);
/* Returns the recent stolen time, for each second that a CPU has run. */
double steal_update(struct steal *steal);
/* The CPU time that the machine has been busy or robbed so far; NaN if unknown. */
double machine_taken_seconds(void);
/* The longest path among its hierarchies, within the buffer. Empty if it is gone. */
struct span cgroup_of(pid_t process, char *buffer, size_t size);
/* The affinity is 0 if the process is gone. */
struct quota quota_of(pid_t process);

#endif
