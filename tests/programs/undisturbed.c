/*
 * Usage: undisturbed CASE SECONDS. Does what a sampler that stops its threads could disturb, with
 * no retry, and exits with 1 and a message as soon as anything differs from a run that is left
 * alone.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define NEED(condition) need(condition, #condition)

enum { BLOCK = 1 << 20, THREADS = 3, STATUS = 42 };

static double deadline;
static unsigned char pattern[BLOCK];
static char **arguments;

static void need(bool holds, const char *what)
{
	if (holds)
		return;
	fprintf(stderr, "not so: %s (%s)\n", what, strerror(errno));
	_exit(1);
}

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static __attribute__((noinline)) void spin(double seconds)
{
	for (double end = now() + seconds; now() < end;)
		for (volatile int i = 0; i < 200; i++)
			;
}

static void *spin_for_ever(void *unused)
{
	while (now() < deadline + 10)
		spin(1);
	return unused;
}

static int status_of(pid_t child, int options)
{
	int status;

	NEED(waitpid(child, &status, options) == child);
	return status;
}

/* The kernel restarts none of these. Most of the waits end at once, so that it mostly runs. */
static void waits(void)
{
	int set = epoll_create1(0);
	struct epoll_event event;
	sigset_t none;

	sigemptyset(&none);
	for (int round = 0; now() < deadline; round++) {
		spin(round % 7 * 5e-6);
		NEED(sigtimedwait(&none, NULL, &(struct timespec){ 0, 1000 }) < 0 &&
		     errno == EAGAIN);
		NEED(!epoll_pwait2(set, &event, 1, &(struct timespec){ 0, 1000 }, &none) ||
		     errno == ENOSYS);
	}
}

static void reads(void)
{
	int zeros = open("/dev/zero", O_RDONLY);

	while (now() < deadline) {
		NEED(read(zeros, pattern, BLOCK) == BLOCK);
		NEED(getrandom(pattern, BLOCK / 16, 0) == BLOCK / 16);
	}
}

static void receive_blocks(int socket)
{
	static unsigned char block[BLOCK];

	for (ssize_t count; (count = recv(socket, block, BLOCK, MSG_WAITALL));)
		NEED(count == BLOCK && !memcmp(block, pattern, BLOCK));
	_exit(0);
}

static void writes(void)
{
	int ends[2], file = memfd_create("pattern", 0);
	struct iovec pieces[] = { { pattern, 1000 },
				  { pattern, 0 },
				  { pattern + 1000, BLOCK / 2 - 1000 },
				  { pattern + BLOCK / 2, BLOCK / 2 } };

	NEED(getrandom(pattern, BLOCK, 0) == BLOCK && write(file, pattern, BLOCK) == BLOCK);
	NEED(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));

	pid_t reader = fork();

	close(ends[!reader]);
	if (!reader)
		receive_blocks(ends[0]);
	while (now() < deadline) {
		NEED(write(ends[1], pattern, BLOCK) == BLOCK);
		NEED(send(ends[1], pattern, BLOCK, 0) == BLOCK);
		NEED(writev(ends[1], pieces, 4) == BLOCK);
		NEED(sendfile(ends[1], file, &(off_t){ 0 }, BLOCK) == BLOCK);
	}
	close(ends[1]);
	NEED(!status_of(reader, 0));
}

static volatile int *handled;

static void handle(int number, siginfo_t *info, void *context)
{
	(void)number, (void)context;
	NEED(info->si_code == SI_QUEUE && info->si_value.sival_int == *handled);
	++*handled;
}

/* Each has its number, and the next is sent once it has been handled. */
static void signals(void)
{
	handled =
		mmap(NULL, sizeof(int), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	sigaction(SIGRTMIN, &(struct sigaction){ .sa_sigaction = handle, .sa_flags = SA_SIGINFO },
		  NULL);

	pid_t child = fork();

	/* A signal meets a stop mostly while the rest of a call is made. */
	if (!child)
		for (int zeros = open("/dev/zero", O_RDONLY);; spin(5e-6))
			NEED(now() < deadline + 10 &&
			     (read(zeros, pattern, BLOCK / 16) > 0 || errno == EINTR));
	for (int sent = 0; now() < deadline; sent++) {
		NEED(!sigqueue(child, SIGRTMIN, (union sigval){ .sival_int = sent }));
		while (*handled == sent)
			NEED(now() < deadline + 10);
	}
	kill(child, SIGTERM);
	NEED(status_of(child, 0) == SIGTERM);
}

static void jobs(void)
{
	volatile long *progress =
		mmap(NULL, sizeof(long), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	pid_t child = fork();

	if (!child)
		for (;; ++*progress)
			NEED(now() < deadline + 10);
	while (now() < deadline) {
		spin(200e-6);
		kill(child, SIGSTOP);
		NEED(status_of(child, WUNTRACED) == W_STOPCODE(SIGSTOP));

		long stopped_at = *progress;

		spin(100e-6);
		NEED(*progress == stopped_at);
		kill(child, SIGCONT);
		NEED(WIFCONTINUED(status_of(child, WCONTINUED)));
	}
	kill(child, SIGKILL);
	NEED(status_of(child, 0) == SIGKILL);
}

static void *end_process(void *by_exec)
{
	spin(0.02);
	if (by_exec)
		execl(arguments[0], arguments[0], "status", "0", NULL);
	_exit(STATUS);
}

/* Processes whose threads all run when one of them exits, or calls exec. */
static void ends(void)
{
	for (int round = 0; now() < deadline; round++) {
		pid_t child = fork();
		pthread_t thread;

		for (int i = 0; !child && i < THREADS; i++)
			pthread_create(&thread, NULL, i ? spin_for_ever : end_process,
				       round % 3 ? &thread : NULL);
		if (!child)
			_exit(!spin_for_ever(NULL));
		NEED(status_of(child, 0) == W_EXITCODE(STATUS, 0));
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} cases[] = { { "waits", waits },     { "reads", reads }, { "writes", writes },
		      { "signals", signals }, { "jobs", jobs },	  { "ends", ends } };

	NEED(argc == 3);
	arguments = argv;
	deadline = now() + strtod(argv[2], NULL);
	for (size_t i = 0; i < sizeof(cases) / sizeof(*cases); i++) {
		if (!strcmp(argv[1], cases[i].name)) {
			cases[i].run();
			return 0;
		}
	}
	return STATUS;
}
