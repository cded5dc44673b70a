/* The definitions that need no file. */
#ifndef TOPDOWN_BUILTIN_H
#define TOPDOWN_BUILTIN_H

#include "counts/recording.h"
#include "topdown/definitions.h"

/* Of the trees for x86. */
enum { BUILTIN_LEVELS = 2 };

/* For that kind of the CPU's cores; pmu may be NULL. Compiled, and the caller's to free. */
struct definitions *builtin_definitions(const struct cpu *cpu, const char *pmu);
/* The same, with any deeper nodes whose shares the recording has as they were printed. */
struct definitions *builtin_definitions_for(const struct cpu *cpu, const char *pmu,
					    const struct recording *recording);
/* Whether counting this event hints at that core. */
bool builtin_is_sign(enum core core, const char *canonical);

#endif
