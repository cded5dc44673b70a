#include "collect/watch.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/input.h"
#include "collect/observer.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_BY_SIGNAL = 128 };

struct child {
	pid_t pid; /* 0 if there is none, or it has been waited for */
	int channel; /* a byte to it lets it start; an errno from it says that it could not */
	struct observer *observer; /* of it, or of the process that is counted; or NULL */
	struct rusage used; /* once it has been waited for */
};

static void become_command(const struct watch *watch, int channel, const sigset_t *mask)
{
	char go;

	sigprocmask(SIG_SETMASK, mask, NULL);
	if (read(channel, &go, 1) == 1) {
		if (watch->output_to_stderr)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		if (watch->error_file) {
			int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);

			dup2(nothing, STDIN_FILENO);
			dup2(nothing, STDOUT_FILENO);
			dup2(fileno(watch->error_file), STDERR_FILENO);
		}
		execvp(watch->command[0], watch->command);
		send(channel, &errno, sizeof(errno), 0);
	}
	_exit(EXIT_NOT_FOUND);
}

/* It waits, so that the counters can be opened on it first. */
static int fork_child(const struct watch *watch, struct child *child, const sigset_t *mask,
		      struct error *error)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return FAIL(error, "cannot start %s: %s", watch->command[0], strerror(errno));

	pid_t pid = fork();

	if (!pid) {
		close(ends[0]);
		become_command(watch, ends[1], mask);
	}
	*child = (struct child){ .pid = MAX(pid, 0), .channel = ends[0] };
	close(ends[1]);
	return pid < 0 ? FAIL(error, "cannot start %s: %s", watch->command[0], strerror(errno)) : 0;
}

static int release_child(struct watch *watch, const struct child *child, struct error *error)
{
	int code;

	if (send(child->channel, "", 1, MSG_NOSIGNAL) != 1 ||
	    read(child->channel, &code, sizeof(code)) != sizeof(code))
		return 0;
	watch->could_not_run = true;
	watch->exit_status = code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	return FAIL(error, "cannot run %s: %s", watch->command[0], strerror(code));
}

static bool reap(struct watch *watch, struct child *child)
{
	int status;

	if (wait4(child->pid, &status, WNOHANG, &child->used) != child->pid)
		return false;
	watch->exit_status =
		WIFSIGNALED(status) ? EXIT_BY_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
	child->pid = 0;
	return true;
}

/* A process that has ended but has not been waited for has no program any more. */
static bool has_ended(pid_t process)
{
	char path[32], target;

	snprintf(path, sizeof(path), "/proc/%d/exe", (int)process);
	return readlink(path, &target, 1) < 0 && errno == ENOENT;
}

/* Returns whether the counting is over. */
static bool wait_until(struct watch *watch, struct child *child, const sigset_t *signals,
		       double deadline)
{
	while (monotonic_seconds() < deadline) {
		double next = child->observer ? fmin(observer_poll(child->observer), deadline)
					      : deadline,
		       left = fmax(next - monotonic_seconds(), 0);
		struct timespec timeout = { (time_t)left, (long)((left - floor(left)) * 1e9) };
		siginfo_t info;
		int signal = sigtimedwait(signals, &info, &timeout);

		if (signal == SIGCHLD && child->pid && reap(watch, child))
			return true;
		if (signal < 0 || signal == SIGCHLD)
			continue;
		if (!child->pid)
			return true;
		/* What comes from the terminal has reached the command already. */
		if (info.si_code != SI_KERNEL)
			kill(child->pid, signal);
	}
	return child->pid ? reap(watch, child) : watch->process && has_ended(watch->process);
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

static int count_until_end(struct watch *watch, struct child *child, struct counters *counters,
			   const sigset_t *signals, struct error *error)
{
	struct usage before = cpu_time(watch, child), usage = USAGE_UNKNOWN(0);
	double start = monotonic_seconds(), step = watch->interval_ms / 1000;

	counters_enable(counters);
	if (child->pid && release_child(watch, child, error))
		return -1;
	if (child->observer)
		observer_start(child->observer, start);
	if (child->observer && watch->process)
		observer_add_children(child->observer, &before);
	for (bool over = false; !over;) {
		over = wait_until(watch, child, signals,
				  start + step * (floor((monotonic_seconds() - start) / step) + 1));
		usage.elapsed = monotonic_seconds() - start;

		struct usage now = cpu_time(watch, child);

		/* A process that has gone stays where it was. */
		usage.user = fmax(usage.user, now.user - before.user);
		usage.system = fmax(usage.system, now.system - before.system);
		usage.faults = fmax(usage.faults, now.faults - before.faults);
		usage.switches = fmax(usage.switches, now.switches);
		usage.cpu = fmax(usage.cpu, usage.user + usage.system);
		if (child->observer)
			observer_complete(child->observer, &usage);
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

static int open_and_count(struct watch *watch, struct child *child, struct specs *specs,
			  struct recording *recording, const struct sink *sink,
			  const sigset_t *signals, struct error *error)
{
	struct threads threads = { 0 };

	if (watch->process && find_threads(watch->process, &threads, error))
		return -1;
	if (!watch->process && !watch->all_cpus)
		*APPEND(threads) = child->pid;

	struct target target = { threads.at, threads.count, !watch->process, true };

	if (watch->with_states && !watch->all_cpus)
		child->observer = observer_open(watch->process ? watch->process : child->pid,
						watch->no_samples ? NULL : &target,
						watch->with_stacks, recording);

	struct counters *counters = counters_open(specs, &target, recording, sink, error);
	int status = counters ? count_until_end(watch, child, counters, signals, error) : -1;

	if (!status && child->observer)
		status = observer_finish(child->observer, sink, error);
	observer_close(child->observer);
	counters_close(counters);
	free(threads.at);
	return status;
}

int watch_run(struct watch *watch, struct specs *specs, struct recording *recording,
	      const struct sink *sink, struct error *error)
{
	static const int passed_on[] = {
		SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2
	};
	struct child child = { .channel = -1 };
	sigset_t signals, before;

	watch->with_states = watch->with_states && has_own_proc();
	if (watch->with_stacks && !watch->with_states && !watch->all_cpus)
		return FAIL(error,
			    "cannot watch the program: /proc is not mounted, or is that of another "
			    "PID namespace\nMount it with  mount -t proc proc /proc");
	sigemptyset(&signals);
	for (size_t i = 0; i < ARRAY_SIZE(passed_on); i++)
		sigaddset(&signals, passed_on[i]);
	/* If it is ignored, as a parent may have left it, there is no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, &before);

	int status = (watch->command && fork_child(watch, &child, &before, error)) ||
		     open_and_count(watch, &child, specs, recording, sink, &signals, error);

	if (child.channel >= 0)
		close(child.channel);
	/* A Ctrl-C that ended the command must not end the report too. */
	while (sigtimedwait(&signals, NULL, &(struct timespec){ 0, 0 }) > 0)
		;
	sigprocmask(SIG_SETMASK, &before, NULL);
	/* After a failure of ours, a command that has started may finish its work. */
	if (child.pid)
		waitpid(child.pid, NULL, 0);
	return status ? -1 : 0;
}
