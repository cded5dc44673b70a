/*
 * To a system call, a request to stop looks like a signal. The kernel restarts most calls by
 * itself. But epoll_wait(), semop() and those on a socket with a timeout fail with EINTR, and a
 * write to a full pipe or a read of /dev/zero returns what it has moved so far. A program with no
 * signal handler has no reason to expect either.
 */
#include "collect/cut_calls.h"

#ifdef __x86_64__

#include <errno.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/xattr.h>

#include "collect/proc.h"

/* The kernel's own results, which no program sees. */
enum { ERESTARTSYS = 512, ERESTARTNOHAND = 514, ERESTART_RESTARTBLOCK = 516 };
enum { SYSCALL_BYTES = 2, MEMORY_DEVICES = 1, MOST_PIECES = 1024 };

static long long result_of(const struct user_regs_struct *call)
{
	return (long long)call->orig_rax < 0 ? 0 : (long long)call->rax;
}

bool cut_call_was_waiting(const struct user_regs_struct *call)
{
	long long failure = -result_of(call);

	return failure == EINTR || (failure >= ERESTARTSYS && failure <= ERESTART_RESTARTBLOCK);
}

/* A close() that fails has closed its descriptor all the same. */
bool cut_call_restart(struct user_regs_struct *call)
{
	if (result_of(call) != -EINTR || call->orig_rax == SYS_close)
		return false;
	call->rax = (unsigned long long)-ERESTARTNOHAND;
	return true;
}

static bool is_memory_device(const char *descriptor)
{
	struct stat file = proc_status(descriptor, true);

	return S_ISCHR(file.st_mode) && major(file.st_rdev) == MEMORY_DEVICES;
}

/* No signal cuts a write to a regular file short. */
static bool may_wait_for_room(const char *descriptor)
{
	return !S_ISREG(proc_status(descriptor, true).st_mode);
}

static bool is_stream_socket(const char *descriptor)
{
	char protocol[32] = "";

	getxattr(descriptor, "system.sockprotoname", protocol, sizeof(protocol) - 1);
	return span_is_any(span_of(protocol), "TCP TCPv6 UNIX-STREAM");
}

/* C libraries differ in the type. */
typedef __typeof__(((struct user_regs_struct *)NULL)->rax) saved_register;

static bool skip(saved_register *address, saved_register *count, saved_register done)
{
	bool has_rest = done < *count;

	*address += done;
	*count -= done;
	return has_rest;
}

/* The program's list of pieces must stay as it is, so each is written by a call of its own. */
static bool next_piece(pid_t thread, struct user_regs_struct *rest, unsigned long long done)
{
	struct iovec pieces[MOST_PIECES];
	size_t count = proc_memory(thread, rest->rsi, pieces,
				   MIN(rest->rdx, MOST_PIECES) * sizeof(*pieces)) /
		       sizeof(*pieces);

	rest->rax = SYS_write;
	for (size_t i = 0; i < count; done -= pieces[i++].iov_len) {
		rest->rsi = (uintptr_t)pieces[i].iov_base;
		rest->rdx = pieces[i].iov_len;
		if (skip(&rest->rsi, &rest->rdx, done))
			return true;
	}
	return false;
}

bool cut_call_rest(pid_t thread, const struct user_regs_struct *call, struct user_regs_struct *rest)
{
	if (result_of(call) <= 0)
		return false;

	struct proc_path descriptor = proc_path("/proc/%d/fd/%d", (int)thread, (int)call->rdi);
	unsigned long long done = call->rax;

	*rest = *call;
	rest->rax = call->orig_rax;
	rest->rip -= SYSCALL_BYTES;
	switch (call->orig_rax) {
	case SYS_read:
		return skip(&rest->rsi, &rest->rdx, done) && is_memory_device(descriptor.text);
	case SYS_getrandom:
		return skip(&rest->rdi, &rest->rsi, done);
	case SYS_recvfrom:
		return (call->r10 & (MSG_WAITALL | MSG_PEEK)) == MSG_WAITALL &&
		       skip(&rest->rsi, &rest->rdx, done) && is_stream_socket(descriptor.text);
	case SYS_write:
	case SYS_sendto:
		return skip(&rest->rsi, &rest->rdx, done) && may_wait_for_room(descriptor.text);
	case SYS_writev:
		return next_piece(thread, rest, done) && may_wait_for_room(descriptor.text);
	case SYS_sendfile:
		rest->r10 -= done;
		return done < call->r10;
	default:
		return false;
	}
}

bool cut_call_moves_data(const struct user_regs_struct *call)
{
	return call->orig_rax != SYS_read && call->orig_rax != SYS_getrandom;
}

#endif
