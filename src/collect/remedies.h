/* The one setting or capability that would let us see more, as a sentence without its full stop. */
#ifndef COLLECT_REMEDIES_H
#define COLLECT_REMEDIES_H

#include <stdbool.h>
#include <sys/types.h>

/* For perf events that were refused with that errno. */
const char *remedy_for_events(int failure, bool all_cpus);
/* For a process whose system calls, memory and registers we may not read. */
const char *remedy_for_attaching(pid_t process, bool is_ours);

#endif
