/* The events of a perf.data file, as they were opened. */
#ifndef READ_PERFDATA_ATTR_H
#define READ_PERFDATA_ATTR_H

#include "base/names.h"
#include "read/perfdata/cursor.h"

#define NO_COLUMN UINT32_MAX

enum attr_flag {
	ATTR_INHERIT = 1 << 1,
	ATTR_EXCLUDE_USER = 1 << 4,
	ATTR_EXCLUDE_KERNEL = 1 << 5,
	ATTR_EXCLUDE_HYPERVISOR = 1 << 6,
	ATTR_FREQUENCY = 1 << 10,
	ATTR_PRECISE = 3 << 15,
	ATTR_SAMPLE_ID_ALL = 1 << 18,
	ATTR_EXCLUDE_HOST = 1 << 19,
	ATTR_EXCLUDE_GUEST = 1 << 20,
	ATTR_CONTEXT_SWITCH = 1 << 26,
};

/* Where the fields of fixed size lie in a sample. One that it has not lies past their end. */
struct sample_offsets {
	uint8_t id, address, thread, time, cpu, period, end;
};

struct attr {
	uint32_t type;
	uint64_t config, period, sample_type, read_format, flags;
	uint64_t branch_type, user_registers;
	struct sample_offsets offsets;
	char *name; /* NULL until the file tells it */
	uint32_t column; /* the trace's */
};

/* A zeroed table is empty. */
struct attrs {
	VECTOR(struct attr) list;
	struct names ids;
	uint64_t first_id;
	VECTOR(uint32_t) attr_of_id; /* numbered like the ids */
};

/* Takes what it knows of an attr of any size. Returns false past the limit on events. */
bool attrs_add(struct attrs *attrs, struct cursor attr, struct cursor ids);
/* NULL if no event has that id. */
struct attr *attrs_find(const struct attrs *attrs, uint64_t id);
void attr_set_name(struct attr *attr, struct span name);
/* What perf would call it, from its numbers alone. For the caller to free. */
char *attr_synthetic_name(const struct attr *attr);
bool attr_is_dummy(const struct attr *attr);
void attrs_free(struct attrs *attrs);

#endif
