/*
 * A sample's stack, in whichever way it was recorded: by frame pointers, as a copy of the user's
 * stack, in the last branch records, or with its user part deferred to a later record.
 */
#ifndef READ_PERFDATA_STACKS_H
#define READ_PERFDATA_STACKS_H

#include "read/perfdata/attr.h"
#include "read/perfdata/queue.h"
#include "stacks/unwind.h"
#include "trace/trace.h"

#define STACK_FIELD_TYPES \
	(PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER)

/* The fields of a sample, in its record. Those that it has not are empty. */
struct stack_fields {
	struct cursor chain, branches, registers, memory;
	uint64_t register_mask;
	bool is_copied; /* the sample is of a thread in which the user's stack was to be copied */
};

/* Zero it, and set the trace, which it borrows, and the unwinder's code. */
struct stacks {
	struct trace *trace;
	struct unwinder unwinder;
	VECTOR(struct located) located;
	struct charged *charged; /* of chains.c */
	struct stack stack; /* of the sample in hand */
	uint32_t leaf, frame; /* the location of its own address, and where it ends in the tree */
	uint32_t spot_column; /* the number + 1 of the event whose samples may be spots; or 0 */
	uint64_t cookie; /* not 0 if its user part is still to come */
	VECTOR(struct deferral) deferrals; /* numbered like the machine's threads */
};

/* Takes the fields that follow the raw data. */
void stack_fields_parse(struct stack_fields *fields, const struct attr *attr, struct cursor *body);
/* It has no maps yet, and no registers unless those are of 64 bits. */
struct snapshot stack_fields_snapshot(struct stack_fields fields);
/* Gives the item a copy of them, to wait in the queue. */
void stack_fields_pack(const struct stack_fields *fields, struct queue *queue,
		       struct queued_record *item);

uint32_t stacks_locate_in_kernel(struct stacks *stacks, uint64_t address);
/* Makes the item's stack the one in hand. */
void stacks_take(struct stacks *stacks, const struct queued_record *item, bool swapped);
/*
 * The frame in which the stack in hand ends. It is NO_FRAME if the user's part is still to come,
 * and the item's value then goes into the call tree with that.
 */
uint32_t stacks_frame(struct stacks *stacks, const struct queued_record *item, bool is_of_caller);
/* For a sample that stacks_want_spot(). */
void stacks_add_spot(struct stacks *stacks, const struct queued_record *item);
/* The body of a PERF_RECORD_CALLCHAIN_DEFERRED, of that thread. */
void stacks_take_deferred(struct stacks *stacks, struct cursor body, uint32_t pid, uint32_t tid);
void stacks_finish(struct stacks *stacks);
void stacks_free(struct stacks *stacks);

static inline bool stacks_want_spot(struct stacks *stacks, uint32_t column, bool in_kernel,
				    double value)
{
	return column + 1 == stacks->spot_column && !in_kernel &&
	       spots_want(&stacks->trace->calls->spots, value);
}

#endif
