/* From the CPUs, cores, threads and cgroups that rows name to the parts that --by asks for. */
#ifndef READ_STAT_PLACE_H
#define READ_STAT_PLACE_H

#include "read/source.h"

/* Each scope is a place, a NUL and a cgroup. Sets parts[i] for the scopes from first on. */
int places_to_parts(const struct source *source, const struct names *scopes, size_t first,
		    uint32_t *parts, struct error *error);

#endif
