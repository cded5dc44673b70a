#include "collect/run_target.h"

#include <errno.h>
#include <math.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "collect/poller.h"
#include "collect/proc.h"
#include "collect/tasks.h"

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_BY_SIGNAL = 128 };

struct run {
	struct run_target *target;
	struct recording *recording;
	struct child child;
	struct numbers processes; /* of the scope at the start, or else the child */
	struct poller *poller; /* of the child, or of the process that is counted; or NULL */
};

static int release(struct run *run, struct error *error)
{
	int code = child_release(&run->child);

	if (!code)
		return 0;
	run->target->could_not_run = true;
	run->target->exit_status = code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
	return FAIL(error, "cannot run %s: %s", run->target->launch.command[0], strerror(code));
}

static void reap_command(struct run *run)
{
	struct run_target *target = run->target;
	struct ending *ending = &run->recording->ending;
	pid_t pid = run->child.pid;
	struct transfers before = transfers_of(getpid());

	/* A zombie's own are not shown, but they become ours. */
	child_reap(&run->child, ending);
	if (scope_watched(&target->scope) == WATCHED_COMMAND) {
		transfers_add(&run->recording->transfers, transfers_of(getpid()), 1);
		transfers_add(&run->recording->transfers, before, -1);
	}
	relay_finish(target->relay, pid);
	ending->stopped_by = target->relay->stop;
	target->exit_status = ending->signal ? EXIT_BY_SIGNAL + ending->signal : ending->status;
}

/* Sets *is_over if the counting is. The last poll comes before the command is waited for, and
 * gone. */
static int wait_until(struct run *run, double deadline, bool *is_over, struct error *error)
{
	struct run_target *target = run->target;

	for (bool is_due = false; !is_due && !*is_over;) {
		double next = run->poller ? fmin(poller_due(run->poller), deadline) : deadline;
		bool is_gone = !run->child.pid && run->poller && poller_saw_end(run->poller) &&
			       scope_has_ended(&target->scope);
		int signal = relay_wait(target->relay, run->child.pid,
					is_gone ? 0 : proc_seconds_until(next));

		is_due = proc_now() >= deadline;
		if (run->child.pid)
			*is_over = (signal == SIGCHLD || is_due) && child_has_ended(&run->child);
		else
			*is_over = is_gone || target->relay->stop ||
				   (is_due && scope_has_ended(&target->scope));
		if (run->poller && poller_work(run->poller,
					       *is_over ? MOMENT_LAST
					       : is_due ? MOMENT_BEFORE_OUTPUT
							: MOMENT_BEFORE_WAIT,
					       error))
			return -1;
	}
	if (*is_over && run->child.pid)
		reap_command(run);
	return 0;
}

