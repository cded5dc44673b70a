/*
 * The samples of a recording, summed in a call tree of locations. Functions, lines, modules,
 * callers and flame graphs are all folds of it. Frames are known by their numbers, and a parent's
 * is less than its children's.
 */
#ifndef TRACE_CALLS_H
#define TRACE_CALLS_H

#include "stacks/runtimes/runtime.h"
#include "trace/history.h"
#include "trace/spots.h"

#define NO_FRAME UINT32_MAX

/* What a thread was doing, as far as its stack tells. */
enum activity {
	ACTIVITY_UNKNOWN,
	ACTIVITY_OWN_CODE,
	ACTIVITY_RUNTIME,
	ACTIVITY_WRAPPER, /* in the C library, on the way into a system call or out of it */
	ACTIVITY_COLLECTOR, /* this and the next are in the order of enum service, and cover all
			       that they call */
	ACTIVITY_COMPILER,
	ACTIVITY_KERNEL,
	ACTIVITY_SYSTEM_CALL,
	ACTIVITY_PAGE_FAULT,
	ACTIVITY_IDLE, /* a CPU that has nothing to run */
	ACTIVITY_COUNT
};

/* How much of a column the stacks that end in a frame have. */
struct weight {
	double value;
	uint32_t frame, next; /* the frame's next weight + 1, or 0 */
	uint32_t samples;
	uint16_t column;
	bool is_of_caller; /* as a wait is: by function, it belongs to the user's code above it */
	bool is_unweighed; /* it has grown since the last calls_weigh() */
};

struct frame {
	uint32_t weight; /* its first + 1, or 0 */
	/* From calls_settle() on. */
	uint32_t own; /* the nearest frame that is most the user's; it may be this one */
	uint8_t owner, activity; /* that frame's, and this one's */
	bool has_runtime; /* in user mode, below that frame */
};

struct calls {
	struct code code;
	struct keys index; /* of the frames: parent and location */
	VECTOR(struct frame) frames;
	VECTOR(struct weight) weights;
	VECTOR(uint32_t) unweighed; /* the numbers of those weights */
	VECTOR(struct weighing {
		double value; /* as of the last calls_weigh() */
		double elapsed; /* the ns that the samples of a clock stand for */
	}) weighings; /* by weight */
	bool is_weighed; /* threads ran side by side, so those differ from the values */
	VECTOR(uint32_t) events; /* by column */
	VECTOR(uint32_t) parts; /* by the recording's part, if that is code: its hottest location */
	VECTOR(uint32_t) path; /* the frames of the last stack, from its root */
	const struct runtime *servers[SERVICE_COUNT]; /* whose each service was, or NULL */
	struct history history;
	struct spots spots;
	VECTOR(struct note {
		uint32_t location;
		const char *text; /* in the arena of the code */
	}) notes; /* that methods have left in a saved recording, in the place of its spots */
	size_t most_frames;
	bool has_stacks;
	bool by_frame_pointers; /* so a function that was the leaf's caller may be missing */
	size_t minor_functions; /* that have a weight, but were not made parts */
	uint64_t cut_stacks; /* for want of room */
};

struct calls *calls_new(struct symbol_search search);
void calls_free(struct calls *calls);

/* The frame in which that stack ends. An empty stack is one of an unknown location. */
uint32_t calls_frame(struct calls *calls, const struct stack *stack);
/* For one that builds the tree from its root, and keeps to a limit itself. */
uint32_t calls_child(struct calls *calls, uint32_t parent, uint32_t location);
/* The sum so far, to be added to. The pointer holds until the next call. */
struct weight *calls_weight(struct calls *calls, uint32_t frame, uint32_t column,
			    bool is_of_caller);
/* Whether its activity will be ACTIVITY_WRAPPER, for one that cannot wait for calls_settle(). */
bool calls_is_wrapper(struct calls *calls, uint32_t frame);
/* Once all frames are there: finds each one's function, and what follows from those. */
void calls_settle(struct calls *calls);
/* The location in the user's code that the stacks which end in that frame are charged to. */
uint32_t calls_own_location(struct calls *calls, uint32_t frame);
/* The location that a weight belongs to, by function, line or module. */
uint32_t calls_part_location(struct calls *calls, const struct weight *weight);
/* Where that frame was called from, or NO_NAME. */
uint32_t calls_caller(struct calls *calls, uint32_t frame);
/* By frame, what an event has in the stacks that end there. For the caller to free. */
double *calls_values(const struct calls *calls, uint32_t event);
/* By function, the sum of the values of the stacks that hold it. For the caller to free. */
double *calls_inclusive(struct calls *calls, const double *values);

/*
 * Shares that much elapsed time among the samples which the column has got since the last call.
 * They stand for that much CPU time, or all of the elapsed time if it is NaN.
 */
void calls_weigh(struct calls *calls, uint32_t column, double elapsed_ns, double cpu_ns);
struct weighing *calls_weighing(struct calls *calls, const struct weight *weight);

/* What a sample of a clock counts for, where it is asked what makes the run long. */
static inline double calls_elapsed(struct calls *calls, const struct weight *weight)
{
	return calls->is_weighed ? calls_weighing(calls, weight)->elapsed : weight->value;
}

static inline void calls_add(struct calls *calls, struct weight *weight, double value,
			     uint32_t samples)
{
	weight->value += value;
	weight->samples += samples;
	/* Without a branch, which could not be predicted. */
	*APPEND(calls->unweighed) = (uint32_t)(weight - calls->weights.at);
	calls->unweighed.count -= weight->is_unweighed;
	weight->is_unweighed = true;
}

static inline uint32_t calls_parent(const struct calls *calls, uint32_t frame)
{
	return (uint32_t)(calls->index.at[frame] >> 32);
}

static inline uint32_t calls_location(const struct calls *calls, uint32_t frame)
{
	return (uint32_t)calls->index.at[frame];
}

static inline uint32_t calls_function(struct calls *calls, uint32_t frame)
{
	return code_function_number(&calls->code, calls_location(calls, frame));
}

#endif
