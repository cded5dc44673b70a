/* The kernel's records of maps, names, forks and exits, from perf.data or from a ring buffer. */
#ifndef READ_PERFDATA_SIDE_BAND_H
#define READ_PERFDATA_SIDE_BAND_H

#include "read/perfdata/cursor.h"
#include "trace/observation.h"

/* False for any other record, a damaged one, and a map of data. The observation borrows from the
 * body. */
bool side_band_parse(uint32_t type, uint16_t misc, struct cursor body, uint64_t time,
		     struct observation *seen);

#endif
