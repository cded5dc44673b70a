/* A workload's verdict in words. */
#ifndef RENDER_ANSWER_H
#define RENDER_ANSWER_H

#include "report/workload.h"

/* All but the first may be NULL. */
struct answer_text {
	char *summary; /* a sentence or two */
	char *worth; /* what fixing the cause would bring */
	char *evidence; /* of why the code is slow */
	char *agreement; /* what a second method says */
	char *doubts; /* why confidence is not higher */
	const char *advice;
};

struct answer_text answer_of(const struct workload *workload);
void answer_free(struct answer_text *answer);

#endif
