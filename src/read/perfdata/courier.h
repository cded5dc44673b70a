/*
 * Takes items, in their order, to the function that they are for, which may run on a thread of its
 * own. It keeps their bytes until then.
 */
#ifndef READ_PERFDATA_COURIER_H
#define READ_PERFDATA_COURIER_H

#include <stdint.h>

#include "base/error.h"
#include "base/threads.h"

/* One event's share of a sample, or any other record that has a time. */
struct item {
	uint64_t time;
	uint64_t address;
	double value;
	uint64_t number; /* in the order of the file */
	char *bytes; /* a sample's stack, or the whole of another record; from courier_bytes() */
	uint32_t pid, tid, cpu;
	uint32_t size; /* of the bytes */
	uint32_t column; /* NO_COLUMN for another record */
	bool in_kernel : 1, ends_read : 1;
	bool has_more_than_chain : 1; /* in its bytes */
	bool has_last_stack : 1; /* that of the item before it, which is of the same sample */
	uint8_t leaving; /* of a switch: an enum leaving */
};

static inline bool item_is_before(const struct item *a, const struct item *b)
{
	return a->time != b->time ? a->time < b->time : a->number < b->number;
}

typedef int deliver_fn(void *context, const struct item *item, struct error *error);

struct courier;

struct courier *courier_new(deliver_fn *deliver, void *context, bool wants_thread);
void courier_free(struct courier *courier);

/* Room for an item's bytes, of at most a record's size and a header. */
char *courier_bytes(struct courier *courier, size_t size);
/* Where the next call of that will give at least so many, aligned for any word; *end is the most.
 */
char *courier_room(struct courier *courier, size_t least, char **end);
/* For a second item that is to have some of the first one's. */
void courier_share_bytes(char *bytes);
/* For an item that will never be sent. */
void courier_drop_bytes(struct courier *courier, char *bytes);
/* May fail for an earlier item. */
int courier_send(struct courier *courier, const struct item *item, struct error *error);
/* Returns once all that was sent has been delivered. */
int courier_wait(struct courier *courier, struct error *error);

#endif
