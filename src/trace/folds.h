/*
 * The folds of a trace's rows that a report needs: the call tree, the parts of --by, and the
 * threads' timeline. Rows are folded as they come, whether from a source or from a saved recording.
 * They are not kept, as those of an hour would take more memory than all else.
 */
#ifndef TRACE_FOLDS_H
#define TRACE_FOLDS_H

#include "trace/journal.h"
#include "trace/part_sums.h"
#include "trace/windows.h"

/* Zero it and set the first four, which it borrows. */
struct folds {
	struct windows *windows;
	struct machine *machine;
	struct calls *calls;
	enum scope by; /* BY_NOTHING if no parts are wanted, and so no call tree */
	bool has_no_threads; /* the source does not tell them apart */
	struct journal *journal; /* that saves the rows, or NULL */
	struct part_sums parts; /* unless they are code */
	double runnable[WALL_DISK]; /* by state, the ns that the samples of a clock are to share */
};

/* The columns of its state must be open. */
int folds_add(struct folds *folds, const struct trace_row *row, struct error *error);
void folds_add_to_part(struct folds *folds, uint32_t part, enum wall_column state, double ns);
/* Divides the time in which threads could run among the stacks and CPUs of that column's
 * samples. */
void folds_share_runnable(struct folds *folds, uint32_t clock);
/* Gives the parts that are threads, processes or cgroups their names and their last numbers. */
int folds_name_parts(struct folds *folds, struct error *error);

/* Elsewhere that fold would slow the reading of every sample. */
static inline bool folds_have_programs(const struct folds *folds)
{
	return !folds->has_no_threads && (folds->by == BY_COMMAND || !folds->windows->length);
}

#endif
