/* A program to record: three functions of unequal weight, page faults and system calls. */
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAGE = 4096, PAGES = 50, WRITES = 20, WRITE_BYTES = 100, STEPS = 100000 };

#define SPIN(name, weight)                                        \
	static __attribute__((noinline)) void name(void)          \
	{                                                         \
		for (long i = 0; i < (long)STEPS * (weight); i++) \
			__asm__ volatile("" : "+r"(i));           \
	}

/* The second has the name that C++ gives to spire::middling(int). */
SPIN(heavy, 6)
SPIN(_ZN5spire8middlingEi, 3) /* NOLINT */
SPIN(light, 1)

static __attribute__((noinline)) void touch_pages(void)
{
	char *pages = mmap(NULL, (size_t)PAGES * PAGE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	for (size_t i = 0; i < PAGES; i++)
		((volatile char *)pages)[i * PAGE] = 1;
	munmap(pages, (size_t)PAGES * PAGE);
}

/* The argument is the number of rounds. A child does them, so that tools must follow it. */
int main(int argc, char **argv)
{
	static const char bytes[WRITE_BYTES];
	int null = open("/dev/null", O_WRONLY), status = 0;

	if (fork())
		return wait(&status) < 0 || status;
	for (long round = argc > 1 ? strtol(argv[1], NULL, 10) : 1; round > 0; round--) {
		heavy();
		_ZN5spire8middlingEi();
		light();
		touch_pages();
		for (int i = 0; i < WRITES; i++)
			status |= write(null, bytes, sizeof(bytes)) < 0;
	}
	return status;
}
