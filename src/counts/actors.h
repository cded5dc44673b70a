/* Something that spends time, summed under its name: a command, a cgroup, or the other end of a
 * wait. */
#ifndef COUNTS_ACTORS_H
#define COUNTS_ACTORS_H

#include "base/keys.h"
#include "counts/wall.h"

/* Stands for the processes that no poll saw. */
#define UNPOLLED_NAME "[too brief]"
/* Stands for those that ended before their names were read. */
#define UNREAD_NAME "unknown"

/* Past so many, the rest are one. */
enum { MAX_ACTORS = 4096 };

/* Times are in ns. */
struct actor {
	const char *name, *program; /* the second is empty unless it is a thread's, or a peer's */
	uint32_t pid; /* of its first process, or 0 */
	double elapsed[WALL_STATE_END]; /* that it is blamed for, by state */
	double thread_ns[WALL_STATE_END]; /* a wait for work or for its own threads is WALL_IDLE
					     here */
	double starts; /* of its processes */
	struct keys frames; /* of the call tree, in which it was found */
	VECTOR(double) frame_ns; /* numbered like those */
	struct longest_process {
		uint32_t pid;
		double elapsed, thread_ns; /* the second while it could run */
	} longest;
	double most_cpu_ns; /* of one of its processes */
	const char *file; /* that its longest process worked on, or NULL */
};

/* Zeroed, it has none. It owns the names. */
struct actors {
	struct actor *at;
	size_t count, room;
	struct names index;
};

/* Returns its number. */
uint32_t actors_add(struct actors *actors, struct span name, struct span program, uint32_t pid);
void actor_add_frame(struct actor *actor, uint32_t frame, double ns);
double actor_elapsed(const struct actor *actor);
/* That in which its threads spent most, with a wait for a CPU as running. It is idle only if it did
 * little else. */
enum wall_column actor_state(const struct actor *actor);
/* The same over so long a time. What keeps half a CPU busy is not idle, however many of its threads
 * are. */
enum wall_column group_state(const struct actor *group, double seconds);
double actors_starts(const struct actors *actors);
void actors_free(struct actors *actors);

#endif
