/* What a process's sockets are to it, which tells a server that awaits requests from a client. */
#ifndef COLLECT_SOCKETS_H
#define COLLECT_SOCKETS_H

#include "collect/connection.h"

/* A process earns one survey in this time. */
#define SURVEY_SECONDS 0.5

/* A survey looks at this many descriptors. A server opens its listening socket early. */
enum { MAX_SURVEYED = 128 };

/* The last survey of a process's sockets. Zeroed, there was none. */
struct sockets {
	struct surveyed_socket {
		uint32_t inode;
		enum socket_role role;
		int descriptor;
	} at[MAX_SURVEYED + 1];
	size_t count;
	bool has[SOCKET_ROLES]; /* a connection that is known to await no answer is left out */
	int asking; /* the descriptor + 1 of a connected one, best of one that does await it; or 0
		     */
	bool is_asking; /* it is known to */
	double next_survey; /* the earliest time for it */
};

/* Surveys the sockets of a thread's process anew, unless that has been done too often of late. */
void sockets_survey(struct sockets *sockets, pid_t process, pid_t thread);
/* Its role and its turn. It surveys too, if the role cannot be had otherwise. */
struct connection sockets_look_up(struct sockets *sockets, pid_t process, pid_t thread,
				  int descriptor, ino_t inode);
/* Its address and its peer, from the kernel's tables, which takes milliseconds. */
struct connection sockets_far_end(pid_t thread, ino_t inode);

#endif
