/* The recorded machine as time goes by: its threads, what they have mapped, and so where an address
 * is. */
#ifndef TRACE_MACHINE_H
#define TRACE_MACHINE_H

#include "symbols/locate.h"

struct thread {
	uint32_t tid;
	char name[17];
	struct maps *maps; /* if it leads a process */
};

/* Zero it and set the code, which it borrows. */
struct machine {
	struct code *code;
	VECTOR(struct thread) threads;
	struct keys thread_index;
	uint32_t recent_thread;
	struct maps *kernel_maps;
};

/* Threads and processes are numbered as they appear. */
uint32_t machine_thread(struct machine *machine, uint32_t tid);
void machine_name_thread(struct machine *machine, uint32_t tid, struct span name, bool is_exec);
void machine_fork(struct machine *machine, uint32_t parent_pid, uint32_t parent_tid, uint32_t pid,
		  uint32_t tid, bool copies_maps);
/* Returns the map's module; map.module is ignored. */
struct module *machine_map(struct machine *machine, uint32_t pid, struct map map, struct span path,
			   const struct build_id *id, const struct file_identity *identity);
void machine_set_build_id(struct machine *machine, struct span path, const struct build_id *id);
/* pid is KERNEL_PID for the kernel's. They hold until the machine changes. */
const struct maps *machine_maps(struct machine *machine, uint32_t pid);
void machine_free(struct machine *machine);

#endif
