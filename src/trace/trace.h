/*
 * A trace takes the observations of any sampled source, in order of time. It gives the recording
 * its slices, its parts, its call tree and its threads' timeline.
 */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

#include "trace/wall_clock.h"

struct trace_options {
	enum scope by; /* as the user asked; without that, the parts are functions */
	/*
	 * 0 for the trace of a program that is polled. That one cuts no slices, has the columns of
	 * trace/row.h, and gets its samples apart from its states, so they need not be in order.
	 */
	double window_ms;
	bool has_no_stacks;
	struct symbol_search search;
};

/* It must not move. It borrows the recording and the batcher. */
struct trace {
	struct recording *recording;
	struct calls *calls; /* the recording's, once it is finished with any stacks */
	struct machine machine;
	struct windows windows;
	struct folds folds;
	struct wall_clock wall;
	bool parts_were_asked_for, has_no_stacks;
	bool is_of_machine; /* and not of one program */
	struct weighed {
		double span, elapsed, cpu; /* in ns: the run, the time in which any thread could
					      run, and their CPU time */
	} weighed; /* as of the last stretch whose samples were weighed */
	bool has_gaps; /* samples were lost or throttled, or the exits of threads are missing */
};

void trace_init(struct trace *trace, struct recording *recording, struct batcher *batcher,
		struct trace_options options);
/* Adds a column for an event's samples, whose number is how many there were. */
int trace_add_column(struct trace *trace, struct span name, uint32_t group, struct error *error);
int trace_observe(struct trace *trace, const struct observation *seen, struct error *error);
/* Lets the samples so far share the elapsed time so far, if a stretch is over. The owner of a
 * polled trace calls it. */
void trace_weigh(struct trace *trace);
/* For a sample that spots_want() has chosen. The snapshot has the registers, and may be NULL. */
void trace_add_spot(struct trace *trace, const struct sample_id *id, uint64_t address,
		    double weight, const struct snapshot *snapshot);
/* Emits the last slice and the parts. */
int trace_finish(struct trace *trace, struct error *error);
void trace_free(struct trace *trace);

#endif
