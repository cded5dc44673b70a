/*
 * The metrics that perf stat derives and prints beside the counts. Since 6.5 its default output has
 * top-down shares in place of the events behind them.
 */
#ifndef READ_STAT_METRIC_H
#define READ_STAT_METRIC_H

#include "read/stat/row.h"

/* Notes the metric in the row, if it is one of use. unit is as in "%  tma_retiring". */
void row_take_metric(struct span value, struct span unit, struct row *row);
/* Whether the name is a known node's; if so, that becomes the row's metric. */
bool row_take_node(struct span name, struct row *row);
void row_take_metric_value(struct span text, double scale, struct row *row);
/* Whether the text is as "TopdownL1 (cpu_core)"; if so, the row becomes a heading. */
bool row_take_heading(struct span text, struct row *row);
/* Of a metric from METRIC_ALL_SLOTS on: "Backend_Bound". */
const char *metric_node(uint8_t metric);

#endif
