/* What a thread waits for when it waits on a descriptor, or polls several. */
#ifndef COLLECT_DESCRIPTORS_H
#define COLLECT_DESCRIPTORS_H

#include "collect/awaited.h"
#include "collect/sockets.h"
#include "stacks/wait.h"

enum poll_form { BY_POLL, BY_SELECT, BY_EPOLL };

struct poll_call {
	pid_t process, thread;
	enum poll_form form;
	const uint64_t *arguments;
	bool has_timeout;
};

struct wait descriptor_wait(pid_t thread, int descriptor, bool is_write);
/* The sockets are those of the thread's process. It gives the likeliest of the descriptors. */
struct wait descriptors_poll_wait(const struct poll_call *call, struct sockets *sockets,
				  struct awaited *awaited);
/* A wait for the completions of an io_uring. It is always unsure. */
struct wait descriptor_ring_wait(pid_t thread, int descriptor);

#endif
