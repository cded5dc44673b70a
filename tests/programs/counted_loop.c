/* Usage: counted_loop THREADS MILLIONS. Each thread runs exactly that many million AArch64
 * instructions. */
#include <pthread.h>
#include <stdlib.h>

enum { MAX_THREADS = 16 };

static __attribute__((noinline)) void *count_down(void *millions)
{
	long left = *(long *)millions * 500000;

	__asm__ volatile("1: subs %0, %0, 1\nb.ne 1b" : "+r"(left) : : "cc");
	return NULL;
}

int main(int argc, char **argv)
{
	long count = argc > 2 ? strtol(argv[1], NULL, 10) : 0,
	     millions = argc > 2 ? strtol(argv[2], NULL, 10) : 0;
	pthread_t threads[MAX_THREADS];

	if (count < 1 || count > MAX_THREADS)
		return EXIT_FAILURE;
	for (long i = 1; i < count; i++)
		pthread_create(&threads[i], NULL, count_down, &millions);
	count_down(&millions);
	for (long i = 1; i < count; i++)
		pthread_join(threads[i], NULL);
	return EXIT_SUCCESS;
}
