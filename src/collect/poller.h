/* Watches a running program, and gives a trace what the polls and the samples show of it. */
#ifndef COLLECT_POLLER_H
#define COLLECT_POLLER_H

#include "base/output.h"
#include "collect/scope.h"
#include "collect/usage.h"
#include "pmu/group.h"

struct poller_options {
	const struct run_scope *scope;
	const struct numbers
		*processes; /* that it has at the start; or our child, which has yet to start */
	bool with_stacks; /* the parts are then functions, unless the recording asks for others */
	bool has_runtime_flags; /* as in struct launch */
	const struct target *sampled; /* their threads, or NULL for no samples */
	const struct output *saved; /* gets the trace as it grows; or NULL */
	bool keeps_history;
};

enum poller_moment {
	MOMENT_BEFORE_WAIT, /* the next call comes as soon as there is a signal */
	MOMENT_BEFORE_OUTPUT, /* which may block, so no thread is stopped now */
	MOMENT_LAST, /* the program is about to be gone */
};

struct poller;

/* It borrows the recording and the sink. Times are those of proc_now(). */
struct poller *poller_open(const struct poller_options *options, struct recording *recording,
			   const struct sink *sink);
int poller_start(struct poller *poller, double now, struct error *error);
/* When poller_work() has something to do next. */
double poller_due(const struct poller *poller);
/* Polls and reads the samples, as far as that is due or SIGCHLD has come. */
int poller_work(struct poller *poller, enum poller_moment moment, struct error *error);
/* Whether the last poll found that the first threads of those processes have ended. */
bool poller_saw_end(const struct poller *poller);
/* At the end of an interval: gives it the states so far, and raises its totals to what was seen. */
int poller_complete(struct poller *poller, struct usage *usage, struct error *error);
/* Emits the parts, and warns of what could not be seen. */
int poller_finish(struct poller *poller, struct error *error);
void poller_close(struct poller *poller);

#endif
