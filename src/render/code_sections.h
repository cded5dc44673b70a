/* The sections, and the cells, that name places in the code. */
#ifndef RENDER_CODE_SECTIONS_H
#define RENDER_CODE_SECTIONS_H

#include "report/workload.h"

/* Where the verdict's cause arises, the hotspots and the hot lines. */
void code_sections_add(struct sections *out, const struct workload *workload);

/* The cells File, Line and Inlined, and the cell Called from. */
void code_add_line(struct sections *out, const struct hot_line *line);
void code_add_callers(struct sections *out, const struct neighbours *callers);
/* For a terminal: the last cell of a row. The module may be NULL. */
void code_add_brief(struct sections *out, const char *title, const char *function,
		    const char *module, bool is_named, const struct hot_line *line);
/* For a terminal: "called from main", or NULL if there are none. */
const char *code_aside(struct sections *out, const char *verb, const struct neighbours *neighbours);
/* What shares by that event are of, for a page. */
const char *code_weight_words(const struct event *event);

#endif
