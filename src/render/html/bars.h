/* Trees of shares as nested bars: a child lies under its parent, and is as wide as its share. */
#ifndef RENDER_HTML_BARS_H
#define RENDER_HTML_BARS_H

#include <stdio.h>

#include "report/report.h"

void chart_tree(FILE *out, const struct tree *tree, int level);
/* With top-down, or else the cost table, under the running share. Returns what that is, or NULL. */
const char *chart_walltime(FILE *out, const struct workload *workload);

#endif
