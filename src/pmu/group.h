/* Events that the kernel counts together, and that are read together. */
#ifndef PMU_GROUP_H
#define PMU_GROUP_H

#include <sched.h>
#include <sys/types.h>

#include "pmu/spec.h"
#include "read/counter_deltas.h"

/* With no threads, every CPU is counted. */
struct target {
	const pid_t *threads;
	size_t thread_count;
	bool from_exec; /* start when the task executes a program, and not at group_enable() */
	bool with_children;
};

/* A vector, from which to make a target. */
struct threads {
	pid_t *at;
	size_t count, room;
};

/* The calling thread. */
extern const struct target target_self;

struct counted_group;

/*
 * NULL, with errno set, unless all open together. A thread that has ended is left out, as is a CPU
 * that is offline. ENOSYS means that this build has no libperf.
 */
struct counted_group *group_open(const struct spec *const *members, size_t count,
				 const struct target *target);
/* 0, or why they cannot be counted together in that way, tried on this thread or on one CPU. */
int group_try(const struct spec *const *members, size_t count, const struct target *target);
void group_enable(struct counted_group *group);
/* Adds the members' running totals on each CPU and thread. events is by member. */
int group_read(const struct counted_group *group, struct counter_deltas *deltas,
	       uint32_t first_column, const uint32_t *events, struct error *error);
void group_close(struct counted_group *group);

/* Keeps the calling thread on those CPUs, if it may. The list may be NULL. */
bool thread_move_to(const char *list, cpu_set_t *before);

#endif
