/* From stacks that are known by their names and sums to a recording without time. */
#ifndef READ_SUMMED_SUMS_H
#define READ_SUMMED_SUMS_H

#include "read/source.h"

struct stack_sums {
	struct source *source;
	struct trace trace;
	struct stack stack;
	struct named_location named;
	VECTOR(double) each; /* by column: what one sample stands for */
	size_t skipped, first_skipped;
};

void stack_sums_init(struct stack_sums *sums, struct source *source);
/* Starts an event, to which the stacks after it belong. */
int stack_sums_event(struct stack_sums *sums, struct span name, struct error *error);
/* The leaf comes first. The module may be empty. */
void stack_sums_push(struct stack_sums *sums, struct span function, struct span module,
		     bool is_kernel);
/* Ends the stack. */
int stack_sums_add(struct stack_sums *sums, double value, struct error *error);
void stack_sums_skip(struct stack_sums *sums, size_t line);
/* Frees it, and hands the sums on unless status says that reading failed. */
int stack_sums_finish(struct stack_sums *sums, int status, struct error *error);

#endif
