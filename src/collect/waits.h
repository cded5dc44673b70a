/* What a blocked thread waits for: by its system call, and by what that call's descriptor is. */
#ifndef COLLECT_WAITS_H
#define COLLECT_WAITS_H

#include <stdbool.h>
#include <stdint.h>

#include "collect/awaited.h"
#include "collect/sockets.h"
#include "stacks/wait.h"

/* What is costly to find out about a process. Zeroed, as it must be at an exec, nothing is
 * known. */
struct known_process {
	struct sockets sockets;
	unsigned char elf_class, elf_abi; /* of its program; the class is 0 until they are read */
	bool has_read_maps;
	unsigned runtimes; /* the set that its mapped files show */
};

struct waiter {
	pid_t process, thread;
	bool is_uninterruptible;
	bool wakes_often; /* a hundred times a second */
	struct known_process *known;
};

struct polled_wait {
	struct wait wait; /* its state is WALL_NONE if the thread runs again */
	bool is_refused; /* its system call may not be read */
	uint64_t sp, pc; /* 0 if unknown */
	struct awaited awaited;
};

struct polled_wait wait_of(const struct waiter *waiter);
bool has_other_call_numbers(pid_t thread, struct known_process *known);

#endif
