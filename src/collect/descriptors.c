#include "collect/descriptors.h"

#include <limits.h>
#include <poll.h>
#include <sys/select.h>
#include <sys/sysmacros.h>

#include "collect/proc.h"

enum { TERMINAL_MAJOR = 4, CONSOLE_MAJOR = 5, PTY_MAJOR = 136, SELECT_SETS = 3 };
/* As in linux/io_uring.h, which older systems lack. */
enum { IORING_OP_ACCEPT = 13 };
/* Each descriptor of a poll costs a system call or more. */
enum { MAX_POLLED = 16 };

#define DESCRIPTOR_PATH(thread, descriptor) PROC_PATH("/proc/%d/fd/%d", (int)(thread), descriptor)
#define INFO_PATH(thread, descriptor) TASK_PATH(thread, thread, PROC_PATH("fdinfo/%d", descriptor))

struct polled {
	int at[MAX_POLLED];
	size_t count;
};

/* What a poll's descriptors are. WALL_NONE stands for those through which a process wakes
 * itself. */
struct poll_set {
	bool has_socket[SOCKET_ROLES], has_state[WALL_COUNT];
	bool is_asking,
		has_answers; /* some connection is known to await an answer; one is known not to */
	int likeliest,
		rank; /* the descriptor that it most likely waits for, if the rank is not 0 */
};

/* Zeroed if it is not open. */
static struct stat file_of(pid_t thread, int descriptor)
{
	return proc_status(DESCRIPTOR_PATH(thread, descriptor), true);
}

/* WALL_NONE if another thread, a signal or a child makes it ready. */
static enum wall_column state_of_anonymous(pid_t thread, int descriptor)
{
	char target[32];
	struct span link = proc_link(DESCRIPTOR_PATH(thread, descriptor), target, sizeof(target));

	if (span_is_any(link, "anon_inode:[eventfd] anon_inode:[signalfd] anon_inode:[pidfd]"))
		return WALL_NONE;
	return span_is(link, "anon_inode:[timerfd]") ? WALL_SLEEP : WALL_OTHER;
}

static enum wall_column state_of_file(pid_t thread, int descriptor, const struct stat *file)
{
	if (S_ISFIFO(file->st_mode) || S_ISSOCK(file->st_mode))
		return S_ISFIFO(file->st_mode) ? WALL_PIPE : WALL_NETWORK;
	if (S_ISREG(file->st_mode) || S_ISBLK(file->st_mode))
		return WALL_DISK;

	unsigned device = S_ISCHR(file->st_mode) ? major(file->st_rdev) : 0;

	return device == TERMINAL_MAJOR || device == CONSOLE_MAJOR || device == PTY_MAJOR
		       ? WALL_IDLE
		       : state_of_anonymous(thread, descriptor);
}

/* A write to a terminal waits for the program that reads it, as one to a pipe does. */
struct wait descriptor_wait(pid_t thread, int descriptor, bool is_write)
{
	struct stat file = file_of(thread, descriptor);
	enum wall_column state = state_of_file(thread, descriptor, &file);

	if (state == WALL_NONE)
		return passive_wait(false);
	return (struct wait){ .state = state == WALL_IDLE && is_write ? WALL_PIPE : state,
			      .is_sync = state == WALL_DISK && is_write };
}

/* The kernel lists the requests that wait for a socket or a pipe, but not those for a file. */
struct wait descriptor_ring_wait(pid_t thread, int descriptor)
{
	char text[4096];
	struct wait wait = { .state = WALL_DISK, .is_unsure = true };

	proc_start(INFO_PATH(thread, descriptor), NULL, text, sizeof(text));
	for (char *at = text; wait.state != WALL_NETWORK && (at = strstr(at, "\n  op="));)
		wait.state = strtol(at + strlen("\n  op="), &at, 10) == IORING_OP_ACCEPT
				     ? WALL_IDLE
				     : WALL_NETWORK;
	return wait;
}

static bool add(struct polled *polled, int descriptor)
{
	if (polled->count == MAX_POLLED)
		return false;
	polled->at[polled->count++] = descriptor;
	return true;
}

