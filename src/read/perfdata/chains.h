/* The same stacks come again and again, and those of batches go straight to their weight in the
 * call tree. */
#ifndef READ_PERFDATA_CHAINS_H
#define READ_PERFDATA_CHAINS_H

#include "read/perfdata/sample_batches.h"
#include "read/perfdata/stacks.h"

/* Adds each to the call tree. It may leave any stack in hand. */
void chains_charge(struct stacks *stacks, const struct batched_sample *first,
		   const struct batched_sample *end);

#endif
