/* The file systems of running processes that are in a container, a sandbox or a chroot. */
#ifndef SYMBOLS_ROOTS_H
#define SYMBOLS_ROOTS_H

#include <sys/types.h>

#include "base/memory.h"

/* Zeroed, it has none. */
struct roots {
	struct root *at;
	size_t count, room;
};

/*
 * A descriptor of that thread's root directory, or 0 if it is our own or cannot be had. The roots
 * own it, and keep its mounts as they are after the process has ended.
 */
int roots_find(struct roots *roots, pid_t thread);
void roots_free(struct roots *roots);

#endif
