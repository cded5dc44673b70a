/* One step along a chain of waits: from what a thread waits for to its name, and to who holds it.
 */
#ifndef COLLECT_FAR_ENDS_H
#define COLLECT_FAR_ENDS_H

#include "collect/holders.h"
#include "counts/ties.h"

enum { KNOWN_SOCKETS = 16 };

/* Zero it and set the tasks, here and in the holders. It borrows them. */
struct far_ends {
	const struct tasks *tasks;
	struct holders holders;
	double allowance; /* the seconds that searches may still take; the owner adds to it */
	struct known_socket {
		ino_t inode;
		struct connection connection;
	} sockets[KNOWN_SOCKETS]; /* from the kernel's tables, by inode modulo their number */
};

struct awaited_name {
	enum tie_kind kind;
	char text[256]; /* as in struct tie_key */
};

/* Completes what is awaited in that state. */
struct awaited_name far_ends_find(struct far_ends *ends, struct far_end waiter, struct wait wait,
				  struct awaited *awaited);
/* The same for a wait that goes on. A mutex or a parent may have another one by now. */
struct far_end far_ends_now(const struct far_ends *ends, struct far_end waiter, struct wait wait,
			    const struct awaited *awaited);

#endif
