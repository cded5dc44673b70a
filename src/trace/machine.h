/* The recorded machine as time goes by: its threads, their names, and what they have mapped. */
#ifndef TRACE_MACHINE_H
#define TRACE_MACHINE_H

#include "symbols/locate.h"
#include "trace/observation.h"

struct thread {
	uint32_t tid;
	uint32_t cgroup; /* if it leads a process: its number among the cgroups + 1, or 0 */
	char name[17];
	bool is_saved; /* the saved recording has the thread as it is now */
	/* Only if it leads a process. */
	struct maps *maps;
	bool is_uncounted; /* it was started, and is not among the starts of any program yet */
	double elapsed, thread_ns; /* as in struct longest_process, since it got its name */
	double cpu_ns; /* of a process, since then too */
};

/* Zero it and set the code, which it borrows. */
struct machine {
	struct code *code;
	VECTOR(struct thread) threads;
	struct keys thread_index;
	uint32_t recent_thread;
	struct names cgroups;
	struct maps *kernel_maps;
};

/* Threads and processes are numbered as they appear. An exit gives another thread a new number. */
uint32_t machine_thread(struct machine *machine, uint32_t tid);
/* Takes any observation but a sample or a state. */
void machine_observe(struct machine *machine, const struct observation *seen);
void machine_set_build_id(struct machine *machine, struct span path, const struct build_id *id);
/* pid is KERNEL_PID for the kernel's. They hold until the machine changes. */
const struct maps *machine_maps(struct machine *machine, uint32_t pid);
void machine_free(struct machine *machine);

/* The pointer holds until the next call of any of these. */
static inline struct thread *machine_thread_of(struct machine *machine, uint32_t tid)
{
	uint32_t number = machine_thread(machine, tid);

	return &machine->threads.at[number];
}

#endif
