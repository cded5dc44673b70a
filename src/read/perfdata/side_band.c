#include "read/perfdata/side_band.h"

#include <linux/perf_event.h>
#include <sys/sysmacros.h>

#include "base/memory.h"

/* One bit of misc has several meanings, by the kind of record. */
enum { MISC_DATA_MAP = 1 << 13, MISC_EXEC = 1 << 13, MISC_BUILD_ID = 1 << 14 };

static void parse_identity(struct cursor fields, bool is_build_id, struct observation *seen)
{
	if (is_build_id) {
		size_t size = cursor_u8(&fields);

		cursor_take(&fields, 3);
		seen->map.id.size = MIN(size, BUILD_ID_BYTES);
		cursor_copy(&fields, seen->map.id.bytes, seen->map.id.size);
		return;
	}

	uint32_t major = cursor_u32(&fields), minor = cursor_u32(&fields);
	uint64_t inode = cursor_u64(&fields);

	seen->map.file = (struct file_identity){ makedev(major, minor), inode, cursor_u64(&fields),
						 seen->id.time };
}

static bool parse_map(uint32_t type, uint16_t misc, struct cursor *body, struct observation *seen)
{
	struct map *range = &seen->map.range;

	seen->kind = OBSERVED_MAP;
	range->start = cursor_u64(body);
	if (__builtin_add_overflow(range->start, cursor_u64(body), &range->end))
		range->end = UINT64_MAX;
	range->offset = cursor_u64(body);
	if (type == PERF_RECORD_MMAP2)
		parse_identity(cursor_take(body, 32), misc & MISC_BUILD_ID, seen);
	if (body->overrun || misc & MISC_DATA_MAP)
		return false;
	seen->map.path = cursor_text(body);
	return true;
}

bool side_band_parse(uint32_t type, uint16_t misc, struct cursor body, uint64_t time,
		     struct observation *seen)
{
	*seen = (struct observation){ .id = { .time = time, .cpu = NO_CPU },
				      .map.build.length = 0 };
	seen->id.pid = cursor_u32(&body);
	seen->id.tid = cursor_u32(&body);
	if (type == PERF_RECORD_MMAP || type == PERF_RECORD_MMAP2)
		return parse_map(type, misc, &body, seen);
	if (type == PERF_RECORD_COMM) {
		seen->kind = OBSERVED_NAME;
		seen->name.text = cursor_text(&body);
		seen->name.is_exec = misc & MISC_EXEC;
		return true;
	}
	/* These have the parent's pid before the tid. */
	seen->kind = type == PERF_RECORD_FORK ? OBSERVED_FORK : OBSERVED_EXIT;
	seen->parent.pid = seen->id.tid;
	seen->id.tid = cursor_u32(&body);
	seen->parent.tid = cursor_u32(&body);
	seen->parent.gives_maps = !(misc & MISC_EXEC);
	return type == PERF_RECORD_FORK || type == PERF_RECORD_EXIT;
}
