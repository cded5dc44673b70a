/* The command that we run. It inherits what it would without us, but for where its output goes. */
#ifndef COLLECT_CHILD_H
#define COLLECT_CHILD_H

#include <stdio.h>
#include <sys/resource.h>

#include "base/error.h"
#include "collect/relay.h"
#include "counts/ending.h"

struct launch {
	char *const *command; /* ends in NULL */
	bool output_to_stderr; /* so that standard output is the report's alone */
	bool with_runtime_flags; /* in its environment */
	FILE *error_file; /* if not NULL, it gets the standard error, and /dev/null the rest */
};

/* Zeroed, there is none. */
struct child {
	pid_t pid; /* 0 once it has been waited for */
	int channel; /* a byte to it lets it start; an errno from it says that it could not */
	struct rusage used; /* once it has been waited for */
};

/* It waits for child_release(), so that the counters can be opened on it first. */
int child_fork(struct child *child, const struct launch *launch, const struct relay *relay,
	       struct error *error);
/* Returns 0, or the errno with which it could not be run. */
int child_release(struct child *child);
/* Makes one that has not been released end without running. */
void child_cancel(struct child *child);
/* It stays a zombie, whose files in /proc can still be read. */
bool child_has_ended(const struct child *child);
/* Returns whether it has ended, and then says how. It does not wait. */
bool child_reap(struct child *child, struct ending *ending);

#endif
