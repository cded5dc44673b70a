#include "collect/waits.h"

#include <limits.h>
#include <linux/futex.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>

#include "collect/descriptors.h"
#include "collect/proc.h"

#define SOCKETS_SECONDS 1
#define MOST_SWITCH_INTERVAL 0.01

enum { ARGUMENTS = 6, CONTENDED = 2 };

enum call_kind {
	CALL_OTHER,
	CALL_DESCRIPTOR,
	CALL_DISK,
	CALL_SOCKET,
	CALL_ACCEPT,
	CALL_SLEEP,
	CALL_POLL,
	CALL_PPOLL,
	CALL_SELECT,
	CALL_EPOLL,
	CALL_EPOLL2,
	CALL_FUTEX,
	CALL_FILE_LOCK,
	CALL_PASSIVE
};

static const struct call {
	long number;
	enum call_kind kind;
} calls[] = {
	{ SYS_read, CALL_DESCRIPTOR },
	{ SYS_write, CALL_DESCRIPTOR },
	{ SYS_readv, CALL_DESCRIPTOR },
	{ SYS_writev, CALL_DESCRIPTOR },
	{ SYS_splice, CALL_DESCRIPTOR },
	{ SYS_sendfile, CALL_DESCRIPTOR },
	{ SYS_pread64, CALL_DISK },
	{ SYS_pwrite64, CALL_DISK },
	{ SYS_fsync, CALL_DISK },
	{ SYS_fdatasync, CALL_DISK },
	{ SYS_sync, CALL_DISK },
	{ SYS_syncfs, CALL_DISK },
	{ SYS_msync, CALL_DISK },
	{ SYS_io_getevents, CALL_DISK },
	{ SYS_connect, CALL_SOCKET },
	{ SYS_recvfrom, CALL_SOCKET },
	{ SYS_recvmsg, CALL_SOCKET },
	{ SYS_recvmmsg, CALL_SOCKET },
	{ SYS_sendto, CALL_SOCKET },
	{ SYS_sendmsg, CALL_SOCKET },
	{ SYS_accept4, CALL_ACCEPT },
	{ SYS_nanosleep, CALL_SLEEP },
	{ SYS_clock_nanosleep, CALL_SLEEP },
	{ SYS_restart_syscall, CALL_SLEEP },
	{ SYS_ppoll, CALL_PPOLL },
	{ SYS_pselect6, CALL_SELECT },
	{ SYS_epoll_pwait, CALL_EPOLL },
	{ SYS_futex, CALL_FUTEX },
	{ SYS_flock, CALL_FILE_LOCK },
	{ SYS_fcntl, CALL_FILE_LOCK },
	{ SYS_wait4, CALL_PASSIVE },
	{ SYS_waitid, CALL_PASSIVE },
	{ SYS_rt_sigsuspend, CALL_PASSIVE },
	{ SYS_rt_sigtimedwait, CALL_PASSIVE },
	{ SYS_clone, CALL_PASSIVE },
#ifdef SYS_accept
	{ SYS_accept, CALL_ACCEPT },
#endif
#ifdef SYS_clone3
	{ SYS_clone3, CALL_PASSIVE },
#endif
#ifdef SYS_epoll_pwait2
	{ SYS_epoll_pwait2, CALL_EPOLL2 },
#endif
#ifdef SYS_poll /* the newer architectures have none of these */
	{ SYS_poll, CALL_POLL },
	{ SYS_select, CALL_SELECT },
	{ SYS_epoll_wait, CALL_EPOLL },
	{ SYS_pause, CALL_PASSIVE },
	{ SYS_vfork, CALL_PASSIVE },
#endif
};

/* For a process that may not be traced. These are the kernel's own names, and change. */
static const struct channel {
	const char *part;
	enum wall_column state;
	bool is_passive;
} channels[] = {
	{ "nanosleep", WALL_SLEEP, false },	{ "pipe", WALL_PIPE, false },
	{ "accept", WALL_IDLE, false },		{ "sk_wait", WALL_NETWORK, false },
	{ "unix_stream", WALL_NETWORK, false }, { "do_wait", WALL_OTHER, true },
	{ "futex", WALL_OTHER, true },
};

