/* Watches a live program: where its elapsed time goes, and in which function or thread. */
#ifndef COLLECT_POLLER_H
#define COLLECT_POLLER_H

#include "collect/usage.h"
#include "pmu/group.h"

struct poller;

/*
 * target has the threads of that process, or is NULL if they are not to be sampled. With stacks,
 * the parts are functions unless the recording asks for others. Times are those of
 * proc_now().
 */
struct poller *poller_open(pid_t process, const struct target *target, bool with_stacks,
			   struct recording *recording);
void poller_start(struct poller *poller, double now);
/* Adds what its children have used so far, all of which a process gets once it waits for them. */
void poller_add_children(const struct poller *poller, struct usage *usage);
/* Looks at the program if that is due, and returns when it is due next. */
double poller_poll(struct poller *poller);
/* Gives it the states so far, and raises its totals to what the threads were seen to have. */
void poller_complete(struct poller *poller, struct usage *usage);
/* Emits the parts, and warns of what could not be seen. */
int poller_finish(struct poller *poller, const struct sink *sink, struct error *error);
void poller_close(struct poller *poller);

#endif
