/* The part of collect/proc.h that asks a copy of a process's socket, and sock_diag(7), about it. */
#include <arpa/inet.h>
#include <netinet/in.h>
#include <stddef.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include <linux/inet_diag.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/tcp.h>
#include <linux/unix_diag.h>

#include "collect/proc.h"

/* The kernel's states of a TCP socket. */
enum { STATE_SYN_SENT = 2, STATE_LISTEN = 10 };

union address {
	struct sockaddr any;
	struct sockaddr_in v4;
	struct sockaddr_in6 v6;
	struct sockaddr_un local;
};

/* The channel stays open, as opening it costs more than a question. */
static bool ask(const void *question, size_t question_size, void *answer, size_t answer_size)
{
	static int channel;

	channel = channel > 0 ? channel
			      : socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
	return send(channel, question, question_size, 0) > 0 &&
	       recv(channel, answer, answer_size, MSG_DONTWAIT) == (ssize_t)answer_size &&
	       ((const struct nlmsghdr *)answer)->nlmsg_type == SOCK_DIAG_BY_FAMILY;
}

/* The peer is the first attribute of the answer, as the only one that is asked for. */
ino_t proc_unix_peer(ino_t inode)
{
	struct {
		struct nlmsghdr header;
		struct unix_diag_req body;
	} question = { { .nlmsg_len = sizeof(question),
			 .nlmsg_type = SOCK_DIAG_BY_FAMILY,
			 .nlmsg_flags = NLM_F_REQUEST },
		       { .sdiag_family = AF_UNIX,
			 .udiag_ino = (uint32_t)inode,
			 .udiag_show = UDIAG_SHOW_PEER,
			 .udiag_cookie = { UINT32_MAX, UINT32_MAX } } };
	struct {
		struct nlmsghdr header;
		struct unix_diag_msg body;
		struct rtattr attribute;
		uint32_t peer;
	} answer;

	return ask(&question, sizeof(question), &answer, sizeof(answer)) &&
			       answer.attribute.rta_type == UNIX_DIAG_PEER
		       ? answer.peer
		       : 0;
}

static struct endpoint endpoint_of(const union address *address)
{
	struct endpoint end = { .is_v6 = address->any.sa_family == AF_INET6,
				.port = ntohs(address->v4.sin_port) };

	if (end.is_v6)
		memcpy(end.words, &address->v6.sin6_addr, sizeof(end.words));
	else
		end.words[0] = address->v4.sin_addr.s_addr;
	return end;
}

/* Where there is no such connection, the kernel answers with what listens there. Else it is zeroed.
 */
static struct inet_diag_msg find_tcp(struct endpoint own, struct endpoint other)
{
	struct {
		struct nlmsghdr header;
		struct inet_diag_req_v2 body;
	} question = { { .nlmsg_len = sizeof(question),
			 .nlmsg_type = SOCK_DIAG_BY_FAMILY,
			 .nlmsg_flags = NLM_F_REQUEST },
		       { .sdiag_family = own.is_v6 ? AF_INET6 : AF_INET,
			 .sdiag_protocol = IPPROTO_TCP,
			 .id = { .idiag_sport = htons(own.port),
				 .idiag_dport = htons(other.port),
				 .idiag_cookie = { UINT32_MAX, UINT32_MAX } } } };
	struct {
		struct nlmsghdr header;
		struct inet_diag_msg body;
	} answer;

	memcpy(question.body.id.idiag_src, own.words, sizeof(own.words));
	memcpy(question.body.id.idiag_dst, other.words, sizeof(other.words));
	return ask(&question, sizeof(question), &answer, sizeof(answer))
		       ? answer.body
		       : (struct inet_diag_msg){ 0 };
}

static struct inet_diag_msg find_listener(struct endpoint at, struct endpoint client)
{
	client.port = 0;
	return find_tcp(at, client);
}

