/* What a socket is to its process, and who is at its other end. */
#ifndef COLLECT_CONNECTION_H
#define COLLECT_CONNECTION_H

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

/* Whose turn it is to send, if the two ends take turns. Only TCP tells. */
enum turn { TURN_UNKNOWN, TURN_OURS, TURN_THEIRS };

struct connection {
	enum socket_role role;
	enum turn turn;
	uint32_t sent; /* segments of data, if it is of TCP and could be asked; else 0 */
	ino_t peer; /* the inode of the other end, if that is on this machine; else 0 */
	char address[112]; /* the server's: ADDRESS:PORT, or a path; or empty */
};

struct endpoint {
	bool is_v6;
	uint32_t words[4]; /* in the network's order */
	uint16_t port;
};

/* Makes it the connection's address. */
void endpoint_print(struct endpoint end, struct connection *connection);

#endif
