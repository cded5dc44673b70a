#include "collect/scope.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "base/utf8.h"
#include "collect/quota.h"
#include "collect/task_look.h"

void scope_list(const struct run_scope *scope, struct numbers *processes)
{
	EACH (process, scope->processes)
		*APPEND(*processes) = *process;
	if (scope->cgroup)
		cgroup_list(scope->cgroup, processes);
	if (scope->all_cpus)
		proc_list("/proc", SIZE_MAX, processes);
}

static int check_process(pid_t process, struct error *error)
{
	struct numbers threads = { 0 };
	bool is_seen = proc_list(PROC_PATH("/proc/%d/task", (int)process), 1, &threads);
	int failure = errno;

	free(threads.at);
	if (is_seen)
		return 0;
	if (!kill(process, 0) || errno == EPERM)
		return FAIL(error,
			    "process %d: /proc hides it, as it does with hidepid\nRun spire-perf "
			    "as root.",
			    (int)process);
	return FAIL(error, "process %d: %s", (int)process,
		    failure == ENOENT ? "there is none" : strerror(failure));
}

int scope_check(const struct run_scope *scope, struct error *error)
{
	struct numbers members = { 0 };

	EACH (process, scope->processes)
		if (check_process(*process, error))
			return -1;
	if (scope->cgroup && !cgroup_list(scope->cgroup, &members))
		return FAIL(error,
			    "cgroup %s: there is none under /sys/fs/cgroup\nGive its path as "
			    "/proc/PID/cgroup shows it.",
			    scope->cgroup);
	free(members.at);
	return scope->cgroup && !members.count
		       ? FAIL(error, "cgroup %s: it has no processes\nStart them first.",
			      scope->cgroup)
		       : 0;
}

/* One that has not been waited for is a zombie. So is one whose first thread alone has ended. */
bool scope_has_ended(const struct run_scope *scope)
{
	EACH (process, scope->processes) {
		struct task_summary summary = task_summary_of(*process, 0);

		if (summary.state && (summary.state != 'Z' || summary.threads > 1))
			return false;
	}
	return scope->processes.count;
}

char *scope_title(const struct run_scope *scope)
{
	struct text_list list = { 0 };

	if (!scope->processes.count)
		return scope->cgroup	 ? xasprintf("cgroup %s", scope->cgroup)
		       : scope->all_cpus ? xstrdup("all CPUs")
					 : NULL;
	EACH (process, scope->processes) {
		char *name = xasprintf("%s (pid %d)", task_summary_of(*process, 0).name, *process);

		text_list_add(&list, name);
		free(name);
	}
	text_list_end(&list);
	return list.text;
}
