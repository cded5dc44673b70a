/* What each kind of record does. Kinds that are not here are skipped. */
#include <linux/perf_event.h>

#include "read/perfdata/session.h"

/* One bit of misc has three meanings, by the kind of record. */
enum { MISC_DATA_MAP = 1 << 13, MISC_EXEC = 1 << 13, MISC_BUILD_ID = 1 << 14 };
enum { UPDATE_NAME = 2, STAT_ROUND_INTERVAL = 0 };

static void apply_map(struct machine *machine, struct record *record)
{
	struct cursor *body = &record->body;
	struct build_id id = { 0 };
	uint32_t pid = cursor_u32(body);

	cursor_u32(body);

	struct map map = { .start = cursor_u64(body) };

	if (__builtin_add_overflow(map.start, cursor_u64(body), &map.end))
		map.end = UINT64_MAX;
	map.offset = cursor_u64(body);
	if (record->type == PERF_RECORD_MMAP2) {
		struct cursor identity = cursor_take(body, 32);
		size_t size = cursor_u8(&identity);

		cursor_take(&identity, 3);
		id.size = record->misc & MISC_BUILD_ID ? MIN(size, BUILD_ID_BYTES) : 0;
		cursor_copy(&identity, id.bytes, id.size);
	}
	if (!body->overrun && !(record->misc & MISC_DATA_MAP))
		machine_map(machine, pid, map, cursor_text(body), &id);
}

static void apply_task(struct machine *machine, struct record *record)
{
	struct cursor *body = &record->body;
	uint32_t pid = cursor_u32(body), second = cursor_u32(body);

	if (record->type == PERF_RECORD_COMM) {
		machine_name_thread(machine, second, cursor_text(body), record->misc & MISC_EXEC);
		return;
	}

	uint32_t tid = cursor_u32(body);

	machine_fork(machine, second, cursor_u32(body), pid, tid, !(record->misc & MISC_EXEC));
}

int item_deliver(void *context, const struct item *item, struct error *error)
{
	struct session *session = context;

	if (item->column != NO_COLUMN)
		return sample_deliver(session, item, error);

	struct record record = { item->pid,
				 (uint16_t)item->tid,
				 { item->bytes, item->size, session->swapped, false } };

	(record.type == PERF_RECORD_MMAP || record.type == PERF_RECORD_MMAP2
		 ? apply_map
		 : apply_task)(&session->sampler.machine, &record);
	return 0;
}

/* A change of the machine waits for its turn, with its type and misc in the place of pid and tid.
 */
static int queue_change(struct session *session, struct record *record, struct error *error)
{
	if (session->sampler.by < BY_THREAD)
		return 0;

	struct item item = { .time = record_time(session, record),
			     .bytes = xmalloc(record->body.left),
			     .size = (uint32_t)record->body.left,
			     .pid = record->type,
			     .tid = record->misc,
			     .column = NO_COLUMN,
			     .ends_read = true };

	cursor_copy(&record->body, item.bytes, item.size);
	return order_add(&session->order, &item, error);
}

static int take_attr(struct session *session, struct cursor *body, struct error *error)
{
	struct cursor start = *body;

	cursor_u32(&start);

	uint32_t size = cursor_u32(&start);
	struct cursor attr = cursor_take(body, size ? size : PERF_ATTR_SIZE_VER0);

	if (body->overrun)
		return session_damaged(session, "an event's description is longer than its record",
				       error);
	if (session->has_columns)
		return session_damaged(session,
				       "an event is described after the first sample, as when two "
				       "recordings are joined",
				       error);
	return attrs_add(&session->attrs, attr, *body)
		       ? 0
		       : session_damaged(session, "more than 4096 events, which is the limit",
					 error);
}

static void take_update(struct session *session, struct cursor *body)
{
	uint64_t kind = cursor_u64(body);
	struct attr *attr = attrs_find(&session->attrs, cursor_u64(body));

	if (kind == UPDATE_NAME)
		attr_set_name(attr, cursor_text(body));
}

static int take_stat(struct session *session, struct cursor *body, struct error *error)
{
	const struct attr *attr = attrs_find(&session->attrs, cursor_u64(body));
	struct counter_key key = { .cpu = cursor_u32(body) };
	struct reading reading;

	key.thread = cursor_u32(body);
	reading.value = cursor_u64(body);
	reading.enabled = cursor_u64(body);
	reading.running = cursor_u64(body);
	if (body->overrun)
		return session_damaged(session, "a counter's record is too short", error);
	if (!session->has_columns && columns_settle(session, true, error))
		return -1;
	if (!attr || attr->column == NO_COLUMN)
		return 0;
	key.column = attr->column;
	return totals_add(&session->totals, key, session->sampler.columns.at[attr->column].event,
			  reading, error);
}

static int take_stat_round(struct session *session, struct cursor *body, struct error *error)
{
	bool timed = cursor_u64(body) == STAT_ROUND_INTERVAL;

	return totals_end_round(&session->totals, (double)cursor_u64(body) / 1e9,
				timed || session->totals.slice.interval, error);
}

int record_take(struct session *session, struct record *record, struct error *error)
{
	struct cursor *body = &record->body;

	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return sample_take(session, record, error);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
		return queue_change(session, record, error);
	case PERF_RECORD_LOST:
		cursor_u64(body);
		session->lost_records += cursor_u64(body);
		return 0;
	case PERF_RECORD_LOST_SAMPLES:
		session->lost_samples += cursor_u64(body);
		return 0;
	case RECORD_FINISHED_ROUND:
		return order_end_round(&session->order, error);
	case RECORD_ATTR:
		return take_attr(session, body, error);
	case RECORD_BUILD_ID:
		build_id_take(session, record);
		return 0;
	case RECORD_EVENT_UPDATE:
		take_update(session, body);
		return 0;
	case RECORD_FEATURE: {
		uint64_t number = cursor_u64(body);

		feature_take(session, number, *body);
		return 0;
	}
	case RECORD_STAT:
		return take_stat(session, body, error);
	case RECORD_STAT_ROUND:
		return take_stat_round(session, body, error);
	default:
		return 0;
	}
}
