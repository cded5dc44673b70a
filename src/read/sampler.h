/*
 * From samples, in order of time, to slices and a call tree. The whole run is cut into windows, or
 * at each group read. The parts follow at the end.
 */
#ifndef READ_SAMPLER_H
#define READ_SAMPLER_H

#include "read/source.h"
#include "trace/calls.h"
#include "trace/machine.h"
#include "trace/part_sums.h"

struct sampler {
	struct source *source;
	enum scope by; /* BY_NOTHING if the sink wants no parts, and so no call tree */
	struct calls *calls;
	struct machine machine;
	bool by_reads; /* every sample is of a group read, and sampler_end_read() cuts the slices */

	VECTOR(struct count) columns; /* the sums of the slice in hand; one for each opened event */
	VECTOR(double) totals; /* by column, of the windows that have ended */
	VECTOR(uint32_t) touched; /* by the read in hand */
	VECTOR(struct count) counts;
	uint64_t window, origin, start, latest, window_end; /* in ns */
	bool pending;
	struct slice slice;

	struct part_sums parts; /* unless they are code */
	VECTOR(double) frequencies; /* by column: samples in a second on a CPU; 0 if unknown */
	struct sampled_time time;
	bool is_of_machine; /* and not of one program */
	bool has_gaps; /* samples were lost, or throttled */
};

void sampler_init(struct sampler *sampler, struct source *source);
void sampler_free(struct sampler *sampler);

/* Adds a column, whose number is how many there were. */
int sampler_column(struct sampler *sampler, struct span name, uint32_t group, struct error *error);
/* The part for --by cpu, core, socket, thread or process. cpu is UINT32_MAX if it is unknown. */
int sampler_place(struct sampler *sampler, uint32_t pid, uint32_t tid, uint32_t cpu, uint32_t *part,
		  struct error *error);
/* The column whose samples best tell where the CPU time went, or NO_NAME. */
uint32_t sampler_clock(const struct sampler *sampler);
/* Makes the window that holds that time the one in hand. */
int sampler_reach(struct sampler *sampler, uint64_t time, struct error *error);
/* Adds a sample to the call tree. is_of_caller is as in struct weight. */
void sampler_add_stack(struct sampler *sampler, uint32_t frame, uint32_t column, double value,
		       bool is_of_caller);
int sampler_end_read(struct sampler *sampler, struct error *error);
int sampler_finish(struct sampler *sampler, struct error *error);

static inline uint64_t window_end_after(uint64_t time, uint64_t origin, uint64_t window)
{
	return time + MIN(window - (time - origin) % window, UINT64_MAX - time);
}

static inline int sampler_add(struct sampler *sampler, uint64_t time, uint32_t column, double value,
			      uint32_t part, struct error *error)
{
	if ((time > sampler->window_end || !sampler->pending) &&
	    sampler_reach(sampler, time, error))
		return -1;
	sampler->latest = MAX(sampler->latest, time);
	if (sampler->by_reads)
		*APPEND(sampler->touched) = column;
	sampler->columns.at[column].value += value;
	/* As in perf, a member of a group that has not moved has no sample. */
	sampler->columns.at[column].samples += value > 0;
	if (part != NO_PART) {
		struct part_sum *sum = part_sums_at(&sampler->parts, part, column);

		sum->value += value;
		sum->samples += value > 0;
	}
	return 0;
}

#endif
