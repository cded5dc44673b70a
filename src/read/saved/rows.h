/* Gives a trace the threads, stacks and rows that trace/journal.c has saved. */
#ifndef READ_SAVED_ROWS_H
#define READ_SAVED_ROWS_H

#include "read/source.h"

/* In recordings that were joined, the numbers start again. Zeroed, it has no trace yet. */
struct saved_trace {
	struct trace *trace; /* it owns that */
	uint32_t recordings; /* how many have begun */
	VECTOR(uint32_t) modules, locations, frames; /* by their numbers in the file */
	uint32_t tie, peer; /* the numbers + 1 of those that the last such lines were of */
	bool is_damaged;
	bool has_lanes; /* of version 1, which stand in for the parts of threads */
};

/* text is what follows the kind of the line. */
int saved_rows_take(struct saved_trace *saved, struct span kind, struct span text,
		    struct error *error);
void saved_trace_free(struct saved_trace *saved);

/* These take fields off the text. This one gives NO_NAME unless there is a number no greater than
 * that. */
uint32_t saved_number(struct span *text, size_t most);
/* NaN unless it is a number, and not negative. */
double saved_amount(struct span *text);
/* A signature, and triples of function, file and line. Returns the location of those names. */
uint32_t saved_names(struct code *code, struct span module_path, enum owner owner,
		     struct span text);
/* The numbers of a frame, its parent and its location. NO_FRAME if they are out of order. */
uint32_t saved_frame(struct saved_trace *saved, struct span *text);

#endif
