/* What each kind of record does. Kinds that are not here are skipped. */
#include <linux/perf_event.h>

#include "read/perfdata/side_band.h"
#include "read/perfdata/state.h"

/* Marks the samples that perf record --filter dropped, as it was asked to. */
enum { MISC_FILTERED = 1 << 15 };

enum { MISC_SWITCH_OUT = 1 << 13, MISC_PREEMPTED = 1 << 14 };
enum { UPDATE_NAME = 2, STAT_ROUND_INTERVAL = 0 };

static int apply_switch(struct perfdata *perfdata, const struct record *record, struct error *error)
{
	struct sample_id at = record_sample_id(perfdata, record);

	return record->misc & MISC_SWITCH_OUT
		       ? scheduler_switch_out(&perfdata->scheduler, &at,
					      record->misc & MISC_PREEMPTED, error)
		       : scheduler_switch_in(&perfdata->scheduler, &at, error);
}

/* A thread stays known after its exit, as samples of its last moments in the kernel follow. */
static int apply_change(struct perfdata *perfdata, const struct record *record, uint64_t time,
			struct error *error)
{
	struct observation seen;

	if (!side_band_parse(record->type, record->misc, record->body, time, &seen))
		return 0;
	if (seen.kind == OBSERVED_EXIT)
		return scheduler_exit(&perfdata->scheduler, &seen.id, error);
	if (seen.kind == OBSERVED_FORK)
		scheduler_fork(&perfdata->scheduler, &seen);
	if (seen.kind == OBSERVED_NAME)
		scheduler_name(&perfdata->scheduler, &seen);
	if (trace_observe(&perfdata->trace, &seen, error))
		return -1;
	return seen.kind == OBSERVED_NAME && seen.name.is_exec && time
		       ? scheduler_see(&perfdata->scheduler, &seen.id, error)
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
	struct symbol_search *search = &perfdata->trace.machine.code->binaries.search;

	if (!search->started_at)
		search->started_at = item->time;
	if (item->column == BATCH_COLUMN)
		return plain_samples_deliver(perfdata, item, error);
	if (item->column != NO_COLUMN)
		return sample_deliver(perfdata, item, error);
	if (item->type == RECORD_WAKEUP || item->type == RECORD_SWITCH_TO)
		return (item->type == RECORD_WAKEUP ? scheduler_wake : scheduler_switch_to)(
			&perfdata->scheduler,
			&(struct sample_id){ item->time, item->pid, item->tid, item->cpu },
			(uint32_t)item->value, error);

	struct record record = { item->type,
				 item->misc,
				 { item->bytes, item->size, perfdata->swapped, false } };

	if (record.type == RECORD_CALLCHAIN_DEFERRED) {
		apply_deferred(perfdata, &record);
		return 0;
	}
	return record.type == PERF_RECORD_SWITCH
		       ? apply_switch(perfdata, &record, error)
		       : apply_change(perfdata, &record, item->time, error);
}

/* A change of the machine waits in the queue among the samples. */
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
					.type = record->type,
					.misc = record->misc,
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
				  perfdata->trace.windows.columns.at[attr->column].event, reading,
				  error);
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
		perfdata->lost_samples += record->misc & MISC_FILTERED ? 0 : cursor_u64(body);
		return 0;
	case RECORD_FINISHED_ROUND:
		return order_end_round(&perfdata->order, error);
	default:
		return record->type >= RECORD_ATTR && record->type <= RECORD_FEATURE
			       ? take_description(perfdata, record, error)
			       : 0;
	}
}
