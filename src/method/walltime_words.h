/* The walltime method's sentences, table and next step. */
#ifndef METHOD_WALLTIME_WORDS_H
#define METHOD_WALLTIME_WORDS_H

#include "method/walltime.h"

/* The title of a row of the tree of states. */
const char *walltime_title(const struct walltime_rows *rows, enum wall_node node);
bool walltime_is_mostly_unobserved(const struct walltime_rows *rows);

#endif