/* These three return false if there are too many descriptors, or they cannot be read. */
static bool polled_by_poll(const struct poll_call *call, struct polled *polled)
{
	struct pollfd entries[MAX_POLLED];
	size_t count = (unsigned)call->arguments[1], size = count * sizeof(*entries);

	if (count > MAX_POLLED ||
	    proc_memory(call->thread, call->arguments[0], entries, size) != size)
		return false;
	for (size_t i = 0; i < count; i++)
		if (entries[i].fd >= 0)
			add(polled, entries[i].fd);
	return true;
}

static bool polled_by_select(const struct poll_call *call, struct polled *polled)
{
	unsigned count = (unsigned)call->arguments[0];
	size_t size = ((size_t)count + LONG_BIT - 1) / LONG_BIT * sizeof(long);

	for (size_t i = 1; i <= SELECT_SETS; i++) {
		uint64_t address = call->arguments[i];
		fd_set set;

		FD_ZERO(&set);
		if (count > FD_SETSIZE ||
		    (address && proc_memory(call->thread, address, &set, size) != size))
			return false;
		for (unsigned descriptor = 0; descriptor < count; descriptor++)
			if (FD_ISSET(descriptor, &set) && !add(polled, (int)descriptor))
				return false;
	}
	return true;
}

/* The kernel holds up the users of an epoll while it lists it, so one that may be large is left. */
static bool polled_by_epoll(const struct poll_call *call, struct sockets *sockets,
			    struct polled *polled)
{
	char text[4096];

	if (!(sockets->next_survey > 0))
		sockets_survey(sockets, call->process, call->thread);
	if (sockets->count > MAX_POLLED ||
	    !proc_start(INFO_PATH(call->thread, (int)call->arguments[0]), NULL, text, sizeof(text))
		     .length)
		return false;
	for (char *at = text; (at = strstr(at, "\ntfd:"));)
		if (!add(polled, (int)strtol(at + strlen("\ntfd:"), &at, 10)))
			return false;
	return true;
}

/* The link's permissions are those that it was opened with. */
static bool is_written(pid_t thread, int descriptor)
{
	return proc_status(DESCRIPTOR_PATH(thread, descriptor), false).st_mode & S_IWUSR;
}

/* Whether the process has the other end too, where pipe() and socketpair() as a rule put it. */
static bool is_own_end(pid_t thread, int descriptor, const struct stat *file)
{
	for (int other = descriptor - 1; other <= descriptor + 1; other += 2) {
		struct stat end = file_of(thread, other);

		if (S_ISFIFO(file->st_mode) && S_ISFIFO(end.st_mode) &&
		    end.st_ino == file->st_ino &&
		    is_written(thread, other) != is_written(thread, descriptor))
			return true;
		if (S_ISSOCK(file->st_mode) && S_ISSOCK(end.st_mode) &&
		    proc_unix_peer(file->st_ino) == end.st_ino)
			return true;
	}
	return false;
}

static void add_to_set(struct poll_set *set, const struct poll_call *call, int descriptor,
		       struct sockets *sockets)
{
	pid_t thread = call->thread;
	struct stat file = file_of(thread, descriptor);
	enum wall_column state = state_of_file(thread, descriptor, &file);
	struct connection socket =
		state == WALL_NETWORK
			? sockets_look_up(sockets, call->process, thread, descriptor, file.st_ino)
			: (struct connection){ .role = SOCKET_OTHER };
	bool is_client = socket.role == SOCKET_CONNECTED,
	     is_answered = is_client && socket.turn == TURN_OURS;

	if ((state == WALL_PIPE || state == WALL_NETWORK) &&
	    (socket.role == SOCKET_OTHER || socket.role == SOCKET_UNKNOWN) &&
	    is_own_end(thread, descriptor, &file))
		state = WALL_NONE;
	set->has_state[state] = true;
	set->has_socket[socket.role] |= state == WALL_NETWORK && !is_answered;
	set->has_answers |= is_answered;
	set->is_asking |= is_client && socket.turn == TURN_THEIRS;

	int rank = state != WALL_NETWORK	     ? state == WALL_PIPE
		   : socket.role == SOCKET_LISTENING ? 0
						     : 2 + is_client + (is_client && !is_answered);

