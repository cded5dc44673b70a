/* The system calls that a thread can be blocked in, by their numbers on our own architecture. */
#ifndef COLLECT_SYSCALLS_H
#define COLLECT_SYSCALLS_H

enum call_kind {
	/* The call alone tells what these wait for. */
	CALL_DISK,
	CALL_SYNC,
	CALL_SEND,
	CALL_RECEIVE,
	CALL_ACCEPT,
	CALL_SLEEP,
	CALL_FILE_LOCK,
	CALL_SEMAPHORE,
	CALL_MESSAGE,
	CALL_CHILD,
	CALL_PASSIVE,
	/* These need wchan. */
	CALL_MEMORY,
	CALL_FILE_SYSTEM,
	CALL_RESTART,
	CALL_OTHER, /* also a page fault, whose number is -1 */
	/* These need their arguments. */
	CALL_READ,
	CALL_WRITE,
	CALL_COPY,
	CALL_POLL,
	CALL_PPOLL,
	CALL_SELECT,
	CALL_EPOLL,
	CALL_EPOLL2,
	CALL_RING,
	CALL_FUTEX,
	CALL_FUTEX_WAIT,
	CALL_FUTEX_WAITV,
	CALL_KINDS
};

enum call_kind syscall_kind(long number);

#endif
