/* The tree of the walltime method, and what that method finds for its nodes. */
#ifndef METHOD_WALL_NODES_H
#define METHOD_WALL_NODES_H

#include "method/method.h"
#include "trace/calls.h"

enum wall_node {
	NODE_RUNNING,
	NODE_USER,
	NODE_COLLECTOR,
	NODE_COMPILER,
	NODE_KERNEL,
	NODE_SYSTEM_CALLS,
	NODE_PAGE_FAULTS,
	NODE_STARTING,
	NODE_WAITING_FOR_CPU,
	NODE_BLOCKED,
	NODE_DISK,
	NODE_MEMORY,
	NODE_LOCK,
	NODE_PIPE,
	NODE_NETWORK,
	NODE_SLEEP,
	NODE_OTHER,
	NODE_STOPPED,
	NODE_UNOBSERVED,
	WALL_NODE_COUNT
};

struct wall_node_row {
	const char *path;
	int level;
	const char *title; /* as a row of the tree */
	const char *state; /* "blocked on disk" */
	const char *advice;
	enum wall_column column; /* by which the code shares it */
};

/* Its breakdown's rows. */
struct walltime_rows {
	double seconds;
	double shares[WALL_NODE_COUNT]; /* NaN if unknown */
	double idle, throttled; /* shares too: of blocked, and of waiting for a CPU */
	double sync, unsure; /* the shares of the columns of those names */
	double library; /* and of user code: the way into system calls and out */
	double disk_calls; /* and of system calls: those that start a wait for the disk */
	double own_queue; /* and of waiting for a CPU: behind its own threads */
	const char *service_advice[SERVICE_COUNT]; /* in the words of the runtime that has it */
	bool misses_waits; /* those of a runtime */
	double copying; /* and of system calls: what its reads and writes take with no disk at all
			 */
	double reclaim; /* and of the kernel: what a shortage of memory makes it do */
	struct round_trips {
		const struct tie *tie; /* NULL unless it makes many */
		enum wall_node node; /* that they are the cause of */
		double calls, queue, user; /* the shares that go with them */
	} trips;
	struct {
		bool matter, are_large;
	} transfers; /* its reads and writes, among its system calls */
	double cpus_used, cpus_available;
	double cpus_taken; /* by all else on the machine; NaN if unknown */
	double timeslice_seconds; /* on a CPU, between two context switches */
	bool was_watched; /* the source told the states, rather than just the CPU time */
	bool was_sampled; /* the running share is divided by the stacks of samples */
	bool omits_kernel; /* those are of user mode only */
	bool has_guessed_faults; /* their time, from their count */
	bool rests_on_disk_calls; /* without that estimate, something else would be found */
	enum wall_node found;
	double blame; /* its share, with all that goes with it */
};

extern const struct wall_node_row wall_nodes[WALL_NODE_COUNT];

/* The node that holds a state. */
enum wall_node wall_node_of(enum wall_column state);

static inline bool walltime_finds_trips(const struct walltime_rows *rows)
{
	return rows->trips.tie && rows->found == rows->trips.node;
}

#endif
