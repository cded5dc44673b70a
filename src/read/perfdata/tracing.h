/* The formats of the tracepoints in a file, read by libtraceevent. A zeroed value has none. */
#ifndef READ_PERFDATA_TRACING_H
#define READ_PERFDATA_TRACING_H

#include "base/error.h"
#include "read/perfdata/cursor.h"

struct tep_handle;
struct tep_format_field;

struct tracing {
	char *data; /* kept as it is until a format is needed */
	size_t size;
	struct tep_handle *formats;
};

void tracing_keep(struct tracing *tracing, struct cursor data);
/* system:name, for the caller to free; NULL if the file does not tell. */
char *tracing_event_name(struct tracing *tracing, uint64_t id);
/* NULL, with the reason, unless the tracepoint has a numeric field of that name. */
struct tep_format_field *tracing_field(struct tracing *tracing, uint64_t id, const char *name,
				       struct error *error);
/* A negative value, such as a system call's error, counts as 0. */
double tracing_value(struct tep_format_field *field, struct cursor raw);
void tracing_free(struct tracing *tracing);

#endif
