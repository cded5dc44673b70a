#include "render/viewers/viewers.h"

#include "base/utf8.h"

int viewers_check(const struct report *report, const char *format, struct error *error)
{
	EACH (input, report->inputs)
		if (!(*input)->recording.calls)
			return FAIL(error,
				    "%s: --format %s needs samples, and this has only counts\n"
				    "Record with  perf record -g  or  spire-perf record.",
				    (*input)->recording.name, format);
	return 0;
}

const struct event *viewers_event(const struct recording *recording, uint32_t column)
{
	const struct calls *calls = recording->calls;

	return column < calls->events.count && calls->events.at[column] != NO_EVENT
		       ? &recording->events.at[calls->events.at[column]]
		       : NULL;
}

bool viewers_is_time(const struct event *event)
{
	return (event->wall || event_is_software_clock(event)) && !event_has_only_samples(event);
}

char *viewers_thread_name(const struct history_thread *thread)
{
	char *name = text_printable(span_of(*thread->name ? thread->name : "unknown")),
	     *text = xasprintf((int)thread->tid < 0 ? "%s" : "%s-%u", name, thread->tid);

	free(name);
	return text;
}
