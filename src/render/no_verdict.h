/* Why a workload has no verdict, in words, and what can be said instead. */
#ifndef RENDER_NO_VERDICT_H
#define RENDER_NO_VERDICT_H

#include "report/workload.h"

/* Appends a sentence or two, as text_append() does. */
void no_verdict_tell(char **text, const struct workload *workload);

#endif
