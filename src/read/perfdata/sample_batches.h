/*
 * The commonest samples have a time, and a chain at most. Those that follow one another in the
 * file, in order of time, wait and travel as one item: a batch.
 */
#ifndef READ_PERFDATA_SAMPLE_BATCHES_H
#define READ_PERFDATA_SAMPLE_BATCHES_H

#include "base/memory.h"
#include "read/perfdata/queue.h"

/* The column of a queued record that is a batch. Its time is that of its first sample. */
#define BATCH_COLUMN (UINT32_MAX - 1)

struct batched_sample {
	uint64_t time, address;
	uint64_t hash; /* of the address, the chain and the column */
	double value;
	uint32_t pid, tid, cpu;
	uint16_t column;
	uint16_t words : 15, in_kernel : 1;
	uint64_t chain[];
};

/* Zeroed, there is none. */
struct sample_batches {
	VECTOR(struct queued_record) heap; /* the earliest first */
};

void sample_batches_add(struct sample_batches *batches, const struct queued_record *batch);
/* The time of the second earliest, or UINT64_MAX. */
uint64_t sample_batches_second_time(const struct sample_batches *batches);
/* Takes the samples up to that time off the earliest, which must have some. */
struct queued_record sample_batches_take(struct sample_batches *batches, uint64_t time);
void sample_batches_free(struct sample_batches *batches, struct queue *queue);

static inline const struct batched_sample *batched_sample_next(const struct batched_sample *sample)
{
	return (const void *)(sample->chain + sample->words);
}

#endif
