/*
 * Usage: refuse CALL[,CALL]... COMMAND...
 * Runs the command under a seccomp filter that fails those calls with EPERM, as Docker's does.
 */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int refuse(const char *wanted, const char *name, unsigned number)
{
	struct sock_filter filter[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, number, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog program = { sizeof(filter) / sizeof(*filter), filter };

	return strstr(wanted, name) ? prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) : 0;
}

int main(int argc, char **argv)
{
	if (argc > 2 && !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
	    !refuse(argv[1], "perf_event_open", SYS_perf_event_open) &&
	    !refuse(argv[1], "ptrace", SYS_ptrace) &&
	    !refuse(argv[1], "pidfd_getfd", SYS_pidfd_getfd))
		execvp(argv[2], argv + 2);
	perror("refuse");
	return 1;
}
