/* What to do after reading a report. */
#ifndef RENDER_NEXT_STEP_H
#define RENDER_NEXT_STEP_H

#include "report/workload.h"

/* Both strings are NULL if there is no step. */
struct next_step {
	char *purpose; /* "find the hotspots" */
	char *command;
	bool is_pattern; /* the reader must complete the command, so it is a part of the sentence */
};

/* There is none for a part. It is never the command that made the report. */
struct next_step next_step_of(const struct workload *workload);
/* The same, but none under a list of functions or lines, which is as far as a report goes. */
struct next_step next_step_for_people(const struct workload *workload);
/* What joins the purpose to the command. */
const char *next_step_joint(const struct next_step *next);
void next_step_free(struct next_step *next);

#endif
