/* Short texts that the terminal, the page and the workbook show alike. */
#ifndef RENDER_PHRASES_H
#define RENDER_PHRASES_H

#include "base/number_format.h"
#include "report/report.h"

/* In the unit that people read: a second's worth where Time is a clock. */
struct number_text phrase_throughput(const struct workload *workload, double throughput);
/* These return strings for the caller to free. "perf.data, cpu_core" */
char *phrase_title(const struct workload *workload);
/* "14.2 s elapsed, 142 intervals, IPC 0.61" */
char *phrase_extent(const struct workload *workload);
/* "fitted to this run itself" */
char *phrase_model(const struct workload *workload);
/* A part's name; a phase's with its times. */
char *phrase_part(const struct workload *whole, const struct workload *part);
/* The name of its cause, with one name for events that count the same. NULL unless the whole has a
 * verdict. For the caller to free. */
char *phrase_phase_cause(const struct workload *whole, const struct workload *phase);
/* What stands after "Bound by"; NULL for no category. */
const char *phrase_category(enum category category);
/* A sentence on a run that failed, was killed or was cut; NULL for any other, and for a part. */
char *phrase_ending(const struct workload *workload);

#endif
