/* What is recorded in the place of a command: some processes, a cgroup, or the whole machine. */
#ifndef COLLECT_SCOPE_H
#define COLLECT_SCOPE_H

#include "base/error.h"
#include "collect/proc.h"
#include "counts/recording.h"

/* At most one of these is set. Zeroed, it is a command. */
struct run_scope {
	struct numbers processes;
	const char *cgroup;
	bool all_cpus;
};

/* Appends the processes that it has now. */
void scope_list(const struct run_scope *scope, struct numbers *processes);
/* Fails, and says why, unless it has any and they can be seen. */
int scope_check(const struct run_scope *scope, struct error *error);
/* Whether it was of processes that have all ended. */
bool scope_has_ended(const struct run_scope *scope);
/* For the head of a report, and for the caller to free. NULL for a command. */
char *scope_title(const struct run_scope *scope);

static inline enum watched scope_watched(const struct run_scope *scope)
{
	if (scope->all_cpus)
		return WATCHED_MACHINE;
	return scope->processes.count || scope->cgroup ? WATCHED_PROCESSES : WATCHED_COMMAND;
}

#endif
