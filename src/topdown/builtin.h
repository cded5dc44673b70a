/* The definitions that need no file. */
#ifndef TOPDOWN_BUILTIN_H
#define TOPDOWN_BUILTIN_H

#include "counts/cpu.h"
#include "topdown/definitions.h"

/* For that kind of the CPU's cores; pmu may be NULL. Compiled, and the caller's to free. */
struct definitions *builtin_definitions(const struct cpu *cpu, const char *pmu);
/* Whether counting this event hints at that core. */
bool builtin_is_sign(enum core core, const char *canonical);

#endif
