/*
 * The processes of a running program, with their maps, and the stacks of their threads. Maps come
 * from the kernel's records where there are any, and else from /proc.
 */
#ifndef COLLECT_LIVE_STACKS_H
#define COLLECT_LIVE_STACKS_H

#include "collect/walkers.h"
#include "trace/trace.h"

/* Zero it and set the trace, the tasks and the unwinder's code and the walkers' first two, which it
 * borrows. */
struct live_stacks {
	struct trace *trace;
	const struct tasks *tasks;
	struct unwinder unwinder;
	struct walkers walkers;
	struct walk walk; /* of the last wait that was read */
	struct stack stack; /* the last one that was read */
	VECTOR(struct live_process) processes; /* numbered by the index */
	struct keys index;
	uint32_t stranger; /* the last other process whose stack was read, or 0 */
	double stranger_read_at; /* its maps */
};

/* This machine's, or NULL if its stacks cannot be unwound. */
extern const struct architecture *const live_architecture;

/* Unless it is known. has_records: the kernel tells of its maps from now on. */
void live_stacks_add(struct live_stacks *live, pid_t process, bool has_records);
bool live_stacks_have(const struct live_stacks *live, uint32_t process);
void live_stacks_remove(struct live_stacks *live, uint32_t process);
/* A record of the kernel's. That of a process which is not the program's is passed over. */
void live_stacks_take(struct live_stacks *live, const struct observation *seen);
/* Records were lost, so all maps are to be read from /proc again. */
void live_stacks_doubt(struct live_stacks *live);
/*
 * Adds the user's frames to .stack. The snapshot needs no maps. Without registers there is only the
 * leaf, at that address unless it is 0. The walk, unless NULL, is of the same moment.
 */
void live_stacks_read(struct live_stacks *live, const struct sample_id *id,
		      struct snapshot snapshot, uint64_t leaf, struct walk *walk);
/*
 * Makes .stack that of a blocked thread. One that has woken since may have overwritten it, and then
 * has only its leaf; or, if all is needed, it returns false.
 */
bool live_stacks_read_wait(struct live_stacks *live, struct far_end who,
			   const struct polled_wait *found, bool needs_all);
/* Its frame, or NO_FRAME. */
uint32_t live_stacks_of_wait(struct live_stacks *live, struct far_end who,
			     const struct polled_wait *found);
void live_stacks_free(struct live_stacks *live);

#endif
