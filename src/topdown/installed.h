/* The metrics and events that the installed perf has for this machine's CPU: perf list -j, since
 * Linux 6.2. */
#ifndef TOPDOWN_INSTALLED_H
#define TOPDOWN_INSTALLED_H

#include "topdown/constants.h"

/* For that kind of core, which may be NULL. NULL unless they go deeper than the built-in ones. */
struct definitions *installed_definitions(const char *pmu);
/* As constants_bind(), with what this machine tells. */
void installed_bind_constants(struct binding *binding, const struct constants *given);
/* The event by its code, as perf takes it after -e; NULL if perf does not list it. For the caller
 * to free. */
char *installed_event(const char *name, const char *pmu);

#endif
