/* What a thread waits for when it waits on a descriptor, or polls several. */
#ifndef COLLECT_DESCRIPTORS_H
#define COLLECT_DESCRIPTORS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "counts/wall.h"

enum { MAX_POLLED = 16 };

struct polled {
	int at[MAX_POLLED];
	size_t count;
};

enum wall_column descriptor_state(pid_t thread, int descriptor);

/* From the calls' arguments. Each returns false if there are too many, or they cannot be read. */
bool polled_by_poll(pid_t thread, const uint64_t *arguments, struct polled *polled);
bool polled_by_select(pid_t thread, const uint64_t *arguments, struct polled *polled);
bool polled_by_epoll(pid_t thread, const uint64_t *arguments, struct polled *polled);

/*
 * An event loop always polls something through which its process wakes it. If that is all, this is
 * WALL_NONE, or WALL_SLEEP with a timer among them.
 */
enum wall_column polled_state(pid_t thread, const struct polled *polled);

#endif
