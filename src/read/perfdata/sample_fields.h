/* The fields with which every SAMPLE record begins. */
#ifndef READ_PERFDATA_SAMPLE_FIELDS_H
#define READ_PERFDATA_SAMPLE_FIELDS_H

#include <linux/perf_event.h>

#include "read/perfdata/attr.h"
#include "read/perfdata/queue.h"

/* Those of fixed size. A guest's addresses mean nothing in the host's maps. */
static inline __attribute__((always_inline)) void sample_parse_start(struct queued_record *item,
								     const struct attr *attr,
								     uint16_t misc,
								     struct cursor *body)
{
	const struct sample_offsets at = attr->offsets;
	const struct cursor fixed = cursor_take(body, at.end);
	unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;
	bool is_guest =
		mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER;

	*item = (struct queued_record){
		.time = cursor_u64_at(&fixed, at.time, 0),
		.address = is_guest ? 0 : cursor_u64_at(&fixed, at.address, 0),
		.value = (double)cursor_u64_at(&fixed, at.period, attr->period),
		.pid = cursor_u32_at(&fixed, at.thread, 0),
		.tid = cursor_u32_at(&fixed, at.thread + sizeof(uint32_t), 0),
		.cpu = cursor_u32_at(&fixed, at.cpu, UINT32_MAX),
		.column = attr->column,
		.in_kernel = mode == PERF_RECORD_MISC_KERNEL,
		.ends_read = true,
	};
}

static inline struct cursor sample_take_chain(struct cursor *body, uint64_t type)
{
	return cursor_take_array(body, type & PERF_SAMPLE_CALLCHAIN ? cursor_u64(body) : 0,
				 sizeof(uint64_t));
}

#endif
