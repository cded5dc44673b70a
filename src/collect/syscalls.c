#include "collect/syscalls.h"

#include <sys/syscall.h>

#include "base/memory.h"

static const struct call {
	long number;
	enum call_kind kind;
} calls[] = {
	{ SYS_read, CALL_READ },
	{ SYS_readv, CALL_READ },
	{ SYS_write, CALL_WRITE },
	{ SYS_writev, CALL_WRITE },
	{ SYS_splice, CALL_COPY },
	{ SYS_tee, CALL_COPY },
	{ SYS_vmsplice, CALL_COPY },
	{ SYS_pread64, CALL_DISK },
	{ SYS_preadv, CALL_DISK },
	{ SYS_readahead, CALL_DISK },
	{ SYS_io_getevents, CALL_DISK },
	{ SYS_pwrite64, CALL_SYNC },
	{ SYS_pwritev, CALL_SYNC },
	{ SYS_fsync, CALL_SYNC },
	{ SYS_fdatasync, CALL_SYNC },
	{ SYS_sync, CALL_SYNC },
	{ SYS_syncfs, CALL_SYNC },
	{ SYS_msync, CALL_SYNC },
	{ SYS_connect, CALL_SEND },
	{ SYS_recvfrom, CALL_RECEIVE },
	{ SYS_recvmsg, CALL_RECEIVE },
	{ SYS_sendto, CALL_SEND },
	{ SYS_sendmsg, CALL_SEND },
	{ SYS_sendmmsg, CALL_SEND },
	{ SYS_recvmmsg, CALL_RECEIVE },
	{ SYS_accept4, CALL_ACCEPT },
	{ SYS_flock, CALL_FILE_LOCK },
	{ SYS_mq_timedreceive, CALL_MESSAGE },
	{ SYS_mq_timedsend, CALL_MESSAGE },
	{ SYS_waitid, CALL_CHILD },
	{ SYS_rt_sigsuspend, CALL_PASSIVE },
	{ SYS_clone, CALL_PASSIVE },
	{ SYS_wait4, CALL_CHILD },
	{ SYS_rt_sigtimedwait, CALL_PASSIVE },
	{ SYS_munmap, CALL_MEMORY },
	{ SYS_mremap, CALL_MEMORY },
	{ SYS_mprotect, CALL_MEMORY },
	{ SYS_madvise, CALL_MEMORY },
	{ SYS_brk, CALL_MEMORY },
	{ SYS_mlock, CALL_MEMORY },
	{ SYS_munlock, CALL_MEMORY },
	{ SYS_openat, CALL_FILE_SYSTEM },
	{ SYS_getdents64, CALL_FILE_SYSTEM },
	{ SYS_unlinkat, CALL_FILE_SYSTEM },
	{ SYS_mkdirat, CALL_FILE_SYSTEM },
	{ SYS_fallocate, CALL_FILE_SYSTEM },
	{ SYS_restart_syscall, CALL_RESTART },
	{ SYS_epoll_pwait, CALL_EPOLL },
	{ SYS_nanosleep, CALL_SLEEP },
	{ SYS_clock_nanosleep, CALL_SLEEP },
	{ SYS_ppoll, CALL_PPOLL },
	{ SYS_pselect6, CALL_SELECT },
	{ SYS_futex, CALL_FUTEX },
#ifdef SYS_preadv2
	{ SYS_preadv2, CALL_READ },
#endif
#ifdef SYS_pwritev2
	{ SYS_pwritev2, CALL_WRITE },
#endif
#ifdef SYS_sendfile
	{ SYS_sendfile, CALL_COPY },
#endif
#ifdef SYS_copy_file_range
	{ SYS_copy_file_range, CALL_COPY },
#endif
#ifdef SYS_io_pgetevents
	{ SYS_io_pgetevents, CALL_DISK },
#endif
#ifdef SYS_sync_file_range
	{ SYS_sync_file_range, CALL_SYNC },
#endif
#ifdef SYS_accept
	{ SYS_accept, CALL_ACCEPT },
#endif
#ifdef SYS_fcntl
	{ SYS_fcntl, CALL_FILE_LOCK },
#endif
#ifdef SYS_fcntl64
	{ SYS_fcntl64, CALL_FILE_LOCK },
#endif
#ifdef SYS_semop
	{ SYS_semop, CALL_SEMAPHORE },
#endif
#ifdef SYS_semtimedop
	{ SYS_semtimedop, CALL_SEMAPHORE },
#endif
#ifdef SYS_msgrcv
	{ SYS_msgrcv, CALL_MESSAGE },
#endif
#ifdef SYS_msgsnd
	{ SYS_msgsnd, CALL_MESSAGE },
#endif
#ifdef SYS_pause
	{ SYS_pause, CALL_PASSIVE },
#endif
#ifdef SYS_vfork
	{ SYS_vfork, CALL_PASSIVE },
#endif
#ifdef SYS_mmap
	{ SYS_mmap, CALL_MEMORY },
#endif
#ifdef SYS_mmap2
	{ SYS_mmap2, CALL_MEMORY },
#endif
#ifdef SYS_newfstatat
	{ SYS_newfstatat, CALL_FILE_SYSTEM },
#endif
#ifdef SYS_statx
	{ SYS_statx, CALL_FILE_SYSTEM },
#endif
#ifdef SYS_ftruncate
	{ SYS_ftruncate, CALL_FILE_SYSTEM },
#endif
#ifdef SYS_renameat
	{ SYS_renameat, CALL_FILE_SYSTEM },
#endif
#ifdef SYS_renameat2
	{ SYS_renameat2, CALL_FILE_SYSTEM },
#endif
#ifdef SYS_rename
	{ SYS_rename, CALL_FILE_SYSTEM },
#endif
#ifdef SYS_unlink
	{ SYS_unlink, CALL_FILE_SYSTEM },
#endif
#ifdef SYS_mkdir
	{ SYS_mkdir, CALL_FILE_SYSTEM },
#endif
#ifdef SYS_poll
	{ SYS_poll, CALL_POLL },
#endif
#ifdef SYS_select
	{ SYS_select, CALL_SELECT },
#endif
#ifdef SYS__newselect
	{ SYS__newselect, CALL_SELECT },
#endif
#ifdef SYS_epoll_wait
	{ SYS_epoll_wait, CALL_EPOLL },
#endif
/* The calls since Linux 5.1 come in the same order everywhere, and the headers may be older. */
#ifdef SYS_io_uring_enter
	{ SYS_io_uring_enter, CALL_RING },
	{ SYS_io_uring_enter + 9, CALL_PASSIVE }, /* clone3 */
	{ SYS_io_uring_enter + 15, CALL_EPOLL2 }, /* epoll_pwait2 */
	{ SYS_io_uring_enter + 23, CALL_FUTEX_WAITV },
	{ SYS_io_uring_enter + 29, CALL_FUTEX_WAIT },
#endif
#ifdef SYS_sendfile64
	{ SYS_sendfile64, CALL_COPY },
#endif
/* Every 32-bit architecture got these together, in Linux 5.1. */
#ifdef SYS_futex_time64
	{ SYS_futex_time64, CALL_FUTEX },
	{ SYS_clock_nanosleep_time64, CALL_SLEEP },
	{ SYS_ppoll_time64, CALL_PPOLL },
	{ SYS_pselect6_time64, CALL_SELECT },
	{ SYS_io_pgetevents_time64, CALL_DISK },
	{ SYS_recvmmsg_time64, CALL_RECEIVE },
	{ SYS_mq_timedreceive_time64, CALL_MESSAGE },
	{ SYS_mq_timedsend_time64, CALL_MESSAGE },
	{ SYS_semtimedop_time64, CALL_SEMAPHORE },
	{ SYS_rt_sigtimedwait_time64, CALL_PASSIVE },
#endif
};

enum call_kind syscall_kind(long number)
{
	for (size_t i = 0; i < ARRAY_SIZE(calls); i++)
		if (calls[i].number == number)
			return calls[i].kind;
	return CALL_OTHER;
}
