/* What a process's sockets are to it, which tells a server that awaits requests from a client. */
#ifndef COLLECT_SOCKETS_H
#define COLLECT_SOCKETS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum socket_role {
	SOCKET_UNKNOWN, /* it is newer than the last survey, or in none of the kernel's tables */
	SOCKET_LISTENING,
	SOCKET_ACCEPTED,
	SOCKET_CONNECTED, /* by the process itself, as a client */
	SOCKET_OTHER, /* an end of a socketpair(), or a datagram socket without a peer */
	SOCKET_ROLES
};

/* A process earns one survey in this time. */
#define SURVEY_SECONDS 0.5

/* A survey looks at this many descriptors. A server opens its listening socket early. */
enum { MAX_SURVEYED = 128 };

/* The last survey of a process's sockets. Zeroed, there was none. */
struct sockets {
	struct surveyed_socket {
		uint32_t inode;
		enum socket_role role;
	} at[MAX_SURVEYED + 1];
	size_t count;
	bool has[SOCKET_ROLES];
	double next_survey; /* the earliest time for it */
};

/* Surveys the sockets of a thread's process anew, unless that has been done too often of late. */
void sockets_survey(struct sockets *sockets, pid_t thread);
/* Does so too, if the socket's role is not known yet. */
enum socket_role sockets_role(struct sockets *sockets, pid_t thread, ino_t inode);

#endif
