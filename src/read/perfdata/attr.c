#include "read/perfdata/attr.h"

#include <linux/perf_event.h>
#include <stdio.h>

#include "base/text.h"
#include "counts/generic.h"
#include "counts/recording.h"

/* A big-endian compiler fills each byte of a bit field from the top. */
static uint64_t read_flags(struct cursor *cursor)
{
	bool big_endian = cursor->swapped == (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);
	uint64_t flags = 0;

	for (unsigned byte = 0; byte < 8; byte++) {
		uint64_t bits = cursor_u8(cursor);

		for (unsigned bit = 0; bit < 8; bit++)
			flags |= (bits >> (big_endian ? 7 - bit : bit) & 1) << (8 * byte + bit);
	}
	return flags;
}

static uint8_t place_field(struct sample_offsets *offsets, bool is_there)
{
	if (!is_there)
		return UINT8_MAX;
	offsets->end += (uint8_t)sizeof(uint64_t);
	return offsets->end - (uint8_t)sizeof(uint64_t);
}

static struct sample_offsets offsets_of(uint64_t type)
{
	struct sample_offsets offsets = { 0 };

	place_field(&offsets, type & PERF_SAMPLE_IDENTIFIER);
	offsets.address = place_field(&offsets, type & PERF_SAMPLE_IP);
	offsets.thread = place_field(&offsets, type & PERF_SAMPLE_TID);
	offsets.time = place_field(&offsets, type & PERF_SAMPLE_TIME);
	place_field(&offsets, type & PERF_SAMPLE_ADDR);
	offsets.id = place_field(&offsets, type & PERF_SAMPLE_ID);
	offsets.id = type & PERF_SAMPLE_IDENTIFIER ? 0 : offsets.id;
	place_field(&offsets, type & PERF_SAMPLE_STREAM_ID);
	offsets.cpu = place_field(&offsets, type & PERF_SAMPLE_CPU);
	offsets.period = place_field(&offsets, type & PERF_SAMPLE_PERIOD);
	return offsets;
}

bool attrs_add(struct attrs *attrs, struct cursor bytes, struct cursor ids)
{
	struct attr attr = { .type = cursor_u32(&bytes), .column = NO_COLUMN };

	if (attrs->list.count == MAX_EVENTS)
		return false;
	cursor_u32(&bytes);
	attr.config = cursor_u64(&bytes);
	attr.period = cursor_u64(&bytes);
	attr.sample_type = cursor_u64(&bytes);
	attr.offsets = offsets_of(attr.sample_type);
	attr.read_format = cursor_u64(&bytes);
	attr.flags = read_flags(&bytes);
	cursor_take(&bytes, 3 * sizeof(uint64_t));
	attr.branch_type = cursor_u64(&bytes);
	attr.user_registers = cursor_u64(&bytes);
	while (ids.left >= sizeof(uint64_t)) {
		uint64_t id = cursor_u64(&ids);

		if (!attrs->ids.count)
			attrs->first_id = id;
		if (names_add(&attrs->ids, KEY(id)) == attrs->attr_of_id.count)
			*APPEND(attrs->attr_of_id) = (uint32_t)attrs->list.count;
	}
	*APPEND(attrs->list) = attr;
	return true;
}

struct attr *attrs_find(const struct attrs *attrs, uint64_t id)
{
	/* Records that perf made up itself have the id 0. */
	if (attrs->list.count <= 1 || !id)
		return attrs->list.at;

	/* The kernel numbers events as they are opened, so the ids mostly follow one another. */
	uint64_t number = id - attrs->first_id;

	if (number >= attrs->ids.count || memcmp(attrs->ids.at[number].at, &id, sizeof(id)) != 0)
		number = names_find(&attrs->ids, KEY(id));
	return number == NO_NAME ? NULL : &attrs->list.at[attrs->attr_of_id.at[number]];
}

void attr_set_name(struct attr *attr, struct span name)
{
	if (!attr || !name.length)
		return;
	free(attr->name);
	attr->name = xstrndup(name.at, name.length);
}

static void add_modifiers(char **name, uint64_t flags)
{
	bool levels = flags & (ATTR_EXCLUDE_USER | ATTR_EXCLUDE_KERNEL | ATTR_EXCLUDE_HYPERVISOR);
	int precise = (int)((flags & ATTR_PRECISE) >> 15);
	/* perf says H or G where they differ from what the other modifiers imply. */
	bool sides =
		flags & ATTR_EXCLUDE_HOST || !!(flags & ATTR_EXCLUDE_GUEST) == (levels || precise);
	char *letters =
		xasprintf("%s%s%s%.*s%s%s", levels && !(flags & ATTR_EXCLUDE_KERNEL) ? "k" : "",
			  levels && !(flags & ATTR_EXCLUDE_USER) ? "u" : "",
			  levels && !(flags & ATTR_EXCLUDE_HYPERVISOR) ? "h" : "", precise, "ppp",
			  sides && !(flags & ATTR_EXCLUDE_HOST) ? "H" : "",
			  sides && !(flags & ATTR_EXCLUDE_GUEST) ? "G" : "");

	if (*letters)
		text_append(name, ":%s", letters);
	free(letters);
}

char *attr_synthetic_name(const struct attr *attr)
{
	/* On a hybrid CPU the upper half says which PMU. */
	char *name = generic_event_name(attr->type, attr->config & UINT32_MAX);
	unsigned long long config = attr->config;

	if (!name && attr->type == PERF_TYPE_RAW)
		name = xasprintf("r%llx", config);
	if (!name)
		return attr->type == PERF_TYPE_TRACEPOINT
			       ? xasprintf("tracepoint:%llu", config)
			       : xasprintf("pmu%u/config=%#llx/", attr->type, config);
	add_modifiers(&name, attr->flags);
	return name;
}

bool attr_is_dummy(const struct attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_DUMMY;
}

void attrs_free(struct attrs *attrs)
{
	EACH (attr, attrs->list)
		free(attr->name);
	free(attrs->list.at);
	free(attrs->attr_of_id.at);
	names_free(&attrs->ids);
}
