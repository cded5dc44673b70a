/* What sockets a process has, which tells a server that awaits requests from a client. */
#ifndef COLLECT_SOCKETS_H
#define COLLECT_SOCKETS_H

#include <stdbool.h>
#include <sys/types.h>

enum sockets { SOCKETS_NONE, SOCKETS_FEW, SOCKETS_MANY, SOCKETS_LISTENING };

enum sockets sockets_of(pid_t process, size_t few);

#endif
