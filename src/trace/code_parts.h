/* Ends a call tree: gives it to the recording, and folds it into modules, functions or lines. */
#ifndef TRACE_CODE_PARTS_H
#define TRACE_CODE_PARTS_H

#include "counts/batcher.h"
#include "counts/recording.h"
#include "trace/calls.h"

/* The recording owns the calls from now on, and is warned of what has no name. */
void code_parts_adopt(struct recording *recording, struct calls *calls);
/*
 * Does nothing unless the recording's parts are code. The columns are as in part_sums_emit(). Where
 * functions were asked for, one that only calls others is a part too.
 */
int code_parts_emit(struct recording *recording, const struct count *columns, bool are_sampled,
		    bool were_asked_for, struct batcher *batcher, struct error *error);

#endif
