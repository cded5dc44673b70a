/* Which events a file has, once all that describes them has been read. */
#include <linux/perf_event.h>

#include "read/perfdata/state.h"

static bool reads_group(const struct attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_READ;
}

static void name_attr(struct perfdata *perfdata, struct attr *attr)
{
	if (!attr->name && attr->type == PERF_TYPE_TRACEPOINT)
		attr->name = tracing_event_name(&perfdata->tracing, attr->config);
	if (!attr->name)
		attr->name = attr_synthetic_name(attr);
}

/* A field that cannot be read, as without libtraceevent, only makes it tell less. */
static void add_sched_source(struct perfdata *perfdata, const struct attr *attr)
{
	struct sched_source source = { sched_event_of(span_of(attr->name)), NULL, NULL };
	struct error ignored = { 0 };

	if (!source.kind)
		return;
	if (attr->type == PERF_TYPE_TRACEPOINT && attr->sample_type & PERF_SAMPLE_RAW) {
		source.state = tracing_field(
			&perfdata->tracing, attr->config,
			source.kind == SCHED_SWITCH ? "prev_state" : "common_flags", &ignored);
		source.thread =
			tracing_field(&perfdata->tracing, attr->config,
				      source.kind == SCHED_SWITCH ? "next_pid" : "pid", &ignored);
	}
	EXTEND(perfdata->sched_sources, (size_t)attr->column + 1);
	perfdata->sched_sources.at[attr->column] = source;
}

/* The samples of a precise event do not land where those of a timer do. */
static bool is_like_timer(const struct attr *attr)
{
	if (attr->type == PERF_TYPE_SOFTWARE)
		return attr->period && attr->config <= PERF_COUNT_SW_TASK_CLOCK;
	return attr->period && attr->type == PERF_TYPE_HARDWARE &&
	       (uint32_t)attr->config == PERF_COUNT_HW_CPU_CYCLES && !(attr->flags & ATTR_PRECISE);
}

/* In a group that is read, only the leader has a period. */
static int add_events(struct perfdata *perfdata, struct error *error)
{
	uint32_t group = 0;

	EACH (attr, perfdata->attrs.list) {
		if (attr_is_dummy(attr))
			continue;
		group += attr->period || !reads_group(attr);
		attr->column = (uint32_t)perfdata->trace.windows.columns.count;
		if (trace_add_column(&perfdata->trace, span_of(attr->name), group, error))
			return -1;
		if (attr->flags & ATTR_FREQUENCY)
			LAST(perfdata->trace.windows.frequencies) = (double)attr->period;
		if (!perfdata->stacks.spot_column && perfdata->wants_parts && !perfdata->swapped &&
		    is_like_timer(attr))
			perfdata->stacks.spot_column = attr->column + 1;
		add_sched_source(perfdata, attr);
		perfdata->source->recording->has_group_reads |= reads_group(attr);
		perfdata->misses_children |= reads_group(attr) && !(attr->flags & ATTR_INHERIT) &&
					     !(attr->sample_type & PERF_SAMPLE_CPU);
	}
	return 0;
}

/* The tracepoint that EVENT.FIELD is of, or NULL. */
static const struct attr *attr_of_field(const struct perfdata *perfdata, const char *name)
{
	const char *dot = name ? strrchr(name, '.') : NULL;

	EACH (attr, perfdata->attrs.list)
		if (dot && attr->type == PERF_TYPE_TRACEPOINT &&
		    span_is(span_between(name, dot), attr->name))
			return attr;
	return NULL;
}

static int add_field(struct perfdata *perfdata, const char *name, struct error *error)
{
	const struct attr *attr = attr_of_field(perfdata, name);

	if (names_find(&perfdata->source->recording->spellings, span_of(name)) != NO_NAME)
		return 0;
	if (!attr || !(attr->sample_type & PERF_SAMPLE_RAW))
		return FAIL(error,
			    "%s: --field %s: the file has no samples of that tracepoint with their "
			    "fields\n"
			    "The form is SYSTEM:TRACEPOINT.FIELD, for a file from  perf record -e "
			    "SYSTEM:TRACEPOINT",
			    perfdata->file, name);

	struct field field = { (uint32_t)(attr - perfdata->attrs.list.at),
			       (uint32_t)perfdata->trace.windows.columns.count,
			       tracing_field(&perfdata->tracing, attr->config,
					     strrchr(name, '.') + 1, error) };

	if (!field.format)
		return FAIL(error, "%s: --field %s: %s", perfdata->file, name, error->message);
	*APPEND(perfdata->fields) = field;
	return trace_add_column(&perfdata->trace, span_of(name),
				perfdata->trace.windows.columns.at[attr->column].group, error);
}

/* Time and Work may be fields too, without being named twice. */
static int add_fields(struct perfdata *perfdata, struct error *error)
{
	const struct read_options *options = perfdata->source->options;

	EACH (name, options->fields)
		if (add_field(perfdata, *name, error))
			return -1;
	return (attr_of_field(perfdata, options->time) &&
		add_field(perfdata, options->time, error)) ||
			       (attr_of_field(perfdata, options->work) &&
				add_field(perfdata, options->work, error))
		       ? -1
		       : 0;
}

bool columns_tell_of_waits(const struct perfdata *perfdata)
{
	EACH (attr, perfdata->attrs.list)
		if (attr->flags & ATTR_CONTEXT_SWITCH ||
		    (attr->name && sched_event_of(span_of(attr->name))))
			return true;
	return false;
}

int columns_settle(struct perfdata *perfdata, bool counted, struct error *error)
{
	if (queue_wait(perfdata->order.queue, error))
		return -1;
	perfdata->has_columns = true;
	perfdata->trace.windows.by_reads = !(perfdata->source->options->window_ms > 0);
	EACH (attr, perfdata->attrs.list) {
		name_attr(perfdata, attr);
		perfdata->trace.windows.by_reads &= reads_group(attr) || attr_is_dummy(attr);
	}
	perfdata->order.is_exact = columns_tell_of_waits(perfdata);
	if (add_events(perfdata, error) || add_fields(perfdata, error))
		return -1;
	if (counted) {
		perfdata->source->recording->counting = COUNTED_IN_ROUNDS;
		perfdata->source->recording->by = perfdata->source->options->by;
	}
	return 0;
}
