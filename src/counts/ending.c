#include "counts/ending.h"

#include <signal.h>

#include "base/memory.h"

static const struct {
	int number;
	const char *name, *message; /* as psignal() words it */
} signals[] = {
	{ SIGHUP, "SIGHUP", "Hangup" },
	{ SIGINT, "SIGINT", "Interrupt" },
	{ SIGQUIT, "SIGQUIT", "Quit" },
	{ SIGILL, "SIGILL", "Illegal instruction" },
	{ SIGTRAP, "SIGTRAP", "Trace/breakpoint trap" },
	{ SIGABRT, "SIGABRT", "Aborted" },
	{ SIGBUS, "SIGBUS", "Bus error" },
	{ SIGFPE, "SIGFPE", "Floating point exception" },
	{ SIGKILL, "SIGKILL", "Killed" },
	{ SIGSEGV, "SIGSEGV", "Segmentation fault" },
	{ SIGPIPE, "SIGPIPE", "Broken pipe" },
	{ SIGALRM, "SIGALRM", "Alarm clock" },
	{ SIGTERM, "SIGTERM", "Terminated" },
	{ SIGXCPU, "SIGXCPU", "CPU time limit exceeded" },
	{ SIGXFSZ, "SIGXFSZ", "File size limit exceeded" },
	{ SIGSYS, "SIGSYS", "Bad system call" },
};

static char *by_signal(const char *what, int number)
{
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (signals[i].number == number)
			return xasprintf("%s by signal %d (%s)", what, number, signals[i].name);
	return xasprintf("%s by signal %d", what, number);
}

char *ending_words(const struct ending *ending)
{
	if (ending->signal)
		return by_signal("was killed", ending->signal);
	if (ending->status)
		return xasprintf("failed with exit status %d", ending->status);
	return ending->stopped_by ? by_signal("was interrupted", ending->stopped_by)
				  : xstrdup("is cut short");
}

/* "./app: Segmentation fault" */
int signal_in_message(struct span line)
{
	struct span program = span_word(&line);

	if (program.length < 2 || program.at[program.length - 1] != ':')
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(signals); i++)
		if (span_is(span_trim(line), signals[i].message))
			return signals[i].number;
	return 0;
}
