#include "collect/remedies.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "collect/task_look.h"

static long kernel_setting(const char *name)
{
	char text[16];

	return strtol(
		proc_start(PROC_PATH("/proc/sys/kernel/%s", name), NULL, text, sizeof(text)).at,
		NULL, 10);
}

const char *remedy_for_events(int failure, bool all_cpus)
{
	switch (failure) {
	case EMFILE:
	case ENFILE:
		return "Raise ulimit -Hn, as each thread takes open files";
	case ENOMEM:
		return "Raise ulimit -l, or end another recording that holds locked memory";
	case EACCES:
	case EPERM:
		if (all_cpus && kernel_setting("perf_event_paranoid") > 0)
			return "As root, set sysctl kernel.perf_event_paranoid=0";
		return kernel_setting("perf_event_paranoid") > 2
			       ? "As root, set sysctl kernel.perf_event_paranoid=2"
			       : "A container or a security policy forbids perf events: start it "
				 "with --cap-add PERFMON";
	default:
#ifdef HAVE_PERF
		return "Use a kernel that has perf events";
#else
		return "Build spire-perf with libperf";
#endif
	}
}

/* Yama's first level allows a tracer only its descendants, and the third is for good. */
const char *remedy_for_attaching(pid_t process, bool is_ours)
{
	long scope = kernel_setting("yama/ptrace_scope");
	uid_t user = task_user_of(getpid());

	if (scope > 2)
		return "kernel.yama.ptrace_scope is 3, which only a reboot undoes";
	if (!user)
		return "In a container, that takes --cap-add SYS_PTRACE";
	if (user == task_user_of(process) && scope > is_ours)
		return "As root, set sysctl kernel.yama.ptrace_scope=0";
	return "Run spire-perf as root";
}
