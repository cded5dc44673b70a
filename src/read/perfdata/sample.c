/* SAMPLE records: taken apart as they are read, and given their stack when their turn comes. */
#include "read/perfdata/sample_fields.h"
#include "read/perfdata/state.h"

enum { FORMAT_LOST = 1 << 4 };

static uint64_t words(uint64_t type, uint64_t fields)
{
	uint64_t count = 0;

	for (type &= fields; type; type &= type - 1)
		count++;
	return count * sizeof(uint64_t);
}

/* perf sees to it that the id has the same place for every event. */
const struct attr *sample_attr(const struct perfdata *perfdata, const struct cursor *body)
{
	const struct attr *first = perfdata->attrs.list.at;

	if (perfdata->attrs.list.count <= 1 || first->offsets.id == UINT8_MAX)
		return first;
	return attrs_find(&perfdata->attrs, cursor_u64_at(body, first->offsets.id, 0));
}

static uint64_t word_from_end(struct cursor body, uint64_t bytes)
{
	cursor_take(&body, body.left - bytes);
	return cursor_u64(&body);
}

static const struct attr *attr_of_record(const struct perfdata *perfdata,
					 const struct record *record)
{
	const struct attr *attr = perfdata->attrs.list.at;

	if (attr && attr->sample_type & PERF_SAMPLE_IDENTIFIER)
		attr = attrs_find(&perfdata->attrs, word_from_end(record->body, sizeof(uint64_t)));
	return attr && attr->flags & ATTR_SAMPLE_ID_ALL ? attr : NULL;
}

struct sample_id record_sample_id(const struct perfdata *perfdata, const struct record *record)
{
	const struct attr *attr = attr_of_record(perfdata, record);
	uint64_t type = attr ? attr->sample_type : 0;
	struct cursor body = record->body;
	struct sample_id at;

	at.pid = type & PERF_SAMPLE_TID ? cursor_u32(&body) : 0;
	at.tid = type & PERF_SAMPLE_TID ? cursor_u32(&body) : 0;
	at.time = type & PERF_SAMPLE_TIME ? cursor_u64(&body) : 0;
	cursor_take(&body, words(type, PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID));
	at.cpu = type & PERF_SAMPLE_CPU ? cursor_u32(&body) : UINT32_MAX;
	return at;
}

uint64_t record_time(const struct perfdata *perfdata, const struct record *record)
{
	const struct attr *attr = attr_of_record(perfdata, record);

	if (!attr || !(attr->sample_type & PERF_SAMPLE_TIME))
		return 0;
	return word_from_end(
		record->body,
		words(attr->sample_type, PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
						 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER));
}

struct parsed {
	const struct attr *attr;
	struct queued_record item;
	struct cursor values, raw;
	struct stack_fields stack;
};

/* Each value is followed by its id and, perhaps, a count of lost samples. */
static struct cursor take_read(struct cursor *body, uint64_t format)
{
	uint64_t times =
		words(format, PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING);
	uint64_t each = sizeof(uint64_t) + words(format, PERF_FORMAT_ID | FORMAT_LOST);

	if (!(format & PERF_FORMAT_GROUP))
		return cursor_take(body, times + each);

	uint64_t count = cursor_u64(body);

	cursor_take(body, times);
	return cursor_take_array(body, count, (size_t)each);
}

static void parse_rest(struct parsed *parsed, struct cursor *body)
{
	uint64_t type = parsed->attr->sample_type;

	if (type & PERF_SAMPLE_READ)
		parsed->values = take_read(body, parsed->attr->read_format);
	parsed->stack.chain = sample_take_chain(body, type);
	if (type & PERF_SAMPLE_RAW)
		parsed->raw = cursor_take(body, cursor_u32(body));
	if (type & STACK_FIELD_TYPES)
		stack_fields_parse(&parsed->stack, parsed->attr, body);
}

/* The reason for a wait is in its functions, even where no call tree is wanted. */
static bool wants_stack(const struct perfdata *perfdata, uint32_t column)
{
	return perfdata->wants_parts || sched_kind_of(perfdata, column) == SCHED_SWITCH ||
	       sched_kind_of(perfdata, column) == SCHED_OFF_CPU;
}

