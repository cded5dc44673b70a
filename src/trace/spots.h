/*
 * A thousand or two of the samples in user mode, spread evenly over the CPU time, each with its
 * exact instruction and its registers. The call tree keeps neither. Registers hold the program's
 * data, so they are never saved.
 */
#ifndef TRACE_SPOTS_H
#define TRACE_SPOTS_H

#include "stacks/unwind.h"
struct sample_id;

enum { SPOT_REGISTERS = 24 };
/* Fewer tell nothing. */
enum { LEAST_SPOTS = 40 };

struct spot {
	uint64_t offset; /* in the module */
	uint32_t module; /* NO_NAME if nothing was mapped there */
	uint32_t pid, tid, cpu;
	double weight;
	uint64_t *registers; /* of x86-64, as perf numbers them; or NULL */
};

/* In order of time. Zeroed, there are none. */
struct spots {
	struct spot *at;
	size_t count, room;
	double spacing,
		due; /* the mean weight between two that are kept, and that up to the next */
	uint64_t seed;
};

/* The snapshot has the registers, and may be NULL. */
void spots_add(struct spots *spots, const struct sample_id *id, const struct maps *maps,
	       uint64_t address, double weight, const struct snapshot *snapshot);

/* Leaves it empty. */
void spots_free(struct spots *spots);

/* Call for each sample, and add it if this is true. */
static inline bool spots_want(struct spots *spots, double weight)
{
	spots->due -= weight;
	return spots->due < 0;
}

#endif
