/*
 * A signal to us alone must be passed on, and one to our process group or cgroup must not, as the
 * command has it already. The kernel does not say which it was. So an idle process, the witness,
 * stays in our group with its signals blocked, and is asked whether it got the same one.
 */
#include "collect/relay.h"

#include <errno.h>
#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "base/memory.h"

/* timeout(1) and service managers signal us first, and the others within this time. */
enum { GRACE_NS = 30000000 };
/* A witness that has not answered by then has been stopped, or killed. */
enum { ANSWER_MS = 2000 };

static bool is_ignored(int number)
{
	struct sigaction action;

	return !sigaction(number, NULL, &action) && action.sa_handler == SIG_IGN;
}

void relay_open(struct relay *relay)
{
	static const int taken[] = { SIGCHLD, SIGHUP,  SIGINT,	SIGQUIT, SIGABRT,
				     SIGUSR1, SIGUSR2, SIGALRM, SIGTERM, SIGVTALRM,
				     SIGPROF, SIGIO,   SIGPWR,	SIGWINCH };

	*relay = (struct relay){ .ignored_children = is_ignored(SIGCHLD) };
	sigemptyset(&relay->taken);
	for (size_t i = 0; i < ARRAY_SIZE(taken); i++)
		sigaddset(&relay->taken, taken[i]);
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		sigaddset(&relay->taken, number);
	/* While it is ignored, there is no status to wait for. */
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &relay->taken, &relay->mask_before);
}

void relay_leave(const struct relay *relay)
{
	if (relay->ignored_children)
		signal(SIGCHLD, SIG_IGN);
	sigprocmask(SIG_SETMASK, &relay->mask_before, NULL);
}

static bool discard_pending(const sigset_t *signals)
{
	bool any = false;

	while (sigtimedwait(signals, NULL, &(struct timespec){ 0, 0 }) > 0)
		any = true;
	return any;
}

static bool discard_one_kind(int number)
{
	sigset_t one;

	sigemptyset(&one);
	sigaddset(&one, number);
	return discard_pending(&one);
}

/* What ended the command must not end its report too. A hang-up comes from shell and kernel. */
void relay_close(struct relay *relay)
{
	if (relay->stop == SIGHUP)
		signal(SIGHUP, SIG_IGN);
	discard_pending(&relay->taken);
	relay_leave(relay);
}

/* Under another name, so that pkill spire-perf does not look like a signal to the group. */
static void be_witness(int channel)
{
	unsigned char number;

	prctl(PR_SET_NAME, "signal-witness");
	memset(program_invocation_name, '-', strlen(program_invocation_name));
	while (read(channel, &number, 1) == 1)
		send(channel, &(bool){ discard_one_kind(number) }, 1, MSG_NOSIGNAL);
	_exit(0);
}

void relay_start_witness(struct relay *relay)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return;

	pid_t pid = fork();

	close(ends[pid != 0]);
	if (!pid)
		be_witness(ends[1]);
	if (pid < 0)
		close(ends[0]);
	relay->witness = MAX(pid, 0);
	relay->channel = ends[0];
}

void relay_end_witness(struct relay *relay)
{
	if (!relay->witness)
		return;
	close(relay->channel);
	kill(relay->witness, SIGKILL);
	waitpid(relay->witness, NULL, 0);
	relay->witness = 0;
}

static bool witness_got(struct relay *relay, int number)
{
	bool got = false;

	if (send(relay->channel, &(unsigned char){ (unsigned char)number }, 1, MSG_NOSIGNAL) != 1 ||
	    poll(&(struct pollfd){ relay->channel, POLLIN, 0 }, 1, ANSWER_MS) != 1 ||
	    read(relay->channel, &got, 1) != 1)
		relay_end_witness(relay);
	return got;
}

/* Without a witness, only what a terminal sends is known to have gone to the whole group. */
static bool was_shared(struct relay *relay, const siginfo_t *info)
{
	if (!relay->witness)
		return info->si_code == SI_KERNEL && info->si_signo != SIGHUP;
	nanosleep(&(struct timespec){ 0, GRACE_NS }, NULL);

	bool shared = witness_got(relay, info->si_signo);

	/* More of the kind may have come in the meantime, and the witness has taken them as one. */
	while (shared && discard_one_kind(info->si_signo) && relay->witness)
		witness_got(relay, info->si_signo);
	return shared;
}

/* A command decides what the other signals mean. Like perf, we take SIGINT even if it is
 * ignored. */
static bool asks_for_end(const struct relay *relay, int number, bool has_command)
{
	if (number == SIGINT && !has_command)
		return true;
	if (number == SIGWINCH || is_ignored(number) || sigismember(&relay->mask_before, number))
		return false;
	return !has_command || number == SIGINT || number == SIGTERM || number == SIGHUP ||
	       number == SIGQUIT;
}

static int take(struct relay *relay, pid_t command, bool is_running, double seconds)
{
	struct timespec timeout = { (time_t)seconds, (long)((seconds - floor(seconds)) * 1e9) };
	siginfo_t info;
	int number = sigtimedwait(&relay->taken, &info, &timeout);

	if (number < 0 || number == SIGCHLD)
		return MAX(number, 0);

	bool shared = was_shared(relay, &info);

	/* What the command itself sends is meant for its parent or its children. */
	if (command && info.si_pid == command)
		return number;
	/* It may have left our group. */
	if (is_running && (!shared || getpgid(command) != getpgrp()))
		kill(command, number);
	if (!relay->stop && asks_for_end(relay, number, command)) {
		relay->stop = number;
		relay->stop_was_shared = shared;
	}
	return number;
}

int relay_wait(struct relay *relay, pid_t command, double seconds)
{
	return take(relay, command, command, seconds);
}

void relay_finish(struct relay *relay, pid_t command)
{
	while (take(relay, command, false, 0))
		;
}

void die_of_signal(int number)
{
	enum { EXIT_BY_SIGNAL = 128 };

	fflush(NULL);
	prctl(PR_SET_DUMPABLE, 0);
	signal(number, SIG_DFL);
	raise(number);
	/* The first process of a container is immune. */
	_exit(EXIT_BY_SIGNAL + number);
}