static int queue_sample(struct perfdata *perfdata, struct parsed *parsed, uint32_t column,
			double value, bool is_last, struct error *error)
{
	struct queued_record *item = order_next(&perfdata->order);

	*item = parsed->item;
	item->column = column;
	item->value = value;
	item->ends_read = is_last;
	if (!item->has_last_stack && wants_stack(perfdata, column)) {
		stack_fields_pack(&parsed->stack, perfdata->order.queue, item);
		parsed->item.has_last_stack = true;
	}
	return order_add(&perfdata->order, error);
}

/* Values are running totals: of one opening of the event or, where it is inherited, of one
 * thread's. */
static double difference(struct perfdata *perfdata, uint64_t id, uint64_t thread, uint64_t total)
{
	uint64_t key[] = { id, thread };
	uint32_t number = names_add(&perfdata->counter_index, KEY(key));

	EXTEND(perfdata->counter_totals, number + 1);

	uint64_t before = perfdata->counter_totals.at[number];

	perfdata->counter_totals.at[number] = total;
	return (double)(total >= before ? total - before
					: total); /* a thread's number can be used again */
}

static int queue_read(struct perfdata *perfdata, struct parsed *parsed, struct error *error)
{
	uint64_t format = parsed->attr->read_format;
	struct cursor values = parsed->values;

	while (values.left) {
		uint64_t total = cursor_u64(&values);

		if (!(format & PERF_FORMAT_GROUP))
			cursor_take(&values, words(format, PERF_FORMAT_TOTAL_TIME_ENABLED |
								   PERF_FORMAT_TOTAL_TIME_RUNNING));

		uint64_t id = format & PERF_FORMAT_ID ? cursor_u64(&values) : 0;
		const struct attr *member = attrs_find(&perfdata->attrs, id);

		cursor_take(&values, words(format, FORMAT_LOST));
		if (!member || member->column == NO_COLUMN)
			continue;
		if (queue_sample(
			    perfdata, parsed, member->column,
			    difference(perfdata, id,
				       parsed->attr->flags & ATTR_INHERIT ? parsed->item.tid : 0,
				       total),
			    !values.left, error))
			return -1;
	}
	return 0;
}

/* A preemption has a bit above these, whose place varies with the kernel. */
static enum prev_state prev_state_of(uint64_t state)
{
	enum { STATE_BITS = 0xff, UNINTERRUPTIBLE = 2, STOPPED_OR_TRACED = 4 | 8 };

	if (!(state & STATE_BITS))
		return PREV_STATE_RUNNABLE;
	if (state & STOPPED_OR_TRACED)
		return PREV_STATE_STOPPED;
	return state & UNINTERRUPTIBLE ? PREV_STATE_UNINTERRUPTIBLE : PREV_STATE_ASLEEP;
}

/* Newer perf puts the thread, the period and the chain into the raw data. */
static void unpack_off_cpu(struct parsed *parsed)
{
	struct cursor raw = parsed->raw;
	struct queued_record item = parsed->item;

	item.pid = cursor_u32(&raw);
	item.tid = cursor_u32(&raw);
	item.value = (double)cursor_u64(&raw);

	struct cursor chain = cursor_take_array(&raw, cursor_u64(&raw), sizeof(uint64_t));

	if (raw.overrun)
		return;
	parsed->stack = (struct stack_fields){ .chain = chain };
	cursor_u64(&chain); /* the mark of the user's context */
	item.address = cursor_u64(&chain);
	item.in_kernel = false;
	parsed->item = item;
}

/* A switch must come after its sample, which tells the reason. */
static int take_sched_fields(struct perfdata *perfdata, struct parsed *parsed, struct error *error)
{
	enum { IN_INTERRUPT = 0x08 | 0x10 };
	const struct sched_source *source = &perfdata->sched_sources.at[parsed->attr->column];
	const struct queued_record *item = &parsed->item;
	bool is_switch = source->kind == SCHED_SWITCH;

	if (source->kind == SCHED_OFF_CPU && parsed->raw.left)
		unpack_off_cpu(parsed);

	uint64_t state =
		source->state ? (uint64_t)MIN(tracing_value(source->state, parsed->raw), UINT32_MAX)
			      : 0;
	bool is_own = is_switch || (source->state && !(state & IN_INTERRUPT));

	if (is_switch && source->state)
		parsed->item.prev_state = (uint8_t)prev_state_of(state);
	if (!source->thread)
		return 0;
	*order_next(&perfdata->order) =
		(struct queued_record){ .time = item->time + is_switch,
					.type = is_switch ? RECORD_SWITCH_TO : RECORD_WAKEUP,
					.value = MIN(tracing_value(source->thread, parsed->raw),
						     UINT32_MAX),
					.pid = is_own ? item->pid : 0,
					.tid = is_own ? item->tid : 0,
					.cpu = item->cpu,
					.column = NO_COLUMN,
					.ends_read = true };
	return order_add(&perfdata->order, error);
}

