/*
 * Usage: signals FILE [wait]
 * Appends what it inherited, and "ready". With "wait", it then lists its signals until they stop.
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

static void print_inherited(FILE *out)
{
	struct sigaction action;
	struct rlimit limit;
	sigset_t mask;

	sigprocmask(SIG_BLOCK, NULL, &mask);
	for (int number = 1; number < SIGRTMAX; number++)
		if (!sigaction(number, NULL, &action))
			fprintf(out, "%d%d", action.sa_handler == SIG_IGN,
				sigismember(&mask, number));
	for (int resource = 0; resource < RLIM_NLIMITS; resource++)
		if (!getrlimit(resource, &limit))
			fprintf(out, " %llu", (unsigned long long)limit.rlim_cur);
	for (int fd = 0; fd < 100; fd++)
		if (fcntl(fd, F_GETFD) >= 0 && fd != fileno(out))
			fprintf(out, " fd%d", fd);
	fputc('\n', out);
}

int main(int argc, char **argv)
{
	FILE *out = fopen(argv[1], "a");
	sigset_t all;

	print_inherited(out);
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	fputs("ready\n", out);
	fflush(out);
	for (int number, seconds = 20;
	     argc > 2 &&
	     (number = sigtimedwait(&all, NULL, &(struct timespec){ seconds, 500000000 })) > 0;
	     seconds = 0)
		fprintf(out, "got %d\n", number);
	return fclose(out);
}
