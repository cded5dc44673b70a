#include "method/wall_nodes.h"

const struct wall_node_row wall_nodes[WALL_NODE_COUNT] = {
	[NODE_RUNNING] = { "Running", 1, "Running", "running",
			   "Find the hotspots, and do less work in them or spread it over more "
			   "CPUs.",
			   WALL_RUNNING },
	[NODE_USER] = { "Running.User", 2, "User code", "running user code",
			"Do less work in the hotspots, or spread it over more CPUs.",
			WALL_RUNNING },
	[NODE_COLLECTOR] = { "Running.User.Garbage_Collection", 3, "Garbage collection",
			     "collecting garbage", NULL, WALL_RUNNING },
	[NODE_COMPILER] = { "Running.User.JIT_Compilation", 3, "JIT compilation",
			    "compiling its own code", NULL, WALL_RUNNING },
	[NODE_KERNEL] = { "Running.Kernel", 2, "Kernel", "running in the kernel",
			  "Make fewer system calls and page faults.", WALL_RUNNING },
	[NODE_SYSTEM_CALLS] = { "Running.Kernel.System_Calls", 3, "System calls",
				"running system calls",
				"Make fewer and larger system calls: buffer, batch, or use "
				"io_uring.",
				WALL_RUNNING },
	[NODE_PAGE_FAULTS] = { "Running.Kernel.Page_Faults", 3, "Page faults",
			       "handling page faults",
			       "Reuse memory instead of mapping it anew, or fault it in ahead of "
			       "time, in huge pages.",
			       WALL_RUNNING },
	[NODE_STARTING] = { "Running.Starting_Programs", 2, "Starting programs",
			    "starting programs",
			    "Start fewer programs: give each many inputs at once, or do their work "
			    "in the caller.",
			    WALL_RUNNING },
	[NODE_WAITING_FOR_CPU] = { "Waiting_For_CPU", 1, "Waiting for a CPU", "waiting for a CPU",
				   "Stop what competes for its CPUs, or give it CPUs of its own.",
				   WALL_RUNNING },
	[NODE_BLOCKED] = { "Blocked", 1, "Blocked", "off the CPU",
			   "Faster code would not help: find out what it waits for.", WALL_OTHER },
	[NODE_DISK] = { "Blocked.Disk", 2, "On disk", "blocked on disk",
			"Use the disk less, or in larger pieces: read ahead, and leave it enough "
			"memory to cache its files.",
			WALL_DISK },
	[NODE_MEMORY] = { "Blocked.Memory", 2, "For memory", "short of memory",
			  "Free some memory or add more, or work on less data at a time.",
			  WALL_MEMORY },
	[NODE_LOCK] = { "Blocked.Lock", 2, "On a lock", "blocked on a lock",
			"Hold the lock for less time, or give each thread data of its own.",
			WALL_LOCK },
	[NODE_PIPE] = { "Blocked.Pipe", 2, "On a pipe", "blocked on a pipe",
			"The program at the other end is the slower one: look at that.",
			WALL_PIPE },
	[NODE_NETWORK] = { "Blocked.Network", 2, "On the network", "blocked on the network",
			   "Make fewer round trips, or keep several requests in flight.",
			   WALL_NETWORK },
	[NODE_SLEEP] = { "Blocked.Sleep", 2, "Sleeping", "sleeping",
			 "Wait for the event itself instead of sleeping, or sleep for less.",
			 WALL_SLEEP },
	[NODE_OTHER] = { "Blocked.Other", 2, "Other", "blocked",
			 "Faster code would not help: find out what it waits for.", WALL_OTHER },
	[NODE_STOPPED] = { "Stopped", 1, "Stopped", "stopped",
			   "A signal or a debugger held it, which is no fault of its code: record "
			   "it again without that.",
			   WALL_STOPPED },
	[NODE_UNOBSERVED] = { "Unobserved", 1, "Unobserved", "not observed", NULL,
			      WALL_UNOBSERVED },
};

enum wall_node wall_node_of(enum wall_column state)
{
	for (enum wall_node node = NODE_DISK; node < WALL_NODE_COUNT; node++)
		if (wall_nodes[node].column == (state == WALL_IDLE ? WALL_NETWORK : state))
			return node;
	return state == WALL_RUNNING ? NODE_RUNNING : NODE_WAITING_FOR_CPU;
}
