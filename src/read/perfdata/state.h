/* What the parts of the perf.data reader share. */
#ifndef READ_PERFDATA_STATE_H
#define READ_PERFDATA_STATE_H

#include "read/counter_deltas.h"
#include "read/perfdata/order.h"
#include "read/perfdata/stacks.h"
#include "read/perfdata/tracing.h"
#include "read/sched_records.h"
#include "read/source.h"

/* perf's own; the kernel's are in linux/perf_event.h. */
enum user_record {
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_STAT = 76,
	RECORD_STAT_ROUND = 77,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
};

/* The kernel's, since Linux 6.19. */
enum { RECORD_CALLCHAIN_DEFERRED = 22 };

/* No file has these. In the queue, their value is the thread that is woken, or switched to. */
#define RECORD_WAKEUP UINT32_MAX
#define RECORD_SWITCH_TO (UINT32_MAX - 1)

enum { RECORD_HEADER_BYTES = 8, MAX_SECTION_BYTES = 64 << 20 };

struct record {
	uint32_t type;
	uint16_t misc;
	struct cursor body;
};

/* The sum of a tracepoint's field, as an event. */
struct field {
	uint32_t attr, column;
	struct tep_format_field *format;
};

/* What a column is to the scheduler. */
struct sched_source {
	enum sched_event kind;
	/* Either may be NULL. */
	struct tep_format_field *state; /* prev_state, or the flags of a wake-up */
	struct tep_format_field *thread; /* that is switched to, or woken */
};

/*
 * One thread reads records and queues items, and another may deliver those. What either writes is
 * kept in cache lines of its own.
 */
struct perfdata {
	struct source *source;
	bool swapped;
	bool wants_parts;
	struct attrs attrs;
	bool has_columns; /* the attrs are final */
	VECTOR(struct field) fields;
	VECTOR(struct sched_source) sched_sources; /* by column; empty if there is none */

	/* The reading thread's. */
	_Alignas(CACHE_LINES) const
		char *file; /* and the offset of the record in hand, for messages */
	uint64_t offset;
	struct tracing tracing;
	struct order order;
	struct names counter_index; /* of group reads: id and, if inherited, thread */
	VECTOR(uint64_t) counter_totals;
	bool misses_children, is_of_machine, is_throttled;
	bool is_unfinished; /* it has been warned that its data ends early */
	uint64_t lost_records, lost_samples, strays;

	/* The delivering thread's; the other needs queue_wait() first. */
	_Alignas(CACHE_LINES) struct trace trace;
	struct scheduler scheduler;
	struct stacks stacks;
	struct counter_deltas deltas; /* of a stat file */
};

/* Always -1. */
int perfdata_damaged(const struct perfdata *perfdata, const char *what, struct error *error);

/* header.c: reads all but the records, and says where those are. *size is UINT64_MAX if they run to
 * the end. */
int header_read(struct perfdata *perfdata, uint64_t *offset, uint64_t *size, struct error *error);
/* features.c */
void feature_take(struct perfdata *perfdata, uint64_t number, struct cursor section);
bool feature_is_used(uint64_t number);
void build_id_take(struct perfdata *perfdata, const struct record *record);
/* columns.c: whether the file may tell when its threads left the CPU. */
bool columns_tell_of_waits(const struct perfdata *perfdata);
/* Names the events, once their first count comes. */
int columns_settle(struct perfdata *perfdata, bool counted, struct error *error);
/* records.c */
int record_take(struct perfdata *perfdata, struct record *record, struct error *error);
int queued_record_deliver(void *context, const struct queued_record *item, struct error *error);
/* plain_samples.c: takes those at the front of the bytes, if any. */
int plain_samples_take(struct perfdata *perfdata, struct cursor *bytes, struct error *error);
int plain_samples_deliver(struct perfdata *perfdata, const struct queued_record *batch,
			  struct error *error);
/* sample.c. NULL if no event has the sample's id. */
const struct attr *sample_attr(const struct perfdata *perfdata, const struct cursor *body);
int sample_take(struct perfdata *perfdata, struct record *record, struct error *error);
int sample_deliver(struct perfdata *perfdata, const struct queued_record *item,
		   struct error *error);
/* The time at the end of any other of the kernel's records; 0 if it has none. */
uint64_t record_time(const struct perfdata *perfdata, const struct record *record);
/* The same with the thread and the CPU, of a record whose body is nothing else. */
struct sample_id record_sample_id(const struct perfdata *perfdata, const struct record *record);

static inline enum sched_event sched_kind_of(const struct perfdata *perfdata, uint32_t column)
{
	return column < perfdata->sched_sources.count ? perfdata->sched_sources.at[column].kind
						      : SCHED_UNRELATED;
}

/* Takes a header, and as much of the body as the cursor has. *size is what the header claims. */
static inline struct record record_split(struct cursor *bytes, size_t *size)
{
	struct record record = { .type = cursor_u32(bytes) };

	record.misc = cursor_u16(bytes);
	*size = cursor_u16(bytes);
	record.body = cursor_take(bytes, *size < RECORD_HEADER_BYTES ? UINT64_MAX
								     : *size - RECORD_HEADER_BYTES);
	return record;
}

#endif
