/* What the arguments of a blocked thread's system call tell of the thing that it waits for. */
#ifndef COLLECT_AWAITED_H
#define COLLECT_AWAITED_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum awaited_kind {
	AWAITS_UNKNOWN,
	AWAITS_DESCRIPTOR,
	AWAITS_FILE_LOCK,
	AWAITS_FUTEX,
	AWAITS_CHILD
};

/* Who holds it. Zeroed, that is unknown. */
struct far_end {
	pid_t process, thread; /* the second is 0 if it may be any of the process's */
};

/* The segments of data that a TCP socket has sent. Zeroed, that is unknown. */
struct sent_so_far {
	ino_t socket;
	uint32_t segments;
};

struct awaited {
	enum awaited_kind kind;
	int descriptor;
	uint64_t word; /* the futex's address */
	uint32_t value; /* that the futex has */
	bool is_write, is_timed;
	bool can_be_woken; /* it also polls a descriptor through which others wake it */
	/* From collect/far_ends.c. */
	bool is_for_answer; /* it reads, and nothing shows a stream that flows one way */
	struct sent_so_far sent;
	struct far_end far;
};

#endif
