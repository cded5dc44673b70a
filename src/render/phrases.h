/* Short texts that the terminal, the page and the workbook show alike. */
#ifndef RENDER_PHRASES_H
#define RENDER_PHRASES_H

#include "base/number_format.h"
#include "report/report.h"

/* In the unit that people read: a second's worth where Time is a clock. */
struct number_text phrase_throughput(const struct workload *workload, double throughput);
/* These return strings for the caller to free. "14.2 s elapsed, 142 intervals, IPC 0.61" */
char *phrase_extent(const struct workload *workload);
/* "fitted to this run itself" */
char *phrase_model(const struct workload *workload);
/* "fewer would help", "symptom" */
char *phrase_ceiling(const struct workload *workload, const struct ceiling *ceiling);
char *phrase_what_if(const struct workload *workload, const struct what_if *what_if);
/* "8.35% missed, 16.4 MPKI"; NULL if nothing is known. */
char *phrase_measured(const struct cost_row *line);
/* In percent: "27-37" */
char *phrase_range(struct range share);
/* A part's name; a phase's with its times. */
char *phrase_part(const struct workload *whole, const struct workload *part);
/* NULL under a whole that has no verdict. Of twin events, always the same. */
const char *phrase_phase_cause(const struct workload *whole, const struct workload *phase);
/* The title of a row of the wall-clock tree. */
const char *phrase_state(const struct walltime_rows *rows, enum wall_node node);
/* "cycles" or "CPU time"; the line may be NULL. */
const char *phrase_cost_basis(const struct cost_table *cost_table, const struct cost_row *line);
/* What a node is a share of: "slots". NULL if its unit does not say. */
const char *phrase_whole(const struct node *node);
/* What the cycles are that a cost table does not explain. */
const char *phrase_rest(const struct costs_rows *rows);
/* What stands after "Bound by"; NULL for no category. */
const char *phrase_category(enum category category);

/* Fitted to a few samples or a steady run, every ceiling is just the run's own throughput. */
bool ceilings_are_known(const struct workload *workload);
/* Unasked, they give way to better evidence, and a self-fit gives way to them. */
bool walltime_is_shown(const struct workload *workload);
bool cost_table_is_shown(const struct workload *workload);
bool ceilings_are_shown(const struct workload *workload);
/* A page has room for them beside better evidence too, if they say anything. */
bool ceilings_are_drawn(const struct workload *workload);
/* The cause's own list of functions is left out where the hotspots tell the same. */
bool where_is_shown(const struct workload *workload);
/* Whether a row belongs in the ranking that people see. */
bool ceiling_is_shown(const struct ceiling *ceiling, bool verbose);
/* The roofline's finding, unless the verdict overrules it; else NULL. */
const struct ceiling *ceiling_of_verdict(const struct workload *workload);
/* The same for the full list of top-down nodes and metrics; level 0 is all. */
bool node_is_listed(const struct tree *tree, uint32_t node, int level);
/* A sentence on a run that failed, was killed or was cut; NULL for any other, and for a part. */
char *phrase_ending(const struct workload *workload);

#endif