static enum call_kind kind_of(long number)
{
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		if (calls[i].number == number)
			return calls[i].kind;
	return CALL_OTHER;
}

static struct wait passive(bool is_timed)
{
	return (struct wait){ .state = is_timed ? WALL_SLEEP : WALL_OTHER, .is_passive = true };
}

static enum sockets known_sockets(const struct waiter *waiter)
{
	struct known_process *known = waiter->known;

	if (proc_now() > known->sockets_until) {
		known->sockets = sockets_of(waiter->process, MAX_POLLED);
		known->sockets_until = proc_now() + SOCKETS_SECONDS;
	}
	return known->sockets;
}

/* A timeout is in milliseconds and -1 for none, or else it is a pointer. */
static bool has_timeout(enum call_kind kind, const uint64_t *arguments)
{
	uint64_t timeout = arguments[kind == CALL_SELECT		       ? 4
				     : kind == CALL_POLL || kind == CALL_PPOLL ? 2
									       : 3];

	return kind == CALL_POLL || kind == CALL_EPOLL ? (int)timeout >= 0 : timeout != 0;
}

/* The kernel holds up a thread that uses an epoll while it lists it, so a large one is left. */
static struct wait wait_on_poll(const struct waiter *waiter, enum call_kind kind,
				const uint64_t *arguments)
{
	bool is_epoll = kind == CALL_EPOLL || kind == CALL_EPOLL2;
	struct polled polled = { 0 };

	if (!is_epoll && !(unsigned)arguments[kind != CALL_SELECT])
		return (struct wait){ .state = WALL_SLEEP };

	enum sockets sockets = known_sockets(waiter);

	if (sockets == SOCKETS_LISTENING)
		return (struct wait){ .state = WALL_IDLE };
	if (sockets == SOCKETS_MANY ||
	    !(is_epoll		    ? polled_by_epoll
	      : kind == CALL_SELECT ? polled_by_select
				    : polled_by_poll)(waiter->thread, arguments, &polled))
		return (struct wait){ .state = sockets ? WALL_NETWORK : WALL_PIPE };

	enum wall_column state = polled_state(waiter->thread, &polled);

	return state == WALL_NONE || state == WALL_SLEEP
		       ? passive(state == WALL_SLEEP || has_timeout(kind, arguments))
		       : (struct wait){ .state = state };
}

/* As a program, or as a library. */
static bool is_python(const struct waiter *waiter)
{
	struct known_process *known = waiter->known;
	char line[PATH_MAX];

	if (known->has_read_maps)
		return known->is_python;
	snprintf(line, sizeof(line), "/proc/%d/maps", (int)waiter->process);

	FILE *maps = fopen(line, "re");

	while (maps && !known->is_python && fgets(line, sizeof(line), maps))
		known->is_python = strstr(basename(line), "python");
	if (maps)
		fclose(maps);
	known->has_read_maps = true;
	return known->is_python;
}

/* FUTEX_WAIT takes a length of time, and FUTEX_WAIT_BITSET a deadline. */
static bool times_out_soon(const struct waiter *waiter, const uint64_t *arguments)
{
	struct timespec timeout, now = { 0 };

	if (proc_memory(waiter->thread, arguments[3], &timeout, sizeof(timeout)) != sizeof(timeout))
		return false;
	if (((unsigned)arguments[1] & (unsigned)FUTEX_CMD_MASK) != FUTEX_WAIT)
		clock_gettime(arguments[1] & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME
								  : CLOCK_MONOTONIC,
			      &now);
	return (double)timeout.tv_sec - (double)now.tv_sec +
		       ((double)timeout.tv_nsec - (double)now.tv_nsec) / 1e9 <
	       MOST_SWITCH_INTERVAL;
}

