/* Usage: stalls KERNEL SECONDS. Loops with one planted cause each, their fixes, and controls. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KERNEL __attribute__((noinline)) static uint64_t
/* It keeps a compiler from making a branch a conditional move, and a loop a formula. */
#define OPAQUE(value) __asm__ volatile("" : "+r"(value))

enum { ROUNDS = 1 << 18, SMALL = 1 << 11, LARGE = 1 << 23, LINE = 8, ROW = 2056 };

static uint64_t *words, size, seed = 1, position;
static uint8_t bytes[ROUNDS];
static float xs[SMALL], ys[SMALL];
static _Alignas(128) struct {
	volatile uint64_t own[32];
	atomic_ulong count;
} counters;
static volatile uint64_t divisor = 1000003, sink;
static _Thread_local unsigned slot;
static double deadline;

static inline uint64_t scramble(uint64_t x)
{
	x *= 0x9e3779b97f4a7c15;
	return x ^ x >> 29;
}

static uint64_t draw(void)
{
	return scramble(scramble(seed++)) >> 8;
}

/* A generator of full period visits every line once, in an order that no prefetcher follows. */
static void link_lines(void)
{
	for (uint64_t line = 0; line < size / LINE; line++)
		words[line * LINE] =
			(uintptr_t)&words[(line * 1664525 + 1013904223) % (size / LINE) * LINE];
	position = (uintptr_t)words;
}

static void fill_words(void)
{
	memset(words, 1, size * sizeof(*words));
}

static void random_bytes(void)
{
	for (int i = 0; i < ROUNDS; i++)
		bytes[i] = (uint8_t)draw();
}

static void sorted_bytes(void)
{
	for (int i = 0; i < ROUNDS; i++)
		bytes[i] = (uint8_t)(i / (ROUNDS / 256));
}

static void patterned_bytes(void)
{
	random_bytes();
	for (int i = 12; i < ROUNDS; i++)
		bytes[i] = bytes[i - 12];
}

KERNEL chase(void)
{
	void *const *at = (void *)position; /* NOLINT(performance-no-int-to-ptr) */

	for (int i = 0; i < ROUNDS / 4; i++)
		at = *at; /* chase */
	return position = (uintptr_t)at;
}

KERNEL gather(void)
{
	uint64_t sum = 0, first = draw(), mask = size - 1;

	for (uint64_t i = first; i < first + ROUNDS; i++)
		sum += words[scramble(i) & mask]; /* gather */
	return sum;
}

KERNEL scatter(void)
{
	uint64_t first = draw(), mask = size - 1, *table = words;

	for (uint64_t i = first; i < first + ROUNDS; i++)
		table[scramble(i) & mask]++; /* scatter */
	return *table;
}

KERNEL probe(void)
{
	uint64_t found = 0, first = draw(), mask = size - 1;

	for (uint64_t i = first; i < first + ROUNDS; i++)
		if (words[scramble(i) & mask] == i) { /* probe */
			found++;
			OPAQUE(found);
		}
	return found;
}

KERNEL columns(void)
{
	uint64_t sum = 0;

	for (uint64_t column = 0; column < ROW; column += LINE)
		for (uint64_t i = column; i < LARGE; i += ROW)
			sum += words[i]; /* columns */
	return sum;
}

KERNEL rows(void)
{
	uint64_t sum = 0;

	for (uint64_t i = 0; i < LARGE; i++)
		sum += words[i];
	return sum;
}

KERNEL count(void)
{
	volatile uint64_t *own = &counters.own[slot];

	for (int i = 0; i < ROUNDS; i++)
		*own += 1; /* count */
	return *own;
}

KERNEL count_atomically(void)
{
	for (int i = 0; i < ROUNDS; i++)
		atomic_fetch_add(&counters.count, 1); /* count_atomically */
	return 0;
}

KERNEL spin(void)
{
	for (int i = 0; i < ROUNDS && !counters.own[0]; i++)
		__asm__ volatile("pause"); /* spin */
	return 0;
}

KERNEL branch(void)
{
	uint64_t sum = 0, others = 0;

	for (int i = 0; i < ROUNDS; i++) {
		if (bytes[i] >= 128) { /* branch */
			sum += bytes[i];
			OPAQUE(sum);
		} else {
			others ^= (uint64_t)i;
			OPAQUE(others);
		}
	}
	return sum + others;
}

KERNEL filter(void)
{
	static uint8_t kept[ROUNDS];
	uint64_t length = 0;

	for (int i = 0; i < ROUNDS; i++)
		if (bytes[i] < 80) /* filter */
			kept[length++] = bytes[i];
	return kept[length / 2];
}

KERNEL mask(void)
{
	uint64_t sum = 0;

	for (int i = 0; i < ROUNDS; i++)
		sum += bytes[i] & (uint64_t) - (bytes[i] >> 7);
	return sum;
}

#define STEP(name, result)               \
	static uint64_t name(uint64_t x) \
	{                                \
		return result;           \
	}
STEP(add, x + 3)
STEP(flip, x ^ 5)
STEP(twice, x * 2 + 1)
STEP(shift, (x >> 1) + 7)

KERNEL dispatch(void)
{
	static uint64_t (*const steps[])(uint64_t) = { add, flip, twice, shift };
	uint64_t x = 1;

	for (int i = 0; i < ROUNDS; i++)
		x = steps[bytes[i] >> 6](x); /* dispatch */
	return x;
}