static int take_fields(struct perfdata *perfdata, const struct attr *attr, struct record *record,
		       struct error *error)
{
	struct parsed parsed = { .attr = attr };

	sample_parse_start(&parsed.item, attr, record->misc, &record->body);
	parse_rest(&parsed, &record->body);
	if (record->body.overrun)
		return perfdata_damaged(perfdata, "a sample is shorter than its event's fields",
					error);
	if (sched_kind_of(perfdata, parsed.attr->column) &&
	    take_sched_fields(perfdata, &parsed, error))
		return -1;
	EACH (field, perfdata->fields)
		if (&perfdata->attrs.list.at[field->attr] == parsed.attr &&
		    queue_sample(perfdata, &parsed, field->column,
				 tracing_value(field->format, parsed.raw) *
					 (parsed.values.left ? 1 : parsed.item.value),
				 false, error))
			return -1;
	return parsed.values.left ? queue_read(perfdata, &parsed, error)
				  : queue_sample(perfdata, &parsed, parsed.attr->column,
						 parsed.item.value, true, error);
}

int sample_take(struct perfdata *perfdata, struct record *record, struct error *error)
{
	const struct attr *attr = sample_attr(perfdata, &record->body);

	if (!perfdata->has_columns && columns_settle(perfdata, false, error))
		return -1;
	if (!attr || attr->column == NO_COLUMN) {
		perfdata->strays += !attr;
		return 0;
	}
	return take_fields(perfdata, attr, record, error);
}

/* For an event that concerns the scheduler, it may change the time. */
static int tell_scheduler(struct perfdata *perfdata, const struct queued_record *item,
			  uint64_t *time, struct error *error)
{
	struct scheduler *scheduler = &perfdata->scheduler;
	struct sample_id at = { item->time, item->pid, item->tid, item->cpu };
	enum sched_event kind = sched_kind_of(perfdata, item->column);

	if (kind == SCHED_OFF_CPU) {
		*time = scheduler_add_off_cpu(scheduler, &at, item->value, &perfdata->stacks.stack);
		return 0;
	}
	if (scheduler_see(scheduler, &at, error))
		return -1;
	if (kind == SCHED_SWITCH)
		scheduler_explain(scheduler, &at, item->prev_state, &perfdata->stacks.stack);
	return 0;
}

/* Some versions of perf write the pid and tid of a direct offcpu-time sample the other way
 * round. */
static struct queued_record with_process_first(struct machine *machine, struct queued_record item)
{
	uint32_t pid = item.pid;

	if (!machine_maps(machine, pid) && machine_maps(machine, item.tid)) {
		item.pid = item.tid;
		item.tid = pid;
	}
	return item;
}

int sample_deliver(struct perfdata *perfdata, const struct queued_record *queued,
		   struct error *error)
{
	struct trace *trace = &perfdata->trace;
	enum sched_event kind = sched_kind_of(perfdata, queued->column);
	struct queued_record item =
		kind == SCHED_OFF_CPU ? with_process_first(&trace->machine, *queued) : *queued;
	struct observation seen = { OBSERVED_SAMPLE,
				    { item.time, item.pid, item.tid, item.cpu },
				    .sample = { item.column, NO_FRAME, item.value,
						kind == SCHED_SWITCH, item.ends_read } };

	if (!item.has_last_stack && wants_stack(perfdata, item.column))
		stacks_take(&perfdata->stacks, &item, perfdata->swapped);
	if (stacks_want_spot(&perfdata->stacks, item.column, item.in_kernel, item.value))
		stacks_add_spot(&perfdata->stacks, &item);
	if (perfdata->wants_parts)
		seen.sample.frame =
			stacks_frame(&perfdata->stacks, &item, seen.sample.is_of_caller);
	if ((perfdata->sched_sources.count || scheduler_wants(&perfdata->scheduler, item.tid)) &&
	    tell_scheduler(perfdata, &item, &seen.id.time, error))
		return -1;
	return trace_observe(trace, &seen, error);
}
