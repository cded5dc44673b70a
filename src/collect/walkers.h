/* The processes that have a runtime whose own frames can be read, and the walks of their threads.
 */
#ifndef COLLECT_WALKERS_H
#define COLLECT_WALKERS_H

#include "collect/task_list.h"
#include "stacks/runtimes/runtime.h"
#include "trace/machine.h"

enum { MOST_WALKER_FAILURES = 4 };

struct walked_process {
	const struct runtime *runtime;
	const struct module *module; /* its file, which is mapped at the next */
	uint64_t address, bias;
	void *state; /* NULL until it has been opened */
	int failures; /* to open it */
	double next_try;
	uid_t user;
	bool is_stopped; /* its samples come from stops, so those of events are not needed */
	/* Of the last look for its parked waits. */
	double parked_at;
	size_t parked_count;
	bool has_run; /* since then */
};

/* Zero it and set the first two, which it borrows. */
struct walkers {
	struct machine *machine;
	const struct tasks *tasks;

	struct keys index;
	VECTOR(struct walked_process) processes;
	struct remote *remote;
	const struct runtime
		*unknown; /* one of which some process had a version that cannot be read; or NULL */
	uint64_t walks, torn; /* how many found frames, and how many of those broke off */
};

/* Call for each map of a process, once the machine has it. */
void walkers_note_map(struct walkers *walkers, uint32_t process, const struct map *map);
void walkers_note_fork(struct walkers *walkers, uint32_t parent, uint32_t child);
void walkers_remove(struct walkers *walkers, uint32_t process);
/* NULL unless it has such a runtime now. The pointer holds until a process is added or removed. */
struct walked_process *walkers_find(struct walkers *walkers, uint32_t process);
/* The thread must stand still. The caller has set the walk's snapshot and futex; its frames may
 * stay empty. */
void walkers_walk(struct walkers *walkers, pid_t owner, pid_t thread, struct walk *walk);
/* Puts those frames in the place of the outer ones of the stack, whose native frames begin at
 * first. */
void walkers_merge(struct walkers *walkers, uint32_t process, struct walk *walk,
		   struct stack *stack, size_t first);
void walkers_find_parked(struct walkers *walkers, const struct task *task,
			 struct parked_list *list);
void walkers_free(struct walkers *walkers);

#endif
