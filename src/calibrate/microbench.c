/*
 * An empty asm that claims to read and write a value keeps the compiler from dropping, merging or
 * vectorising what is done with it, on any architecture.
 */
#include "calibrate/microbench.h"

#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/statistics.h"
#include "base/text.h"

#define KEEP(value) __asm__ volatile("" : "+r"(value))
#define FOUR_TIMES(step) \
	step;            \
	step;            \
	step;            \
	step

enum {
	LINE = 64,
	BATCH = 8,
	PEAK_BLOCK_CYCLES = 8,
	SOFTWARE_WORK_CYCLES = 4000,
	MAX_FOOTPRINT = 1 << 30,
	TLB_PAGES = 8192
};

struct bench {
	const struct microbench *microbench;
	bool software_work;
	char *memory, *spare_page;
	size_t size, page, position;
	void **link;
	uint64_t random, value;
	double owed; /* blocks of peak code, carried from one operation to the next */
	atomic_uint_fast64_t shared;
	union {
		volatile uint8_t bytes[8];
		volatile uint64_t word;
	} slot;
};

/* 32-bit x86 has too few registers for all the chains. */
#ifdef __i386__
#define CHAIN "+rm"
#else
#define CHAIN "+r"
#endif

/* 32 additions in eight independent chains. */
static void run_at_peak(uint64_t blocks)
{
	unsigned long a = 0, b = 0, c = 0, d = 0, e = 0, f = 0, g = 0, h = 0, step = 3;

	KEEP(step);
	while (blocks--) {
		FOUR_TIMES(a += step; b += step; c += step; d += step; e += step; f += step;
			   g += step; h += step;
			   __asm__ volatile(""
					    : CHAIN(a), CHAIN(b), CHAIN(c), CHAIN(d), CHAIN(e),
					      CHAIN(f), CHAIN(g), CHAIN(h)));
	}
}

static void chase(struct bench *bench)
{
	void **link = bench->link;

	for (int i = 0; i < BATCH; i++)
		link = *(void **volatile *)link;
	bench->link = link;
}

static void stream(struct bench *bench)
{
	const volatile char *lines = bench->memory + bench->position;

	for (size_t i = 0; i < (size_t)8 * BATCH; i++)
		(void)lines[i * LINE];
	bench->position += (size_t)8 * BATCH * LINE;
	if (bench->position == bench->size)
		bench->position = 0;
}

/* The asm on one side alone forbids a conditional move. */
static void branch_at_random(struct bench *bench)
{
	uint64_t bits = random_next(&bench->random), taken = 0;

	for (int i = 0; i < 2 * BATCH; i++, bits >>= 1) {
		if (bits & 1) {
			taken++;
			KEEP(taken);
		}
	}
}

#if defined(__x86_64__) || defined(__aarch64__)
#ifdef __x86_64__
#define JUMP "jmp"
#else
#define JUMP "b"
#endif

/* 2,048 jumps, each two cache lines past the one before. */
static void run_through_code(struct bench *bench)
{
	(void)bench;
	__asm__ volatile(".rept 2048\n" JUMP " 1f\n.balign 128\n1:\n.endr");
}

/* 512 jumps, a page and a cache line apart: more pages than a first instruction TLB holds. */
static void run_through_pages(struct bench *bench)
{
	(void)bench;
	__asm__ volatile(".rept 512\n" JUMP " 1f\n.skip 4156\n1:\n.endr");
}
#endif

static void multiply_in_turn(struct bench *bench)
{
	uint64_t value = bench->value | 1;

	for (int i = 0; i < BATCH; i++) {
		FOUR_TIMES(value *= value; KEEP(value));
	}
	bench->value = value;
}

static void divide_in_turn(struct bench *bench)
{
	uint64_t value = bench->value, divisor = 3;

	KEEP(divisor);
	for (int i = 0; i < BATCH; i++) {
		value = (value | 1ULL << 62) / divisor;
		KEEP(value);
	}
	bench->value = value;
}

/* A load that is wider than the store before it must wait until that has reached the cache. */
static void block_forwarding(struct bench *bench)
{
	uint64_t value = bench->value;

	for (int i = 0; i < BATCH; i++) {
		bench->slot.bytes[3] = (uint8_t)value;
		value += bench->slot.word;
	}
	bench->value = value;
}

static void add_atomically(struct bench *bench)
{
	for (int i = 0; i < BATCH; i++)
		atomic_fetch_add(&bench->shared, 1);
}

static void fault(struct bench *bench)
{
	madvise(bench->spare_page, bench->page, MADV_DONTNEED);
	*(volatile char *)bench->spare_page = 1;
}

static void call_kernel(struct bench *bench)
{
	(void)bench;
	syscall(SYS_getppid);
}

static void sleep_briefly(struct bench *bench)
{
	(void)bench;
	nanosleep(&(struct timespec){ 0, 1000 }, NULL);
}

