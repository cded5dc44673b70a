/* Why a workload has no verdict, in words, and what can be said instead. */
#ifndef RENDER_NO_VERDICT_H
#define RENDER_NO_VERDICT_H

#include "report/workload.h"

/* Appends a sentence or two, as text_append() does. */
void no_verdict_tell(char **text, const struct workload *workload);

/* Whether much of its time has no samples, and may be the kernel's as well as a wait. */
bool workload_is_partly_sampled(const struct workload *workload);

#endif
