#include "collect/watch.h"

#include <dirent.h>
#include <errno.h>
#include <math.h>
#include <unistd.h>

#include "base/input.h"
#include "collect/observer.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_BY_SIGNAL = 128 };

struct run {
	struct watch *watch;
	struct recording *recording;
	struct child child;
	struct observer *observer; /* of the child, or of the process that is counted; or NULL */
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
	char path[32], target;

	snprintf(path, sizeof(path), "/proc/%d/exe", (int)process);
	return readlink(path, &target, 1) < 0 && errno == ENOENT;
}

static bool command_has_ended(struct run *run)
{
	struct watch *watch = run->watch;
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
	struct watch *watch = run->watch;

	while (monotonic_seconds() < deadline) {
		double next =
			run->observer ? fmin(observer_poll(run->observer), deadline) : deadline;
		int signal = relay_wait(watch->relay, run->child.pid,
					fmax(next - monotonic_seconds(), 0));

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

static struct usage cpu_time(const struct watch *watch, const struct child *child)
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
	const struct watch *watch = run->watch;
	const struct child *child = &run->child;
	struct usage before = cpu_time(watch, child), usage = USAGE_UNKNOWN(0);
	double start = monotonic_seconds(), step = watch->interval_ms / 1000;

	counters_enable(counters);
	if (child->pid && release(run, error))
		return -1;
	if (run->observer)
		observer_start(run->observer, start);
	if (run->observer && watch->process)
		observer_add_children(run->observer, &before);
	for (bool over = false; !over;) {
		over = wait_until(run,
				  start + step * (floor((monotonic_seconds() - start) / step) + 1));
		usage.elapsed = monotonic_seconds() - start;

		struct usage now = cpu_time(watch, child);

		/* A process that has gone stays where it was. */
		usage.user = fmax(usage.user, now.user - before.user);
		usage.system = fmax(usage.system, now.system - before.system);
		usage.faults = fmax(usage.faults, now.faults - before.faults);
		usage.switches = fmax(usage.switches, now.switches);
		usage.cpu = fmax(usage.cpu, usage.user + usage.system);
		if (run->observer)
			observer_complete(run->observer, &usage);
		if (counters_read(counters, &usage, false, error))
			return -1;
	}
	return 0;
}

static int find_threads(pid_t process, struct threads *threads, struct error *error)
{
	char *path = xasprintf("/proc/%d/task", (int)process);
	DIR *tasks = opendir(path);

	free(path);
	if (!tasks)
		return FAIL(error, "process %d: %s", (int)process,
			    errno == ENOENT ? "there is none" : strerror(errno));
	for (const struct dirent *entry; (entry = readdir(tasks));)
		if (is_digit(entry->d_name[0]))
			*APPEND(*threads) = (pid_t)strtol(entry->d_name, NULL, 10);
	closedir(tasks);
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
	const struct watch *watch = run->watch;
	const struct child *child = &run->child;
	struct recording *recording = run->recording;
	struct threads threads = { 0 };

	if (watch->process && find_threads(watch->process, &threads, error))
		return -1;
	if (!watch->process && !watch->all_cpus)
		*APPEND(threads) = child->pid;

	struct target target = { threads.at, threads.count, !watch->process, true };

	if (watch->with_states && !watch->all_cpus)
		run->observer = observer_open(watch->process ? watch->process : child->pid,
					      watch->no_samples ? NULL : &target,
					      watch->with_stacks, recording);

	struct counters *counters = counters_open(specs, &target, recording, sink, error);
	int status = counters ? count_until_end(run, counters, error) : -1;

	if (!status && run->observer)
		status = observer_finish(run->observer, sink, error);
	observer_close(run->observer);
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

int watch_run(struct watch *watch, struct specs *specs, struct recording *recording,
	      const struct sink *sink, struct error *error)
{
	struct run run = { watch, recording, .observer = NULL };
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
