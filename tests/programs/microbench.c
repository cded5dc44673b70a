/* Usage: pressure NAME LEVEL. Runs one built-in workload for a fixed amount, for cachegrind to
 * count. */
#include <string.h>

#include "base/memory.h"
#include "calibrate/microbench.h"

/* tests/live/test_counting.py gives cachegrind caches to match. */
static const struct cache_sizes caches = { 16 << 10, 128 << 10, 512 << 10 };

int main(int argc, char **argv)
{
	for (size_t i = 0; argc == 3 && i < microbench_count; i++) {
		if (strcmp(microbenches[i].name, argv[1]) != 0)
			continue;

		struct bench *bench = bench_new(&microbenches[i], caches, false);

		bench_run(bench, (unsigned)strtoul(argv[2], NULL, 10) % PRESSURE_LEVELS, 20000000);
		bench_free(bench);
		return EXIT_SUCCESS;
	}
	return EXIT_FAILURE;
}
