/* How a run ended, and whether its recording has all of it. */
#ifndef COUNTS_ENDING_H
#define COUNTS_ENDING_H

#include "base/span.h"

/* Zeroed, nothing is known to be amiss. */
struct ending {
	bool is_of_command; /* we ran one, and the next two say how it ended */
	int status;
	int signal; /* that killed it, or 0. perf stat's text tells this too */
	int stopped_by; /* a signal that asked it to end early, or 0 */
	bool is_cut; /* the recording stops before the run did */
};

/* Whether the command itself failed, was killed or was interrupted. */
static inline bool ending_is_bad_exit(const struct ending *ending)
{
	return ending->status || ending->signal || ending->stopped_by;
}

/* Whether the counts may be of less than the whole work. */
static inline bool ending_is_bad(const struct ending *ending)
{
	return ending_is_bad_exit(ending) || ending->is_cut;
}

/* Of a bad one: "was killed by signal 11 (SIGSEGV)", for the caller to free. */
char *ending_words(const struct ending *ending);
/* The signal, if the line is the one in which perf stat says that its command was killed; else
 * 0. */
int signal_in_message(struct span line);

#endif
