/* The short way of the samples that go into batches. Any other takes the long one of sample.c. */
#include "read/perfdata/chains.h"
#include "read/perfdata/sample_fields.h"
#include "read/perfdata/state.h"

static bool is_plain(const struct perfdata *perfdata, const struct attr *attr)
{
	return attr && attr->column != NO_COLUMN && attr->column <= UINT16_MAX &&
	       !(attr->sample_type & (PERF_SAMPLE_READ | PERF_SAMPLE_RAW | STACK_FIELD_TYPES)) &&
	       !sched_kind_of(perfdata, attr->column);
}

/* Returns its end. */
static inline char *pack(struct batched_sample *sample, const struct queued_record *item,
			 struct cursor chain)
{
	uint64_t hash = hash_mix(hash_mix(item->column << 1 | item->in_kernel, 0), item->address);
	uint64_t *word = sample->chain;

	/* The other thread has last had these bytes. */
	__builtin_prefetch((char *)sample + 1024, 1);
	*sample = (struct batched_sample){ item->time,
					   item->address,
					   0,
					   item->value,
					   item->pid,
					   item->tid,
					   item->cpu,
					   (uint16_t)item->column,
					   chain.left / sizeof(*word) & 0x7fff,
					   item->in_kernel };
	while (chain.left >= sizeof(*word))
		hash = hash_mix(hash, *word++ = cursor_u64(&chain));
	sample->hash = hash;
	return (char *)word;
}

/* Takes those of one event that fit the open batch. Returns the room that the next needs, if that
 * is all that stops it. */
static size_t take_alike(struct open_batch *batch, const struct attr *attr, uint64_t id,
			 bool wants_chains, struct cursor *bytes)
{
	struct open_batch open = *batch;
	struct cursor rest = { bytes->at, bytes->left, false, false };
	size_t size, needed = 0;

	for (struct cursor next = rest;; rest = next) {
		struct record record = record_split(&next, &size);
		struct queued_record item;

		if (next.overrun || record.type != PERF_RECORD_SAMPLE ||
		    cursor_u64_at(&record.body, attr->offsets.id, 0) != id)
			break;
		sample_parse_start(&item, attr, record.misc, &record.body);

		struct cursor chain = sample_take_chain(&record.body, attr->sample_type);

		if (record.body.overrun || !item.time)
			break;
		chain.left = wants_chains ? chain.left : 0;
		if (item.time < open.last ||
		    sizeof(struct batched_sample) + chain.left > (size_t)(open.end - open.at)) {
			needed = sizeof(struct batched_sample) + chain.left;
			break;
		}
		open.at = pack((void *)open.at, &item, chain);
		open.last = item.time;
	}
	*batch = open;
	*bytes = rest;
	return needed;
}

int plain_samples_take(struct perfdata *perfdata, struct cursor *bytes, struct error *error)
{
	if (!perfdata->has_columns || perfdata->swapped || !perfdata->attrs.list.count ||
	    perfdata->source->options->keeps_history)
		return 0;
	for (;;) {
		size_t size, left = bytes->left;
		struct record record =
			record_split(&(struct cursor){ bytes->at, left, false, false }, &size);
		const struct attr *attr = record.type == PERF_RECORD_SAMPLE
						  ? sample_attr(perfdata, &record.body)
						  : NULL;

		if (!is_plain(perfdata, attr))
			return 0;

		size_t needed = take_alike(&perfdata->order.open, attr,
					   cursor_u64_at(&record.body, attr->offsets.id, 0),
					   perfdata->wants_parts, bytes);

		if (needed && order_open_batch(&perfdata->order, needed, error))
			return -1;
		if (!needed && bytes->left == left)
			return 0;
	}
}

static int observe(struct perfdata *perfdata, const struct batched_sample *sample,
		   struct error *error)
{
	struct observation seen = { OBSERVED_SAMPLE,
				    { sample->time, sample->pid, sample->tid, sample->cpu },
				    .sample = { sample->column, NO_FRAME,
						.value = sample->value } };

	return scheduler_see(&perfdata->scheduler, &seen.id, error)
		       ? -1
		       : trace_observe(&perfdata->trace, &seen, error);
}

/* Their stacks go into the call tree first, so they need a row only for a thread's or a CPU's
 * part. */
int plain_samples_deliver(struct perfdata *perfdata, const struct queued_record *batch,
			  struct error *error)
{
	struct trace *trace = &perfdata->trace;
	const struct batched_sample *first = (const void *)batch->bytes,
				    *end = (const void *)(batch->bytes + batch->size);
	bool has_places = scope_is_ranked(trace->folds.by) && !scope_is_code(trace->folds.by);

	trace_weigh(trace);
	if (trace->folds.by)
		chains_charge(&perfdata->stacks, first, end);
	for (const struct batched_sample *sample = first; sample < end;
	     sample = batched_sample_next(sample)) {
		bool is_plain = !has_places && !scheduler_wants(&perfdata->scheduler, sample->tid);

		if (stacks_want_spot(&perfdata->stacks, sample->column, sample->in_kernel,
				     sample->value))
			trace_add_spot(trace,
				       &(struct sample_id){ sample->time, sample->pid, sample->tid,
							    sample->cpu },
				       sample->address, sample->value, NULL);
		if (is_plain ? windows_add(&trace->windows, sample->time, sample->column,
					   sample->value, error)
			     : observe(perfdata, sample, error))
			return -1;
	}
	return 0;
}
