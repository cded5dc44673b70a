/* Threads that wait in the way that the argument names, for any C library. */
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { THREADS = 2, REGION_BYTES = 16 << 20 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;

static void compute(long milliseconds)
{
	struct timespec start, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do {
		for (volatile int i = 0; i < 100000; i++)
			;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	} while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 <
		 milliseconds);
}

static void *await_work(void *unused)
{
	pthread_mutex_lock(&mutex);
	pthread_cond_wait(&never, &mutex);
	return unused;
}

static void *work_alone(void *unused)
{
	compute(500);
	return unused;
}

static void *work_in_turn(void *unused)
{
	pthread_mutex_lock(&mutex);
	compute(300);
	pthread_mutex_unlock(&mutex);
	return unused;
}

/* Each call holds the lock of the address space while it walks the region's pages. */
static void *protect(void *unused)
{
	char *region = mmap(NULL, REGION_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
			    -1, 0);

	madvise(region, REGION_BYTES, MADV_NOHUGEPAGE);
	memset(region, 1, REGION_BYTES);
	for (int i = 0; i < 3000; i++)
		mprotect(region, REGION_BYTES, i % 2 ? PROT_READ | PROT_WRITE : PROT_READ);
	return unused;
}

static void run(void *(*job)(void *), int count)
{
	pthread_t threads[4 * THREADS];

	for (int i = 0; i < count; i++)
		pthread_create(&threads[i], NULL, job, NULL);
	for (int i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}

int main(int count, char **arguments)
{
	const char *way = count > 1 ? arguments[1] : "";
	pthread_mutexattr_t robust;
	pthread_t idle;

	if (!strcmp(way, "robust")) {
		pthread_mutexattr_init(&robust);
		pthread_mutexattr_setrobust(&robust, PTHREAD_MUTEX_ROBUST);
		pthread_mutex_init(&mutex, &robust);
	}
	if (!strcmp(way, "idle")) {
		pthread_create(&idle, NULL, await_work, NULL);
		run(work_alone, 1);
	} else if (!strcmp(way, "mprotect")) {
		run(protect, 4 * THREADS);
	} else {
		run(work_in_turn, THREADS);
	}
	return 0;
}
