#include "counts/generic.h"

#include <linux/perf_event.h>

#include "counts/event.h"

/* All by their numbers. */
static const char *const hardware[] = {
	"cycles",
	"instructions",
	"cache-references",
	"cache-misses",
	"branches",
	"branch-misses",
	"bus-cycles",
	"stalled-cycles-frontend",
	"stalled-cycles-backend",
	"ref-cycles",
};
static const char *const software[] = {
	"cpu-clock",	    "task-clock",   "page-faults",  "context-switches",
	"cpu-migrations",   "minor-faults", "major-faults", "alignment-faults",
	"emulation-faults", "dummy",	    "bpf-output",   "cgroup-switches",
};
static const char *const caches[] = { "L1-dcache", "L1-icache", "LLC", "dTLB",
				      "iTLB",	   "branch",	"node" };
static const char *const accesses[][2] = {
	{ "loads", "load-misses" },
	{ "stores", "store-misses" },
	{ "prefetches", "prefetch-misses" },
};

char *generic_event_name(uint32_t type, uint64_t config)
{
	uint64_t cache = config & 0xff, access = config >> 8 & 0xff, result = config >> 16;

	if (type == PERF_TYPE_HARDWARE && config < ARRAY_SIZE(hardware))
		return xstrdup(hardware[config]);
	if (type == PERF_TYPE_SOFTWARE && config < ARRAY_SIZE(software))
		return xstrdup(software[config]);
	if (type == PERF_TYPE_HW_CACHE && cache < ARRAY_SIZE(caches) &&
	    access < ARRAY_SIZE(accesses) && result < 2)
		return xasprintf("%s-%s", caches[cache], accesses[access][result]);
	return NULL;
}

static bool is_named(uint32_t type, uint64_t config, const char *canonical)
{
	char *name = generic_event_name(type, config);
	bool is = name && !strcasecmp(name, canonical);

	free(name);
	return is;
}

bool generic_event_code(const char *canonical, uint32_t *type, uint64_t *config)
{
	for (*type = PERF_TYPE_HARDWARE; *type <= PERF_TYPE_HW_CACHE; ++*type) {
		for (uint64_t i = 0; i < 2 * ARRAY_SIZE(accesses) * ARRAY_SIZE(caches); i++) {
			*config =
				*type == PERF_TYPE_HW_CACHE ? i / 6 | i % 3 << 8 | i % 2 << 16 : i;
			if (is_named(*type, *config, canonical))
				return true;
		}
	}
	return false;
}