KERNEL choose(void)
{
	uint64_t x = 1;

	for (int i = 0; i < ROUNDS; i++) {
		switch (bytes[i] >> 5) { /* choose */
		case 0:
			x += 3;
			break;
		case 1:
			x ^= 77;
			break;
		case 2:
			x *= 3;
			break;
		case 3:
			x -= 9;
			break;
		case 4:
			x >>= 1;
			break;
		case 5:
			x <<= 2;
			break;
		case 6:
			x = ~x;
			break;
		default:
			x = -x;
		}
	}
	return x;
}

KERNEL divide(void)
{
	uint64_t sum = 0, by = divisor;

	for (uint64_t i = 0; i < ROUNDS; i++)
		sum += scramble(i) % by; /* divide */
	return sum;
}

KERNEL divide_by_constant(void)
{
	uint64_t sum = 0;

	for (uint64_t i = 0; i < ROUNDS; i++)
		sum += scramble(i) % 1000003;
	return sum;
}

KERNEL root(void)
{
	double x = (double)divisor;

	for (int i = 0; i < ROUNDS; i++)
		x = sqrt(x + i); /* root */
	return (uint64_t)x;
}

KERNEL sum_up(void)
{
	float sum = 0;

	for (int i = 0; i < SMALL; i++)
		sum += xs[i]; /* sum_up */
	return (uint64_t)sum;
}

KERNEL hash(void)
{
	uint64_t x = seed;

	for (int i = 0; i < ROUNDS; i++)
		x = (x ^ bytes[i]) * 0x100000001b3; /* hash */
	return x;
}

KERNEL hash_apart(void)
{
	uint64_t sum = 0;

	for (int i = 0; i < ROUNDS; i++)
		sum += (seed ^ bytes[i]) * 0x100000001b3 >> 7;
	return sum;
}

KERNEL scale(void)
{
	for (int i = 0; i < SMALL; i++)
		ys[i] = 3 * xs[i] + ys[i];
	return 0;
}

static const struct kernel {
	const char *name;
	uint64_t (*run)(void);
	void (*prepare)(void);
	uint64_t size;
	unsigned other_slot; /* of a second thread; 0 for none */
} kernels[] = {
	{ "chase", chase, link_lines, LARGE, 0 },
	{ "chase-small", chase, link_lines, SMALL, 0 },
	{ "gather", gather, fill_words, LARGE, 0 },
	{ "gather-small", gather, fill_words, SMALL, 0 },
	{ "scatter", scatter, fill_words, LARGE, 0 },
	{ "scatter-small", scatter, fill_words, SMALL, 0 },
	{ "probe", probe, fill_words, LARGE, 0 },
	{ "probe-small", probe, fill_words, SMALL, 0 },
	{ "columns", columns, fill_words, LARGE, 0 },
	{ "rows", rows, fill_words, LARGE, 0 },
	{ "count-shared", count, NULL, 0, 1 },
	{ "count-apart", count, NULL, 0, 16 },
	{ "atomic-shared", count_atomically, NULL, 0, 1 },
	{ "atomic", count_atomically, NULL, 0, 0 },
	{ "spin", spin, NULL, 0, 0 },
	{ "branch", branch, random_bytes, 0, 0 },
	{ "branch-sorted", branch, sorted_bytes, 0, 0 },
	{ "branch-learned", branch, patterned_bytes, 0, 0 },
	{ "mask", mask, random_bytes, 0, 0 },
	{ "filter", filter, random_bytes, 0, 0 },
	{ "filter-learned", filter, patterned_bytes, 0, 0 },
	{ "dispatch", dispatch, random_bytes, 0, 0 },
	{ "dispatch-sorted", dispatch, sorted_bytes, 0, 0 },
	{ "dispatch-learned", dispatch, patterned_bytes, 0, 0 },
	{ "choose", choose, random_bytes, 0, 0 },
{ "choose-learned", choose, patterned_bytes, 0, 0 },
{ "divide", divide, NULL, 0, 0 },
	{ "divide-constant", divide_by_constant, NULL, 0, 0 },
	{ "root", root, NULL, 0, 0 },
	{ "sum", sum_up, NULL, 0, 0 },
	{ "hash", hash, random_bytes, 0, 0 },
	{ "hash-apart", hash_apart, random_bytes, 0, 0 },
	{ "scale", scale, NULL, 0, 0 },
}, *chosen;

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void *repeat(void *is_other)
{
	slot = is_other ? chosen->other_slot : 0;
	while (now() < deadline)
		for (int i = 0; i < 4; i++)
			sink = chosen->run();
	return NULL;
}

int main(int count, char **arguments)
{
	pthread_t other;

	for (size_t i = 0; count == 3 && i < sizeof(kernels) / sizeof(*kernels); i++)
		chosen = strcmp(kernels[i].name, arguments[1]) ? chosen : &kernels[i];
	if (!chosen)
		return 2;
	size = chosen->size;
	words = malloc((size + 1) * sizeof(*words));
	for (int i = 0; i < SMALL; i++)
		xs[i] = (float)(draw() % 100);
	if (chosen->prepare)
		chosen->prepare();
	deadline = now() + strtod(arguments[2], NULL);
	if (chosen->other_slot)
		pthread_create(&other, NULL, repeat, &other);
	repeat(NULL);
	return chosen->other_slot && pthread_join(other, NULL);
}
