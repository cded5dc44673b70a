/* Usage: tied CASE. Each has threads that wait for each other, or a phase in which one runs alone.
 */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define NAMED __attribute__((noinline))

static pthread_mutex_t first = PTHREAD_MUTEX_INITIALIZER, second = PTHREAD_MUTEX_INITIALIZER;

static inline __attribute__((always_inline)) void spin(long ms)
{
	struct timespec start, now;

	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
	do {
		for (volatile int i = 0; i < 100000; i++)
			;
		clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	} while ((now.tv_sec - start.tv_sec) * 1000 + (now.tv_nsec - start.tv_nsec) / 1000000 < ms);
}

static void beside(void *(*other)(void *), void *(*own)(void *))
{
	pthread_t thread;

	pthread_create(&thread, NULL, other, NULL);
	own(NULL);
	pthread_join(thread, NULL);
}

static NAMED void *holder(void *unused)
{
	pthread_mutex_lock(&first);
	spin(600);
	pthread_mutex_unlock(&first);
	return unused;
}

static NAMED void *victim(void *unused)
{
	usleep(10000);
	pthread_mutex_lock(&first);
	pthread_mutex_unlock(&first);
	return unused;
}

static NAMED void *forwards(void *unused)
{
	pthread_mutex_lock(&first);
	usleep(20000);
	pthread_mutex_lock(&second);
	return unused;
}

static NAMED void *backwards(void *unused)
{
	pthread_mutex_lock(&second);
	usleep(20000);
	pthread_mutex_lock(&first);
	return unused;
}

static NAMED void alone(void)
{
	spin(900);
}

static NAMED void *together(void *unused)
{
	spin(600);
	return unused;
}

int main(int argc, char **argv)
{
	if (argc > 1 && !strcmp(argv[1], "convoy")) {
		beside(holder, victim);
	} else if (argc > 1 && !strcmp(argv[1], "deadlock")) {
		alarm(1);
		beside(forwards, backwards);
	} else {
		alone();
		beside(together, together);
	}
	return 0;
}
