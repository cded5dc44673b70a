/*
 * Takes items, in their order, to the function that they are for, which may run on a thread of its
 * own. It keeps their bytes until then.
 */
#ifndef READ_PERFDATA_QUEUE_H
#define READ_PERFDATA_QUEUE_H

#include <stdint.h>

#include "base/error.h"
#include "base/threads.h"

/* One event's share of a sample, or any other record that has a time. */
struct queued_record {
	uint64_t time;
	union {
		uint64_t address; /* of a sample */
		struct {
			uint32_t type;
			uint16_t misc;
		}; /* of another record */
		uint64_t last_time; /* of a batch */
	};
	double value;
	uint64_t number; /* in the order of the file */
	char *bytes; /* a sample's stack, or the whole of another record; from queue_bytes() */
	uint32_t pid, tid, cpu;
	uint32_t size; /* of the bytes */
	uint32_t column; /* NO_COLUMN for another record */
	bool in_kernel : 1, ends_read : 1;
	bool has_more_than_chain : 1; /* in its bytes */
	bool has_last_stack : 1; /* that of the item before it, which is of the same sample */
	uint8_t prev_state; /* of a switch: an enum prev_state */
};

static inline bool queued_record_is_before(const struct queued_record *a,
					   const struct queued_record *b)
{
	return a->time != b->time ? a->time < b->time : a->number < b->number;
}

typedef int deliver_fn(void *context, const struct queued_record *item, struct error *error);

struct queue;

struct queue *queue_new(deliver_fn *deliver, void *context, bool wants_thread);
void queue_free(struct queue *queue);

/* Room for an item's bytes, of at most a record's size and a header. */
char *queue_bytes(struct queue *queue, size_t size);
/* Where the next call of that will give at least so many, aligned for any word; *end is the
 * most. */
char *queue_room(struct queue *queue, size_t least, char **end);
/* For a second item that is to have some of the first one's. */
void queue_share_bytes(char *bytes);
/* For an item that will never be sent. */
void queue_drop_bytes(struct queue *queue, char *bytes);
/* May fail for an earlier item. */
int queue_send(struct queue *queue, const struct queued_record *item, struct error *error);
/* Returns once all that was sent has been delivered. */
int queue_wait(struct queue *queue, struct error *error);

#endif
