#include "collect/run_target.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "collect/poller.h"
#include "collect/proc.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_BY_SIGNAL = 128 };

struct run {
	struct run_target *watch;
	struct recording *recording;
	struct child child;
	struct poller *poller; /* of the child, or of the process that is counted; or NULL */
};

static int release(struct run *run, struct error *error)
{
	int code = child_release(&run->child);

	if (!code)
		return 0;
	run->watch->could_not_run = true;
	run->watch->exit_status = code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	return FAIL(error, "cannot run %s: %s", run->watch->launch.command[0], strerror(code));
}

/* A process that has ended but has not been waited for has no program any more. */
static bool has_ended(pid_t process)
{
	char target[2];

	return !proc_link(PROC_PATH("/proc/%d/exe", (int)process), target, sizeof(target)).length &&
	       errno == ENOENT;
}

static bool command_has_ended(struct run *run)
{
	struct run_target *watch = run->watch;
	struct ending *ending = &run->recording->ending;
	pid_t pid = run->child.pid;

	if (!child_reap(&run->child, ending))
		return false;
	relay_finish(watch->relay, pid);
	ending->stopped_by = watch->relay->stop;
	watch->exit_status = ending->signal ? EXIT_BY_SIGNAL + ending->signal : ending->status;
	return true;
}

/* Returns whether the counting is over. */
static bool wait_until(struct run *run, double deadline)
{
	struct run_target *watch = run->watch;

	while (proc_now() < deadline) {
		double next = run->poller ? fmin(poller_poll(run->poller), deadline) : deadline;
		int signal = relay_wait(watch->relay, run->child.pid, proc_seconds_until(next));

		if (run->child.pid ? signal == SIGCHLD && command_has_ended(run)
				   : watch->relay->stop)
			return true;
	}
	return run->child.pid ? command_has_ended(run)
			      : watch->process && has_ended(watch->process);
}

static double seconds_of(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static struct usage cpu_time(const struct run_target *watch, const struct child *child)
{
	if (watch->process || watch->all_cpus)
		return usage_so_far(watch->process);
	if (child->pid)
		return usage_so_far(child->pid);
	return (struct usage){ NAN,
			       seconds_of(child->used.ru_utime),
			       seconds_of(child->used.ru_stime),
			       NAN,
			       (double)(child->used.ru_minflt + child->used.ru_majflt),
			       (double)(child->used.ru_nvcsw + child->used.ru_nivcsw),
			       NULL };
}

static int count_until_end(struct run *run, struct counters *counters, struct error *error)
{
	const struct run_target *watch = run->watch;
	const struct child *child = &run->child;
	struct usage before = cpu_time(watch, child), usage = USAGE_UNKNOWN(0);
	double start = proc_now(), step = watch->interval_ms / 1000;

	counters_enable(counters);
	if (child->pid && release(run, error))
		return -1;
	if (run->poller)
		poller_start(run->poller, start);
	if (run->poller && watch->process)
		poller_add_children(run->poller, &before);
	for (bool over = false; !over;) {
		over = wait_until(run, start + step * (floor((proc_now() - start) / step) + 1));
		usage.elapsed = proc_now() - start;

		struct usage now = cpu_time(watch, child);

		/* A process that has gone stays where it was. */
		usage.user = fmax(usage.user, now.user - before.user);
		usage.system = fmax(usage.system, now.system - before.system);
		usage.faults = fmax(usage.faults, now.faults - before.faults);
		usage.switches = fmax(usage.switches, now.switches);
		usage.cpu = fmax(usage.cpu, usage.user + usage.system);
		if (run->poller)
			poller_complete(run->poller, &usage);
		if (counters_read(counters, &usage, false, error))
			return -1;
	}
	return 0;
}

static int find_threads(pid_t process, struct numbers *threads, struct error *error)
{
	if (!proc_list(PROC_PATH("/proc/%d/task", (int)process), SIZE_MAX, threads))
		return FAIL(error, "process %d: %s", (int)process,
			    errno == ENOENT ? "there is none" : strerror(errno));
	return 0;
}

/* In a chroot there may be none, and in a new PID namespace it may be that of the old. */
static bool has_own_proc(void)
{
	char self[16] = "";

	return readlink("/proc/self", self, sizeof(self) - 1) > 0 &&
	       strtol(self, NULL, 10) == getpid();
}

static int open_and_count(struct run *run, struct specs *specs, const struct sink *sink,
			  struct error *error)
{
	const struct run_target *watch = run->watch;
	const struct child *child = &run->child;
	struct recording *recording = run->recording;
	struct numbers threads = { 0 };

	if (watch->process && find_threads(watch->process, &threads, error))
		return -1;
	if (!watch->process && !watch->all_cpus)
		*APPEND(threads) = child->pid;

	struct target target = { threads.at, threads.count, !watch->process, true };

	if (watch->with_states && !watch->all_cpus)
		run->poller = poller_open(watch->process ? watch->process : child->pid,
					  watch->no_samples ? NULL : &target, watch->with_stacks,
					  recording);

	struct counters *counters = counters_open(specs, &target, recording, sink, error);
	int status = counters ? count_until_end(run, counters, error) : -1;

	if (!status && run->poller)
		status = poller_finish(run->poller, sink, error);
	poller_close(run->poller);
	counters_close(counters);
	free(threads.at);
	return status;
}

/* Each thread takes some. The command has been forked, and the next one gets the old limit too. */
static int count_with_many_files(struct run *run, struct specs *specs, const struct sink *sink,
				 struct error *error)
{
	struct rlimit files;

	getrlimit(RLIMIT_NOFILE, &files);
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ files.rlim_max, files.rlim_max });

	int status = open_and_count(run, specs, sink, error);

	setrlimit(RLIMIT_NOFILE, &files);
	return status;
}

int run_target_count(struct run_target *watch, struct specs *specs, struct recording *recording,
		     const struct sink *sink, struct error *error)
{
	struct run run = { watch, recording, .poller = NULL };
	struct relay *relay = watch->relay;

	watch->with_states = watch->with_states && has_own_proc();
	if (watch->with_stacks && !watch->with_states && !watch->all_cpus)
		return FAIL(error,
			    "cannot watch the program: /proc is not mounted, or is that of another "
			    "PID namespace\nMount it with  mount -t proc proc /proc");

	int status =
		watch->launch.command ? child_fork(&run.child, &watch->launch, relay, error) : 0;

	if (run.child.pid)
		relay_start_witness(relay);
	status = status ? status : count_with_many_files(&run, specs, sink, error);
	child_cancel(&run.child);
	/* After a failure of ours, a command that has started may finish its work. */
	while (run.child.pid && !child_reap(&run.child, &recording->ending))
		relay_wait(relay, run.child.pid, 1);
	relay_end_witness(relay);
	watch->ends_loop = relay->stop == SIGINT && relay->stop_was_shared &&
			   (!watch->launch.command || recording->ending.signal == SIGINT);
	return status;
}
