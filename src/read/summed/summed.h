/* Texts that have only the sums of samples: folded stacks, and a saved perf report --stdio. */
#ifndef READ_SUMMED_SUMMED_H
#define READ_SUMMED_SUMMED_H

#include "read/source.h"

/* By all that is buffered, since one line could be anybody's. */
bool folded_recognises(const struct source *source);
int folded_read(struct source *source, struct error *error);

enum match perf_report_recognises(struct span line);
int perf_report_read(struct source *source, struct error *error);

#endif