static double seconds_of(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

/* The poller has the totals of a program that still runs, with those of its living children. */
static struct usage cpu_time(const struct run *run)
{
	const struct run_target *target = run->target;
	const struct child *child = &run->child;

	if (run->poller && (scope_watched(&target->scope) != WATCHED_COMMAND || child->pid))
		return USAGE_UNKNOWN(NAN);
	if (target->scope.all_cpus)
		return usage_of_machine();
	if (run->processes.count && scope_watched(&target->scope) != WATCHED_COMMAND)
		return usage_so_far(&run->processes);
	if (child->pid)
		return usage_so_far(&run->processes);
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
	const struct run_target *target = run->target;
	const struct child *child = &run->child;
	struct usage before = run->poller ? (struct usage){ 0 } : cpu_time(run),
		     usage = USAGE_UNKNOWN(0);
	double start = proc_now(), step = target->interval_ms / 1000;

	counters_enable(counters);
	if (child->pid && release(run, error))
		return -1;
	if (run->poller && poller_start(run->poller, start, error))
		return -1;
	for (bool is_over = false; !is_over;) {
		if (wait_until(run, start + step * (floor((proc_now() - start) / step) + 1),
			       &is_over, error))
			return -1;
		usage.elapsed = proc_now() - start;

		struct usage now = cpu_time(run);

		/* A process that has gone stays where it was. */
		usage.user = fmax(usage.user, now.user - before.user);
		usage.system = fmax(usage.system, now.system - before.system);
		usage.faults = fmax(usage.faults, now.faults - before.faults);
		usage.switches = fmax(usage.switches, now.switches - fmax(before.switches, 0));
		usage.cpu = fmax(usage.cpu, usage.user + usage.system);
		if ((run->poller && poller_complete(run->poller, &usage, error)) ||
		    counters_read(counters, &usage, false, error))
			return -1;
	}
	return 0;
}

/* Without states it is counted as by perf stat, which leaves out the children that are there
 * already. */
static void find_threads(const struct run_target *target, const struct numbers *processes,
			 struct numbers *threads)
{
	if (target->with_states)
		tasks_list_followable(processes, threads);

	bool has_any = threads->count;

	EACH (process, *processes)
		if (!has_any)
			proc_list(PROC_PATH("/proc/%d/task", *process), SIZE_MAX, threads);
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
	const struct run_target *target = run->target;
	const struct child *child = &run->child;
	struct recording *recording = run->recording;
	struct numbers threads = { 0 };
	enum watched watched = scope_watched(&target->scope);
	bool is_polled = run_target_polls(target);

	if (scope_check(&target->scope, error))
		return -1;
	scope_list(&target->scope, &run->processes);
	if (watched == WATCHED_COMMAND)
		*APPEND(run->processes) = *APPEND(threads) = child->pid;
	else if (is_polled || watched != WATCHED_MACHINE)
		find_threads(target, &run->processes, &threads);

	struct target sampled = { threads.at, threads.count, watched == WATCHED_COMMAND, true },
		      counted =
			      watched == WATCHED_MACHINE
				      ? (struct target){ .from_exec = true, .with_children = true }
				      : sampled;

	if (is_polled)
		run->poller = poller_open(
			&(struct poller_options){ &target->scope, &run->processes,
						  target->with_stacks,
						  target->launch.with_runtime_flags,
						  target->no_samples ? NULL : &sampled,
						  target->saved, target->keeps_history },
			recording, sink);

	struct counters *counters = counters_open(specs, &counted, recording, sink, error);
	int status = counters ? count_until_end(run, counters, error) : -1;

	if (!status && run->poller)
		status = poller_finish(run->poller, error);
	poller_close(run->poller);
	counters_close(counters);
	free(threads.at);
	free(run->processes.at);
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

int run_target_count(struct run_target *target, struct specs *specs, struct recording *recording,
		     const struct sink *sink, struct error *error)
{
	struct run run = { target, recording, .poller = NULL };
	struct relay *relay = target->relay;

	target->with_states = target->with_states && has_own_proc();
	if (target->with_stacks && !target->with_states)
		return FAIL(error,
			    "cannot watch the program: /proc is not mounted, or is that of another "
			    "PID namespace\nMount it with  mount -t proc proc /proc");

	target->launch.with_runtime_flags = target->with_stacks && !target->no_runtime_flags &&
					    scope_watched(&target->scope) == WATCHED_COMMAND;

	int status =
		target->launch.command ? child_fork(&run.child, &target->launch, relay, error) : 0;

	if (run.child.pid)
		relay_start_witness(relay);
	/* So that a daemon stays our descendant, and is found. */
	prctl(PR_SET_CHILD_SUBREAPER, run.child.pid && target->with_states &&
					      scope_watched(&target->scope) == WATCHED_COMMAND);
	status = status ? status : count_with_many_files(&run, specs, sink, error);
	child_cancel(&run.child);
	/* After a failure of ours, a command that has started may finish its work. */
	while (run.child.pid && !child_reap(&run.child, &recording->ending))
		relay_wait(relay, run.child.pid, 1);
	relay_end_witness(relay);
	target->ends_loop = relay->stop == SIGINT && relay->stop_was_shared &&
			    (!target->launch.command || recording->ending.signal == SIGINT);
	return status;
}
