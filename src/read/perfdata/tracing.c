#include "read/perfdata/tracing.h"

#include "base/text.h"
#include "base/utf8.h"

void tracing_keep(struct tracing *tracing, struct cursor data)
{
	if (tracing->data)
		return;
	tracing->size = data.left;
	tracing->data = xmalloc(data.left);
	cursor_copy(&data, tracing->data, tracing->size);
}

#ifdef HAVE_TRACEEVENT
#include <event-parse.h>
#include <stdio.h>

/* The library crashes where its tokens end between a field's brackets. */
static bool is_plain(const char *fields)
{
	bool in_brackets = false;

	for (; *fields; fields++) {
		bool is_gap = *fields == '\t' || *fields == '\n',
		     is_quote = *fields == '"' || *fields == '\'';

		if (!is_gap && (*fields < ' ' || *fields > '~'))
			return false;
		if (in_brackets && (is_gap || is_quote))
			return false;
		in_brackets = *fields == '[' || (in_brackets && *fields != ']');
	}
	return true;
}

/* The library is not made for hostile text, and print formats are the bulk of its parser. */
static void parse_format(struct tep_handle *formats, struct cursor text, const char *system)
{
	struct span format = { text.at, text.left };
	const char *print = span_find(format, "print fmt:");
	char *fields = xasprintf("%.*sprint fmt: \"\"\n",
				 (int)MIN(print ? (size_t)(print - text.at) : text.left, 1 << 16),
				 text.at);

	if (is_plain(fields))
		tep_parse_event(formats, fields, strlen(fields), system);
	free(fields);
}

static void parse_formats(struct tracing *tracing)
{
	struct cursor data = { tracing->data, tracing->size, false, false };

	tracing->formats = allocated(tep_alloc());
	cursor_take(&data, strlen("\027\010\104tracing"));
	cursor_text(&data); /* the version */

	bool big_endian = cursor_u8(&data);

	data.swapped = big_endian != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
	tep_set_file_bigendian(tracing->formats, big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(tracing->formats, cursor_u8(&data));
	tep_set_page_size(tracing->formats, (int)(cursor_u32(&data) & INT32_MAX));
	for (int header = 0; header < 2; header++) {
		cursor_text(&data);
		cursor_take(&data, cursor_u64(&data));
	}
	for (uint32_t count = cursor_u32(&data); count && !data.overrun; count--)
		parse_format(tracing->formats, cursor_take(&data, cursor_u64(&data)), "ftrace");
	for (uint32_t systems = cursor_u32(&data); systems && !data.overrun; systems--) {
		char *system = text_excerpt(cursor_text(&data));

		for (uint32_t count = cursor_u32(&data); count && !data.overrun; count--)
			parse_format(tracing->formats, cursor_take(&data, cursor_u64(&data)),
				     system);
		free(system);
	}
}

static struct tep_event *find_event(struct tracing *tracing, uint64_t id)
{
	if (!tracing->formats && tracing->data)
		parse_formats(tracing);
	return tracing->formats && id <= INT32_MAX ? tep_find_event(tracing->formats, (int)id)
						   : NULL;
}

char *tracing_event_name(struct tracing *tracing, uint64_t id)
{
	const struct tep_event *event = find_event(tracing, id);

	return event ? xasprintf("%s:%s", event->system, event->name) : NULL;
}

static bool is_numeric(const struct tep_format_field *field)
{
	return !(field->flags &
		 (TEP_FIELD_IS_ARRAY | TEP_FIELD_IS_STRING | TEP_FIELD_IS_DYNAMIC)) &&
	       field->offset >= 0 &&
	       (field->size == 1 || field->size == 2 || field->size == 4 || field->size == 8);
}

struct tep_format_field *tracing_field(struct tracing *tracing, uint64_t id, const char *name,
				       struct error *error)
{
	struct tep_event *event = find_event(tracing, id);
	struct tep_format_field *field = event ? tep_find_any_field(event, name) : NULL;
	char *others = NULL;

	if (field && is_numeric(field))
		return field;
	for (field = event ? event->format.fields : NULL; field; field = field->next)
		if (is_numeric(field))
			text_append(&others, " %s", field->name);
	if (event)
		error_format(
			error,
			"the tracepoint has no numeric field \"%s\"\nIts numeric fields are:%s",
			name, others ? others : " none");
	else
		error_format(error, "the file lacks the tracepoint's format\nperf writes it when "
				    "it ends: stop perf record with Ctrl-C, not with a kill.");
	free(others);
	return NULL;
}

double tracing_value(struct tep_format_field *field, struct cursor raw)
{
	unsigned long long value;

	if ((size_t)field->offset + (size_t)field->size > raw.left ||
	    tep_read_number_field(field, raw.at, &value))
		return 0;
	return field->flags & TEP_FIELD_IS_SIGNED && value >> (8 * field->size - 1) & 1
		       ? 0
		       : (double)value;
}

void tracing_free(struct tracing *tracing)
{
	if (tracing->formats)
		tep_free(tracing->formats);
	free(tracing->data);
}

#else

char *tracing_event_name(struct tracing *tracing, uint64_t id)
{
	(void)tracing, (void)id;
	return NULL;
}

struct tep_format_field *tracing_field(struct tracing *tracing, uint64_t id, const char *name,
				       struct error *error)
{
	(void)tracing, (void)id, (void)name;
	error_format(error, "this build has no libtraceevent\nInstall libtraceevent-dev and build "
			    "spire-perf again.");
	return NULL;
}

double tracing_value(struct tep_format_field *field, struct cursor raw)
{
	(void)field, (void)raw;
	return 0;
}

void tracing_free(struct tracing *tracing)
{
	free(tracing->data);
}

#endif
