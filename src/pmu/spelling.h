/* Events as every perf since 6.1 takes them, whether or not it knows the CPU. */
#ifndef PMU_SPELLING_H
#define PMU_SPELLING_H

#include "base/memory.h"
#include "counts/cpu.h"

/* kind is the PMU on a hybrid CPU, and else NULL. The results are the arena's. */
const char *spelt_by_name(const char *event, const char *kind, struct arena *arena);
/* By its code, where some perf lacks the name. perf rejects a whole list for one such. */
const char *spelt_for_perf(const char *event, const char *kind, enum core core,
			   struct arena *arena);

#endif
