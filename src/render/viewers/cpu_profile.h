/*
 * A thread's stacks as V8's CPU profile, at an even pace. The Firefox Profiler takes the slices of
 * a trace for markers, and makes its call tree only of this.
 */
#ifndef RENDER_VIEWERS_CPU_PROFILE_H
#define RENDER_VIEWERS_CPU_PROFILE_H

#include "base/json.h"
#include "base/keys.h"

/* Zero it once, and use it for all threads: their nodes must not have the same IDs. */
struct cpu_profile {
	uint64_t spacing, last; /* in microseconds: between two samples, and of the last one */
	uint32_t root, last_node;
	json_t *nodes, *samples, *deltas;
	struct names names;
	struct keys index; /* of the nodes below the root: parent and name */
};

/* Begins a thread. The pace is set by the ns of all threads together. */
void cpu_profile_start(struct cpu_profile *profile, double whole);
/* The outermost name comes first. Times are in ns, and rise. */
void cpu_profile_add(struct cpu_profile *profile, const char *const *stack, size_t depth,
		     uint64_t from, uint64_t to);
/* Ends the thread, and returns the data of its ProfileChunk. It frees the rest. */
json_t *cpu_profile_finish(struct cpu_profile *profile);

#endif
