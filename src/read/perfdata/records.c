/* What each kind of record does. Kinds that are not here are skipped. */
#include <linux/perf_event.h>
#include <sys/sysmacros.h>

#include "read/perfdata/state.h"

/* One bit of misc has several meanings, by the kind of record. */
enum { MISC_DATA_MAP = 1 << 13, MISC_EXEC = 1 << 13, MISC_BUILD_ID = 1 << 14 };
enum { MISC_SWITCH_OUT = 1 << 13, MISC_PREEMPTED = 1 << 14 };
enum { UPDATE_NAME = 2, STAT_ROUND_INTERVAL = 0 };

static struct file_identity take_identity(struct cursor fields, uint64_t time)
{
	uint32_t major = cursor_u32(&fields), minor = cursor_u32(&fields);
	uint64_t inode = cursor_u64(&fields);

	return (struct file_identity){ makedev(major, minor), inode, cursor_u64(&fields), time };
}

static void apply_map(struct machine *machine, struct record *record, uint64_t time)
{
	struct cursor *body = &record->body;
	struct build_id id = { 0 };
	struct file_identity file = { 0 };
	uint32_t pid = cursor_u32(body);

	cursor_u32(body);

	struct map map = { .start = cursor_u64(body) };

	if (__builtin_add_overflow(map.start, cursor_u64(body), &map.end))
		map.end = UINT64_MAX;
	map.offset = cursor_u64(body);
	if (record->type == PERF_RECORD_MMAP2 && !(record->misc & MISC_BUILD_ID)) {
		file = take_identity(cursor_take(body, 32), time);
	} else if (record->type == PERF_RECORD_MMAP2) {
		struct cursor identity = cursor_take(body, 32);
		size_t size = cursor_u8(&identity);

		cursor_take(&identity, 3);
		id.size = MIN(size, BUILD_ID_BYTES);
		cursor_copy(&identity, id.bytes, id.size);
	}
	if (!body->overrun && !(record->misc & MISC_DATA_MAP))
		machine_map(machine, pid, map, cursor_text(body), &id, &file);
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

static int apply_switch(struct perfdata *perfdata, const struct record *record, struct error *error)
{
	struct sample_id at = record_sample_id(perfdata, record);

	return record->misc & MISC_SWITCH_OUT
		       ? scheduler_switch_out(&perfdata->scheduler, &at,
					      record->misc & MISC_PREEMPTED, error)
		       : scheduler_switch_in(&perfdata->scheduler, &at, error);
}

/* An exit has the parent's pid before the tid. */
static struct sample_id task_sample_id(struct record record, uint64_t time)
{
	struct sample_id at = { .time = time, .pid = cursor_u32(&record.body), .cpu = UINT32_MAX };

	if (record.type == PERF_RECORD_EXIT)
		cursor_u32(&record.body);
	at.tid = cursor_u32(&record.body);
	return at;
}

static int apply_change(struct perfdata *perfdata, struct record *record, uint64_t time,
			struct error *error)
{
	struct sample_id at = task_sample_id(*record, time);

	if (record->type == PERF_RECORD_EXIT)
		return scheduler_exit(&perfdata->scheduler, &at, error);
	if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
		apply_map(&perfdata->sampler.machine, record, time);
	else
		apply_task(&perfdata->sampler.machine, record);
	return record->type == PERF_RECORD_COMM && record->misc & MISC_EXEC && time
		       ? scheduler_see(&perfdata->scheduler, &at, error)
		       : 0;
}

/* Its thread is told after its cookie and its chain. */
static void apply_deferred(struct perfdata *perfdata, const struct record *record)
{
	struct record rest = *record;

	cursor_u64(&rest.body);
	cursor_take_array(&rest.body, cursor_u64(&rest.body), sizeof(uint64_t));

	struct sample_id at = record_sample_id(perfdata, &rest);

	stacks_take_deferred(&perfdata->stacks, record->body, at.pid, at.tid);
}

int queued_record_deliver(void *context, const struct queued_record *item, struct error *error)
{
	struct perfdata *perfdata = context;
	struct symbol_search *search = &perfdata->sampler.machine.code->binaries.search;

	if (!search->started_at)
		search->started_at = item->time;
	if (item->column == BATCH_COLUMN)
		return plain_samples_deliver(perfdata, item, error);
	if (item->column != NO_COLUMN)
		return sample_deliver(perfdata, item, error);
	if (item->pid == RECORD_WAKEUP)
		return scheduler_wake(&perfdata->scheduler, item->time, (uint32_t)item->address,
				      error);

	struct record record = { item->pid,
				 (uint16_t)item->tid,
				 { item->bytes, item->size, perfdata->swapped, false } };

	if (record.type == RECORD_CALLCHAIN_DEFERRED) {
		apply_deferred(perfdata, &record);
		return 0;
	}
	return record.type == PERF_RECORD_SWITCH
		       ? apply_switch(perfdata, &record, error)
		       : apply_change(perfdata, &record, item->time, error);
}

/* A change of the machine waits for its turn, with its type and misc in the place of pid and tid.
 */
static int queue_change(struct perfdata *perfdata, struct record *record, struct error *error)
{
	if ((!perfdata->wants_parts || record->type == PERF_RECORD_EXIT) &&
	    !columns_tell_of_waits(perfdata))
		return 0;

	struct queued_record *item = order_next(&perfdata->order);

	*item = (struct queued_record){ .time = record_time(perfdata, record),
					.bytes = queue_bytes(perfdata->order.queue,
							     record->body.left),
					.size = (uint32_t)record->body.left,
					.pid = record->type,
					.tid = record->misc,
					.column = NO_COLUMN,
					.ends_read = true };

	cursor_copy(&record->body, item->bytes, item->size);
	return order_add(&perfdata->order, error);
}

static int take_attr(struct perfdata *perfdata, struct cursor *body, struct error *error)
{
	struct cursor start = *body;

	cursor_u32(&start);

	uint32_t size = cursor_u32(&start);
	struct cursor attr = cursor_take(body, size ? size : PERF_ATTR_SIZE_VER0);

	if (body->overrun)
		return perfdata_damaged(perfdata,
					"an event's description is longer than its record", error);
	if (perfdata->has_columns)
		return perfdata_damaged(perfdata,
					"an event is described after the first sample, as when two "
					"recordings are joined",
					error);
	return attrs_add(&perfdata->attrs, attr, *body)
		       ? 0
		       : perfdata_damaged(perfdata, "more than 4096 events, which is the limit",
					  error);
}

static void take_update(struct perfdata *perfdata, struct cursor *body)
{
	uint64_t kind = cursor_u64(body);
	struct attr *attr = attrs_find(&perfdata->attrs, cursor_u64(body));

	if (kind == UPDATE_NAME)
		attr_set_name(attr, cursor_text(body));
}

static int take_stat(struct perfdata *perfdata, struct cursor *body, struct error *error)
{
	const struct attr *attr = attrs_find(&perfdata->attrs, cursor_u64(body));
	struct counter_key key = { .cpu = cursor_u32(body) };
	struct reading reading;

	key.thread = cursor_u32(body);
	reading.value = cursor_u64(body);
	reading.enabled = cursor_u64(body);
	reading.running = cursor_u64(body);
	if (body->overrun)
		return perfdata_damaged(perfdata, "a counter's record is too short", error);
	if (!perfdata->has_columns && columns_settle(perfdata, true, error))
		return -1;
	if (!attr || attr->column == NO_COLUMN)
		return 0;
	key.column = attr->column;
	return counter_deltas_add(&perfdata->deltas, key,
				  perfdata->sampler.columns.at[attr->column].event, reading, error);
}

static int take_stat_round(struct perfdata *perfdata, struct cursor *body, struct error *error)
{
	bool timed = cursor_u64(body) == STAT_ROUND_INTERVAL;

	return counter_deltas_end(&perfdata->deltas, (double)cursor_u64(body) / 1e9,
				  timed || perfdata->deltas.slice.interval, error);
}

/* These take effect at once, on what the items that are on their way depend on. */
static int take_description(struct perfdata *perfdata, struct record *record, struct error *error)
{
	struct cursor *body = &record->body;

	if (queue_wait(perfdata->order.queue, error))
		return -1;
	switch (record->type) {
	case RECORD_ATTR:
		return take_attr(perfdata, body, error);
	case RECORD_BUILD_ID:
		build_id_take(perfdata, record);
		return 0;
	case RECORD_EVENT_UPDATE:
		take_update(perfdata, body);
		return 0;
	case RECORD_FEATURE: {
		uint64_t number = cursor_u64(body);

		feature_take(perfdata, number, *body);
		return 0;
	}
	case RECORD_STAT:
		return take_stat(perfdata, body, error);
	case RECORD_STAT_ROUND:
		return take_stat_round(perfdata, body, error);
	default:
		return 0;
	}
}

int record_take(struct perfdata *perfdata, struct record *record, struct error *error)
{
	struct cursor *body = &record->body;

	order_close_batch(&perfdata->order);
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return sample_take(perfdata, record, error);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case RECORD_CALLCHAIN_DEFERRED:
		return queue_change(perfdata, record, error);
	case PERF_RECORD_SWITCH:
		return (!perfdata->has_columns && columns_settle(perfdata, false, error)) ||
				       queue_change(perfdata, record, error)
			       ? -1
			       : 0;
	case PERF_RECORD_SWITCH_CPU_WIDE:
		perfdata->is_of_machine = true;
		return 0;
	case PERF_RECORD_THROTTLE:
		perfdata->is_throttled = true;
		return 0;
	case PERF_RECORD_LOST:
		cursor_u64(body);
		perfdata->lost_records += cursor_u64(body);
		return 0;
	case PERF_RECORD_LOST_SAMPLES:
		perfdata->lost_samples += cursor_u64(body);
		return 0;
	case RECORD_FINISHED_ROUND:
		return order_end_round(&perfdata->order, error);
	default:
		return record->type >= RECORD_ATTR && record->type <= RECORD_FEATURE
			       ? take_description(perfdata, record, error)
			       : 0;
	}
}
