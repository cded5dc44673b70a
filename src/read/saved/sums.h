/* Gives a recording the sums that a saved one has at its end: ties, starts and the samples'
 * weights. */
#ifndef READ_SAVED_SUMS_H
#define READ_SAVED_SUMS_H

#include "read/saved/rows.h"

#define SAVED_SUM_KINDS "tie peer place hand-overs deadlock program argument transfers elapsed note"

/* As saved_rows_take(). */
void saved_sums_take(struct saved_trace *saved, struct span kind, struct span text);

#endif
