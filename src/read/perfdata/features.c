/* What perf noted of the machine and the events. None of it is needed, so a short section is no
 * error. */
#include <sys/utsname.h>

#include "base/utf8.h"
#include "counts/cpu.h"
#include "read/perfdata/state.h"

enum { BUILD_ID_HAS_SIZE = 1 << 15 };

static void take_tracing_data(struct perfdata *perfdata, struct cursor section)
{
	tracing_keep(&perfdata->tracing, section);
}

void build_id_take(struct perfdata *perfdata, const struct record *record)
{
	struct cursor body = record->body;
	struct build_id id = { .size = BUILD_ID_BYTES };

	cursor_u32(&body);
	cursor_copy(&body, id.bytes, sizeof(id.bytes));

	size_t size = cursor_u8(&body);

	cursor_take(&body, 3);
	if (record->misc & BUILD_ID_HAS_SIZE && size < BUILD_ID_BYTES) {
		id.size = size;
		memset(id.bytes + size, 0, BUILD_ID_BYTES - size);
	}
	if (!body.overrun)
		machine_set_build_id(&perfdata->trace.machine, cursor_text(&body), &id);
}

static void take_build_ids(struct perfdata *perfdata, struct cursor section)
{
	for (size_t size; section.left;) {
		struct record record = record_split(&section, &size);

		build_id_take(perfdata, &record);
	}
}

static void take_host(struct perfdata *perfdata, struct cursor section)
{
	struct utsname host;

	perfdata->trace.calls->code.binaries.search.other_host =
		uname(&host) || !span_is(cursor_string(&section), host.nodename);
}

static void take_release(struct perfdata *perfdata, struct cursor section)
{
	struct utsname host;

	perfdata->trace.calls->code.binaries.search.same_kernel =
		!uname(&host) && span_is(cursor_string(&section), host.release);
}

static void take_cpu_count(struct perfdata *perfdata, struct cursor section)
{
	uint32_t available = cursor_u32(&section);

	EXTEND(perfdata->source->recording->topology, MIN(available, MAX_CPUS));
}

static void take_cpu_id(struct perfdata *perfdata, struct cursor section)
{
	struct recording *recording = perfdata->source->recording;
	char *id = text_excerpt(cursor_string(&section));

	if (*id)
		recording->cpu_id = arena_adopt(&recording->arena, cpu_id_normalised(id));
	free(id);
}

/* The descriptions come in the order of the attrs. */
static void take_event_names(struct perfdata *perfdata, struct cursor section)
{
	uint32_t count = cursor_u32(&section), attr_size = cursor_u32(&section);

	for (uint32_t i = 0; i < MIN(count, perfdata->attrs.list.count) && !section.overrun; i++) {
		cursor_take(&section, attr_size);

		uint32_t ids = cursor_u32(&section);

		attr_set_name(&perfdata->attrs.list.at[i], cursor_string(&section));
		cursor_take_array(&section, ids, sizeof(uint64_t));
	}
}

static void take_topology(struct perfdata *perfdata, struct cursor section)
{
	for (int list = 0; list < 2; list++)
		for (uint32_t count = cursor_u32(&section); count && !section.overrun; count--)
			cursor_string(&section);
	EACH (where, perfdata->source->recording->topology) {
		where->core = cursor_u32(&section);
		where->socket = cursor_u32(&section);
		where->known =
			!section.overrun && where->core <= INT32_MAX && where->socket <= INT32_MAX;
	}
}

static void (*const takers[])(struct perfdata *perfdata, struct cursor section) = {
	[1] = take_tracing_data, [2] = take_build_ids, [3] = take_host,
	[4] = take_release,	 [7] = take_cpu_count, [9] = take_cpu_id,
	[12] = take_event_names, [13] = take_topology,
};

bool feature_is_used(uint64_t number)
{
	return number < ARRAY_SIZE(takers) && takers[number];
}

void feature_take(struct perfdata *perfdata, uint64_t number, struct cursor section)
{
	if (feature_is_used(number))
		takers[number](perfdata, section);
}