const struct microbench microbenches[] = {
	{ "level 1 latency", chase, 4 * BATCH, IN_LEVEL1, false },
	{ "level 2 latency", chase, 14 * BATCH, IN_LEVEL2, false },
	{ "last-level latency", chase, 50 * BATCH, IN_LAST_LEVEL, false },
	{ "memory latency", chase, 300 * BATCH, IN_MEMORY, false },
	{ "level 1 bandwidth", stream, 4 * BATCH, IN_LEVEL1, false },
	{ "level 2 bandwidth", stream, 16 * BATCH, IN_LEVEL2, false },
	{ "last-level bandwidth", stream, 40 * BATCH, IN_LAST_LEVEL, false },
	{ "memory bandwidth", stream, 120 * BATCH, IN_MEMORY, false },
	{ "data TLB", chase, 40 * BATCH, MANY_PAGES, false },
	{ "branch prediction", branch_at_random, 18 * BATCH, NO_MEMORY, false },
#ifdef JUMP
	{ "instruction cache", run_through_code, 16000, NO_MEMORY, false },
	{ "instruction TLB", run_through_pages, 10000, NO_MEMORY, false },
#endif
	{ "dependency chains", multiply_in_turn, 12 * BATCH, NO_MEMORY, false },
	{ "division", divide_in_turn, 20 * BATCH, NO_MEMORY, false },
	{ "store forwarding", block_forwarding, 15 * BATCH, NO_MEMORY, false },
	{ "atomics", add_atomically, 18 * BATCH, NO_MEMORY, false },
	{ "page faults", fault, SOFTWARE_WORK_CYCLES, NO_MEMORY, true },
	{ "system calls", call_kernel, 400, NO_MEMORY, true },
	{ "context switches", sleep_briefly, 30000, NO_MEMORY, true },
};
const size_t microbench_count = ARRAY_SIZE(microbenches);

struct cache_sizes host_cache_sizes(void)
{
	struct cache_sizes sizes = { 32 << 10, 1 << 20, 32 << 20 };
	/* Index 1 is the instruction cache. */
	size_t *by_index[] = { &sizes.level1, NULL, &sizes.level2, &sizes.last };

	for (size_t i = 0; i < ARRAY_SIZE(by_index); i++) {
		char *path = xasprintf("/sys/devices/system/cpu/cpu0/cache/index%zu/size", i),
		     *kibibytes = text_first_line(path);

		if (by_index[i] && kibibytes && strtoul(kibibytes, NULL, 10) >= 16)
			*by_index[i] = strtoul(kibibytes, NULL, 10) << 10;
		free(kibibytes);
		free(path);
	}
	return sizes;
}

/* Well past the level before, and well within its own. */
static size_t footprint_bytes(enum footprint footprint, struct cache_sizes caches, size_t page)
{
	size_t bytes[] = {
		[NO_MEMORY] = page,
		[IN_LEVEL1] = caches.level1 / 2,
		[IN_LEVEL2] = MIN(4 * caches.level1, caches.level2 / 2),
		[IN_LAST_LEVEL] = MIN(4 * caches.level2, caches.last / 2),
		[IN_MEMORY] = MIN(8 * caches.last, MAX_FOOTPRINT),
		[MANY_PAGES] = TLB_PAGES * page,
	};

	return (bytes[footprint] + page - 1) / page * page;
}

static void *map_pages(size_t size)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	return allocated(pages == MAP_FAILED ? NULL : pages);
}

/* With a page between links, each is in another line of its page, or all would share a cache
 * set. */
static void **link_at(const struct bench *bench, size_t index, size_t stride)
{
	return (void **)(bench->memory + index * stride +
			 (index + index / (stride / LINE)) % (stride / LINE) * LINE);
}

/* Sattolo's shuffle: one cycle through all the links, in an order that no prefetcher guesses. */
static void link_at_random(struct bench *bench, size_t stride)
{
	size_t count = bench->size / stride;

	for (size_t i = 0; i < count; i++)
		*link_at(bench, i, stride) = link_at(bench, i, stride);
	for (size_t i = count - 1; i > 0; i--) {
		void **own = link_at(bench, i, stride),
		     **other = link_at(bench, (size_t)(random_next(&bench->random) % i), stride),
		     *kept = *own;

		*own = *other;
		*other = kept;
	}
	bench->link = link_at(bench, 0, stride);
}

struct bench *bench_new(const struct microbench *microbench, struct cache_sizes caches,
			bool software_work)
{
	struct bench *bench = xcalloc(1, sizeof(*bench));
	bool many_pages = microbench->footprint == MANY_PAGES;

	bench->microbench = microbench;
	bench->software_work = software_work;
	bench->page = (size_t)sysconf(_SC_PAGESIZE);
	bench->size = footprint_bytes(microbench->footprint, caches, bench->page);
	bench->memory = map_pages(bench->size);
	bench->spare_page = map_pages(bench->page);
	/* Huge pages keep TLB misses out of the caches' workloads, and would keep them out of the
	 * TLB's. */
	madvise(bench->memory, bench->size, many_pages ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
	link_at_random(bench, many_pages ? bench->page : LINE);
	return bench;
}

static void run_between(struct bench *bench, double cycles)
{
	bench->owed += cycles / (bench->software_work ? SOFTWARE_WORK_CYCLES : PEAK_BLOCK_CYCLES);

	uint64_t blocks = (uint64_t)bench->owed;

	bench->owed -= (double)blocks;
	while (bench->software_work && blocks--)
		fault(bench);
	if (!bench->software_work)
		run_at_peak(blocks);
}

void bench_run(struct bench *bench, unsigned level, uint64_t cycles)
{
	/* How many times as long as the operation the code between them is. Level 0 has no
	 * operation. */
	static const double between[PRESSURE_LEVELS] = { 0, 64, 24, 10, 4, 2, 1, 0.4, 0.1 };
	double gap = between[level] * bench->microbench->cycles;

	/* A whole number of blocks, so that the branch of their loop is not what gets
	 * mispredicted. */
	if (!bench->software_work)
		gap = (double)((uint64_t)gap - (uint64_t)gap % PEAK_BLOCK_CYCLES);
	if (!level)
		run_between(bench, (double)cycles);
	for (uint64_t count = level ? 1 + cycles / (uint64_t)(gap + bench->microbench->cycles) : 0;
	     count; count--) {
		bench->microbench->operation(bench);
		run_between(bench, gap);
	}
}

void bench_free(struct bench *bench)
{
	munmap(bench->memory, bench->size);
	munmap(bench->spare_page, bench->page);
	free(bench);
}
