/* What a blocked thread waits for: by its system call, and by what that call's descriptor is. */
#ifndef COLLECT_WAITS_H
#define COLLECT_WAITS_H

#include <stdbool.h>
#include <stdint.h>

#include "collect/sockets.h"
#include "counts/wall.h"

struct wait {
	enum wall_column state; /* WALL_NONE for a thread that does not wait */
	bool is_passive; /* for other threads or children to finish, or to hand it work */
	bool is_timed; /* it is a lock only while another thread runs, and else a sleep */
	bool is_on_futex;
	bool may_be_condition; /* it is taken for a lock, but only its stack can tell */
	bool is_unseen; /* its system call may not be read, so the state is a guess */
	uint64_t sp, pc; /* 0 if unknown */
};

/* What is dear to find out about a thread's process. Zeroed, it has not looked yet. */
struct known_process {
	enum sockets sockets;
	double sockets_until;
	bool has_read_maps, is_python;
};

struct waiter {
	pid_t process, thread;
	bool is_uninterruptible;
	bool wakes_often; /* a hundred times a second */
	struct known_process *known;
};

struct wait wait_of(const struct waiter *waiter);

#endif
