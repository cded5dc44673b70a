/* Watches a live program: where its elapsed time goes, and in which function or thread. */
#ifndef COLLECT_OBSERVER_H
#define COLLECT_OBSERVER_H

#include "collect/group.h"
#include "collect/usage.h"

struct observer;

/*
 * target has the threads of that process, or is NULL if they are not to be sampled. With stacks,
 * the parts are functions unless the recording asks for others. Times are those of
 * monotonic_seconds().
 */
struct observer *observer_open(pid_t process, const struct target *target, bool with_stacks,
			       struct recording *recording);
void observer_start(struct observer *observer, double now);
/* Adds what its children have used so far, all of which a process gets once it waits for them. */
void observer_add_children(const struct observer *observer, struct usage *usage);
/* Looks at the program if that is due, and returns when it is due next. */
double observer_poll(struct observer *observer);
/* Gives it the states so far, and raises its totals to what the threads were seen to have. */
void observer_complete(struct observer *observer, struct usage *usage);
/* Emits the parts, and warns of what could not be seen. */
int observer_finish(struct observer *observer, const struct sink *sink, struct error *error);
void observer_close(struct observer *observer);

#endif
