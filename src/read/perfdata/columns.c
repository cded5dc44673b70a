/* Which events a file has, once all that describes them has been read. */
#include <linux/perf_event.h>

#include "read/perfdata/session.h"

static bool reads_group(const struct attr *attr)
{
	return attr->sample_type & PERF_SAMPLE_READ;
}

static void name_attr(struct session *session, struct attr *attr)
{
	if (!attr->name && attr->type == PERF_TYPE_TRACEPOINT)
		attr->name = tracing_event_name(&session->tracing, attr->config);
	if (!attr->name)
		attr->name = attr_made_up_name(attr);
}

/* In a group that is read, only the leader has a period. */
static int add_events(struct session *session, struct error *error)
{
	uint32_t group = 0;

	EACH (attr, session->attrs.list) {
		if (attr_is_dummy(attr))
			continue;
		group += attr->period || !reads_group(attr);
		attr->column = (uint32_t)session->sampler.columns.count;
		if (sampler_column(&session->sampler, span_of(attr->name), group, error))
			return -1;
		session->source->recording->has_group_reads |= reads_group(attr);
		session->misses_children |= reads_group(attr) && !(attr->flags & ATTR_INHERIT) &&
					    !(attr->sample_type & PERF_SAMPLE_CPU);
	}
	return 0;
}

/* The tracepoint that EVENT.FIELD is of, or NULL. */
static const struct attr *attr_of_field(const struct session *session, const char *name)
{
	const char *dot = name ? strrchr(name, '.') : NULL;

	EACH (attr, session->attrs.list)
		if (dot && attr->type == PERF_TYPE_TRACEPOINT &&
		    span_is(span_between(name, dot), attr->name))
			return attr;
	return NULL;
}

static int add_field(struct session *session, const char *name, struct error *error)
{
	const struct attr *attr = attr_of_field(session, name);

	if (names_find(&session->source->recording->spellings, span_of(name)) != NO_NAME)
		return 0;
	if (!attr || !(attr->sample_type & PERF_SAMPLE_RAW))
		return FAIL(error,
			    "%s: --field %s: the file has no samples of that tracepoint with their "
			    "fields\n"
			    "The form is SYSTEM:TRACEPOINT.FIELD, for a file from  perf record -e "
			    "SYSTEM:TRACEPOINT",
			    session->file, name);

	struct field field = {
		(uint32_t)(attr - session->attrs.list.at), (uint32_t)session->sampler.columns.count,
		tracing_field(&session->tracing, attr->config, strrchr(name, '.') + 1, error)
	};

	if (!field.format)
		return FAIL(error, "%s: --field %s: %s", session->file, name, error->message);
	*APPEND(session->fields) = field;
	return sampler_column(&session->sampler, span_of(name),
			      session->sampler.columns.at[attr->column].group, error);
}

/* Time and Work may be fields too, without being named twice. */
static int add_fields(struct session *session, struct error *error)
{
	const struct read_options *options = session->source->options;

	EACH (name, options->fields)
		if (add_field(session, *name, error))
			return -1;
	return (attr_of_field(session, options->time) &&
		add_field(session, options->time, error)) ||
			       (attr_of_field(session, options->work) &&
				add_field(session, options->work, error))
		       ? -1
		       : 0;
}

int columns_settle(struct session *session, bool counted, struct error *error)
{
	session->has_columns = true;
	session->sampler.by_reads = !(session->source->options->window_ms > 0);
	EACH (attr, session->attrs.list) {
		name_attr(session, attr);
		session->sampler.by_reads &= reads_group(attr) || attr_is_dummy(attr);
	}
	if (add_events(session, error) || add_fields(session, error))
		return -1;
	if (counted) {
		session->source->recording->counting = COUNTED_IN_ROUNDS;
		session->source->recording->by = session->source->options->by;
	}
	return 0;
}
