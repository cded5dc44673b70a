/*
 * The built-in workloads. Each repeats one costly operation between stretches of code that runs
 * at the core's peak, and the level says how little of that lies between: none to severe.
 */
#ifndef CALIBRATE_MICROBENCH_H
#define CALIBRATE_MICROBENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { PRESSURE_LEVELS = 9 };

/* In bytes. */
struct cache_sizes {
	size_t level1, level2, last;
};

enum footprint { NO_MEMORY, IN_LEVEL1, IN_LEVEL2, IN_LAST_LEVEL, IN_MEMORY, MANY_PAGES };

struct bench;

struct microbench {
	const char *name;
	void (*operation)(struct bench *bench);
	unsigned cycles; /* roughly what the operation takes */
	enum footprint footprint;
	bool in_kernel; /* software events can see it */
};

extern const struct microbench microbenches[];
extern const size_t microbench_count;

struct cache_sizes host_cache_sizes(void);
/*
 * With software_work, what lies between the operations is a page fault and a system call instead,
 * since those are the only Work that can be counted without hardware.
 */
struct bench *bench_new(const struct microbench *microbench, struct cache_sizes caches,
			bool software_work);
/* Runs for about that many cycles. */
void bench_run(struct bench *bench, unsigned level, uint64_t cycles);
void bench_free(struct bench *bench);

#endif
