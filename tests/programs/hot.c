/* An optimised program whose time is in known places. Usage: hot sums|writes|faults|deep ROUNDS */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile unsigned sink;
static int nowhere;

static inline unsigned mix(unsigned hash, unsigned word)
{
	return (hash ^ word) * 2654435761U / (word | 3); /* the dear line */
}

static APART unsigned work(unsigned rounds)
{
	unsigned hash = 1;

	for (unsigned i = 0; i < rounds; i++)
		hash += mix(hash, i);
	return hash;
}

#ifdef SECOND_UNIT
unsigned second_unit(unsigned rounds);

unsigned second_unit(unsigned rounds)
{
	return work(rounds) + 1;
}
#else
unsigned second_unit(unsigned rounds);

static APART void often(unsigned rounds)
{
	sink = work(3 * rounds);
}

static APART void seldom(unsigned rounds)
{
	sink = work(rounds);
}

static APART void log_byte(char byte)
{
	if (write(nowhere, &byte, 1) != 1) /* the line that writes */
		abort();
}

static APART void touch_pages(void)
{
	enum { BYTES = 1 << 20, PAGE = 4096 };
	volatile char *memory =
		mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (size_t at = 0; at < BYTES; at += PAGE)
		memory[at] = 1;
	munmap((void *)memory, BYTES);
}

/* NOLINTNEXTLINE(misc-no-recursion): its stacks are to be deep */
static APART void descend(int depth, unsigned rounds)
{
	volatile char room[1024] = { 0 };

	if (depth)
		descend(depth - 1, rounds);
	else
		sink = work(rounds);
	sink += (unsigned)room[0];
}

int main(int argc, char **argv)
{
	nowhere = open("/dev/null", O_WRONLY);
	for (long round = argc > 2 ? strtol(argv[2], NULL, 10) : 0; round > 0; round--) {
		if (!strcmp(argv[1], "writes")) {
			for (int i = 0; i < 4000; i++)
				log_byte('x');
		} else if (!strcmp(argv[1], "faults")) {
			touch_pages();
			sink = work(5000);
		} else if (!strcmp(argv[1], "deep")) {
			descend(16, 200000);
		} else {
			/* Rounds of one length could fall into step with the samples. */
			unsigned length = (unsigned)(30000 + round * 7919 % 20000);

			often(length);
			seldom(length);
			sink = second_unit(length);
		}
	}
	return 0;
}
#endif