/* The times are those since, in whole ticks. */
static enum turn turn_of(const struct tcp_info *info)
{
	if (info->tcpi_state == STATE_SYN_SENT || !info->tcpi_bytes_received ||
	    info->tcpi_last_data_sent < info->tcpi_last_data_recv)
		return TURN_THEIRS;
	return info->tcpi_last_data_sent > info->tcpi_last_data_recv ? TURN_OURS : TURN_UNKNOWN;
}

/* A socket of another network namespace is not found in ours. */
static struct connection tcp_connection(int copy, const union address *own_address,
					const union address *other_address)
{
	struct endpoint own = endpoint_of(own_address), other = endpoint_of(other_address);
	struct tcp_info info = { 0 };
	struct stat file;

	if (getsockopt(copy, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){ sizeof(info) }) ||
	    fstat(copy, &file) || find_tcp(own, other).idiag_inode != file.st_ino)
		return (struct connection){ SOCKET_UNKNOWN, .peer = 0 };

	struct inet_diag_msg peer = find_tcp(other, own);
	struct connection connection = { find_listener(own, other).idiag_state == STATE_LISTEN
						 ? SOCKET_ACCEPTED
						 : SOCKET_CONNECTED,
					 turn_of(&info), info.tcpi_data_segs_out,
					 .peer = peer.idiag_inode };

	/* One that has not been accepted yet is still its listener's. */
	if (peer.idiag_state == STATE_LISTEN || (peer.idiag_state && !peer.idiag_inode))
		connection.peer = peer.idiag_state == STATE_LISTEN
					  ? 0
					  : find_listener(other, own).idiag_inode;
	endpoint_print(connection.role == SOCKET_ACCEPTED ? own : other, &connection);
	return connection;
}

/* Only the server's end has a path. An abstract one begins with a NUL. */
static struct connection unix_connection(int copy, const union address *own,
					 const union address *other)
{
	const char *path = other->local.sun_path;
	struct connection connection = { SOCKET_CONNECTED, .peer = 0 };
	struct stat file;

	if (!path[0] && !path[1]) {
		path = own->local.sun_path;
		connection.role = path[0] || path[1] ? SOCKET_ACCEPTED : SOCKET_OTHER;
	}
	if (connection.role != SOCKET_OTHER)
		snprintf(connection.address, sizeof(connection.address), "%c%.107s",
			 *path ? *path : '@', path + 1);
	connection.peer = fstat(copy, &file) ? 0 : proc_unix_peer(file.st_ino);
	return connection;
}

static struct connection connection_of(int copy)
{
	union address own, other;
	int listens = 0;

	memset(&own, 0, sizeof(own));
	other = own;
	if (getsockopt(copy, SOL_SOCKET, SO_ACCEPTCONN, &listens,
		       &(socklen_t){ sizeof(listens) }) ||
	    listens || getsockname(copy, &own.any, &(socklen_t){ sizeof(own) }) ||
	    getpeername(copy, &other.any, &(socklen_t){ sizeof(other) }))
		return (struct connection){ listens ? SOCKET_LISTENING : SOCKET_UNKNOWN,
					    .peer = 0 };
	return own.any.sa_family == AF_UNIX ? unix_connection(copy, &own, &other)
					    : tcp_connection(copy, &own, &other);
}

/* The calls since Linux 5.1 come in the same order everywhere, and the headers may be older. */
struct connection proc_connection(pid_t process, int descriptor)
{
	struct connection connection = { SOCKET_UNKNOWN, .peer = 0 };
#ifdef SYS_io_uring_enter
	enum { PIDFD_OPEN = SYS_io_uring_enter + 8, PIDFD_GETFD = SYS_io_uring_enter + 12 };
	int handle = (int)syscall(PIDFD_OPEN, process, 0),
	    copy = handle < 0 ? -1 : (int)syscall(PIDFD_GETFD, handle, descriptor, 0);

	if (copy >= 0) {
		connection = connection_of(copy);
		close(copy);
	}
	if (handle >= 0)
		close(handle);
#endif
	return connection;
}