	set->likeliest = rank > set->rank ? descriptor : set->likeliest;
	set->rank = MAX(rank, set->rank);
}

/*
 * A loop that polls a listening socket is idle, whatever clients it has accepted, unless it awaits
 * an answer too. An idle server also keeps connections to its database, so that is unsure unless it
 * sent last. A socket that is too new to be known is taken to be like the others of its process.
 */
static struct wait wait_of_server(const struct poll_set *set, const struct sockets *sockets)
{
	const bool *has = set->has_socket;

	if (has[SOCKET_CONNECTED] || (has[SOCKET_UNKNOWN] && sockets->has[SOCKET_CONNECTED]))
		return (struct wait){ .state = WALL_NETWORK, .is_unsure = !set->is_asking };
	if (set->has_state[WALL_PIPE])
		return (struct wait){ .state = WALL_PIPE, .is_unsure = true };
	return (struct wait){ .state = WALL_IDLE,
			      .is_unsure = has[SOCKET_UNKNOWN] || has[SOCKET_OTHER] };
}

/*
 * With only accepted connections, it is a server's worker between requests. An unknown socket may
 * be a listening one, but not where a library polls it alone to put a time limit on a read.
 */
static struct wait wait_on_connections(const struct poll_set *set, bool is_timed_read)
{
	const bool *has = set->has_socket;
	bool is_client = has[SOCKET_CONNECTED] || (set->has_answers && !has[SOCKET_ACCEPTED]);

	if (!is_client && has[SOCKET_ACCEPTED])
		return (struct wait){ .state = WALL_IDLE, .is_unsure = true };
	return (struct wait){ .state = WALL_NETWORK,
			      .is_unsure = !is_client && has[SOCKET_UNKNOWN] && !is_timed_read };
}

/* All sockets of the process stand in for a set that was not read. */
static struct wait guess_by_process(const struct poll_call *call, struct sockets *sockets,
				    struct awaited *awaited)
{
	sockets_survey(sockets, call->process, call->thread);

	bool is_idle = sockets->has[SOCKET_LISTENING] && !sockets->has[SOCKET_CONNECTED];

	awaited->kind = sockets->asking ? AWAITS_DESCRIPTOR : AWAITS_UNKNOWN;
	awaited->descriptor = sockets->asking - 1;
	return (struct wait){ .state = is_idle		? WALL_IDLE
				       : sockets->count ? WALL_NETWORK
							: WALL_PIPE,
			      .is_unsure = !sockets->is_asking };
}

struct wait descriptors_poll_wait(const struct poll_call *call, struct sockets *sockets,
				  struct awaited *awaited)
{
	static const enum wall_column ranked[] = { WALL_PIPE, WALL_IDLE, WALL_OTHER };
	struct polled polled = { 0 };
	struct poll_set set = { 0 };

	awaited->is_timed = call->has_timeout;
	if (!(call->form == BY_EPOLL	? polled_by_epoll(call, sockets, &polled)
	      : call->form == BY_SELECT ? polled_by_select(call, &polled)
					: polled_by_poll(call, &polled)))
		return guess_by_process(call, sockets, awaited);
	if (!polled.count && call->form != BY_EPOLL)
		return (struct wait){ .state = WALL_SLEEP };
	for (size_t i = 0; i < polled.count; i++)
		add_to_set(&set, call, polled.at[i], sockets);
	awaited->kind = set.rank ? AWAITS_DESCRIPTOR : AWAITS_UNKNOWN;
	awaited->descriptor = set.likeliest;
	awaited->can_be_woken = set.has_state[WALL_NONE];
	if (set.has_socket[SOCKET_LISTENING])
		return wait_of_server(&set, sockets);
	if (set.has_state[WALL_NETWORK])
		return wait_on_connections(&set, polled.count == 1 && call->has_timeout);
	for (size_t i = 0; i < ARRAY_SIZE(ranked); i++)
		if (set.has_state[ranked[i]])
			return (struct wait){ .state = ranked[i] };
	return passive_wait(set.has_state[WALL_SLEEP] || call->has_timeout);
}
