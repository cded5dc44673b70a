#include "method/walltime_advice.h"

#include <string.h>

/* From this share of the time in the queue on, no CPU is free, unless a count of them says so. */
#define NOTABLE_QUEUE 0.1
/* Linux delays an acknowledgement by 40 ms. */
#define LEAST_DELAYED_SECONDS 0.035
#define MOST_DELAYED_SECONDS 0.055

bool walltime_fills_cpus(const struct walltime_rows *rows)
{
	double queue = rows->shares[NODE_WAITING_FOR_CPU];

	if (isnan(rows->cpus_available))
		return queue > NOTABLE_QUEUE;
	return rows->cpus_used > rows->cpus_available - 0.5 ||
	       queue - rows->own_queue > NOTABLE_QUEUE;
}

static const char *advice_on_peer(const struct tie *on)
{
	enum wall_column doing = tie_peer(on) ? actor_state(tie_peer(on)) : WALL_NONE;
	double each = on->thread_ns / 1e9 / on->waits;

	if (doing == WALL_IDLE || doing == WALL_NETWORK)
		return strchr(on->of.name, ':') && each > LEAST_DELAYED_SECONDS &&
				       each < MOST_DELAYED_SECONDS
			       ? "Both ends wait for about 40 ms, as with Nagle's algorithm and a "
				 "delayed acknowledgement: send each message in one write, or set "
				 "TCP_NODELAY."
			       : NULL;
	if (doing)
		return "The other end is the slow one: make that faster, or overlap the waits for "
		       "it.";
	return on->of.state == WALL_NETWORK && on->waits > 0
		       ? "The other end or the way there is slow: keep several requests in flight, "
			 "or make fewer."
		       : NULL;
}

const char *walltime_advice(const struct walltime_rows *rows, enum wall_node node,
			    const struct tie *on)
{
	if (node == rows->found && walltime_finds_trips(rows))
		return "Make fewer round trips: send many items in one request, or several "
		       "requests before the first answer.";
	if ((node == NODE_NETWORK || node == NODE_PIPE) && on && advice_on_peer(on))
		return advice_on_peer(on);
	if (node == NODE_SYSTEM_CALLS && rows->transfers.are_large)
		return "Its reads and writes are large already: move less data, or spare the "
		       "copies with mmap or splice.";
	if (node == NODE_COLLECTOR || node == NODE_COMPILER)
		return rows->service_advice[node - NODE_COLLECTOR];
	if (on && on->of.kind == TIE_RUNTIME)
		return "Only one thread runs Python code at a time: use processes, or a "
		       "free-threaded build.";
	if (node <= NODE_USER && rows->misses_waits)
		return "Do less work in the hotspots.";
	if (node <= NODE_USER && walltime_fills_cpus(rows))
		return "Do less work in the hotspots: it has no free CPU to spread that over.";
	if (node == NODE_WAITING_FOR_CPU && rows->throttled > rows->shares[node] / 2)
		return "Raise the CPU quota of its cgroup (cpu.max; a container's CPU limit), or "
		       "use less CPU time.";
	if (node == NODE_MEMORY && on && on->limit > 0)
		return "Raise the memory limit of its cgroup (memory.max; a container's memory "
		       "limit), or work on less data at a time.";
	if (node == NODE_DISK && rows->sync > rows->shares[node] / 2)
		return "Write less, or in larger pieces. If it syncs, sync less often, as with "
		       "many writes in one transaction.";
	return wall_nodes[node].advice;
}