/*
 * A mutex waits for its word to leave the value "contended", and a join on a thread's number. A
 * condition waits on 0 or, in Rust and from glibc 2.41, on a count that may look like "contended".
 * Python's interpreter lock is a condition, whose waiters time out every 5 ms.
 */
static struct wait wait_on_futex(const struct waiter *waiter, const uint64_t *arguments)
{
	unsigned operation = (unsigned)arguments[1] & (unsigned)FUTEX_CMD_MASK,
		 value = (unsigned)arguments[2];
	bool is_timed = arguments[3], has_bitset = operation == FUTEX_WAIT_BITSET;

	if (operation == FUTEX_LOCK_PI || value == CONTENDED ||
	    (value == CONTENDED + 1 && has_bitset))
		return (struct wait){ .state = WALL_LOCK, .may_be_condition = has_bitset };
	if (is_timed && waiter->wakes_often && is_python(waiter) &&
	    times_out_soon(waiter, arguments))
		return (struct wait){ .state = WALL_LOCK, .is_timed = true };
	return passive(is_timed);
}

static struct wait wait_in_call(const struct waiter *waiter, enum call_kind kind,
				const uint64_t *arguments)
{
	switch (kind) {
	case CALL_DESCRIPTOR:
		return (struct wait){ .state =
					      descriptor_state(waiter->thread, (int)arguments[0]) };
	case CALL_DISK:
		return (struct wait){ .state = WALL_DISK };
	case CALL_SOCKET:
		return (struct wait){ .state = WALL_NETWORK };
	case CALL_ACCEPT:
		return (struct wait){ .state = WALL_IDLE };
	case CALL_SLEEP:
		return (struct wait){ .state = WALL_SLEEP };
	case CALL_POLL:
	case CALL_PPOLL:
	case CALL_SELECT:
	case CALL_EPOLL:
	case CALL_EPOLL2:
		return wait_on_poll(waiter, kind, arguments);
	case CALL_FUTEX:
		return wait_on_futex(waiter, arguments);
	case CALL_FILE_LOCK:
		return (struct wait){ .state = WALL_LOCK };
	case CALL_PASSIVE:
		return passive(false);
	default:
		return (struct wait){ .state =
					      waiter->is_uninterruptible ? WALL_DISK : WALL_OTHER };
	}
}

static struct wait guess(const struct waiter *waiter)
{
	char name[128];

	proc_start(TASK_PATH(waiter->process, waiter->thread, "wchan"), NULL, name, sizeof(name));
	for (size_t i = 0; i < ARRAY_SIZE(channels); i++)
		if (strstr(name, channels[i].part))
			return (struct wait){ .state = channels[i].state,
					      .is_passive = channels[i].is_passive,
					      .is_unsure = true };
	return (struct wait){ .state = waiter->is_uninterruptible ? WALL_DISK : WALL_OTHER,
			      .is_unsure = true };
}

/* The file has the call's number, its arguments unless that is -1, and the two registers. */
struct polled_wait wait_of(const struct waiter *waiter)
{
	char text[256], *rest = text;
	uint64_t words[ARGUMENTS + 2] = { 0 };

	if (!proc_start(TASK_PATH(waiter->process, waiter->thread, "syscall"), NULL, text,
			sizeof(text))
		     .length)
		return (struct polled_wait){ guess(waiter), true, 0, 0 };

	long number = strtol(text, &rest, 10);

	if (rest == text)
		return (struct polled_wait){ 0 };
	for (size_t i = number < 0 ? ARGUMENTS : 0; i < ARRAY_SIZE(words); i++)
		words[i] = strtoull(rest, &rest, 16);

	enum call_kind kind = kind_of(number);
	struct wait wait = wait_in_call(waiter, kind, words);

	wait.is_on_futex = kind == CALL_FUTEX;
	return (struct polled_wait){ wait, false, words[ARGUMENTS], words[ARGUMENTS + 1] };
}
