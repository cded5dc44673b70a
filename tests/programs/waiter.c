/* Threads that wait in the way that the argument names: lock, pool, child, disk, pipe or sleep. */
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t work = PTHREAD_COND_INITIALIZER;

static void compute(long steps)
{
	for (volatile long i = 0; i < steps; i++)
		;
}

static void *contend(void *unused)
{
	for (int i = 0; i < 50; i++) {
		pthread_mutex_lock(&mutex);
		compute(2000000);
		pthread_mutex_unlock(&mutex);
	}
	return unused;
}

static void *await_work(void *unused)
{
	pthread_mutex_lock(&mutex);
	pthread_cond_wait(&work, &mutex);
	pthread_mutex_unlock(&mutex);
	return unused;
}

static void *nap(void *unused)
{
	for (int i = 0; i < 10; i++)
		nanosleep(&(struct timespec){ 0, 50000000 }, NULL);
	return unused;
}

static void save(void)
{
	int file = open("saved", O_WRONLY | O_CREAT, 0600);

	for (int i = 0; i < 300 && write(file, "x", 1) == 1; i++)
		fsync(file);
}

int main(int argc, char **argv)
{
	const char *mode = argv[argc - 1];
	pthread_t threads[4];

	if (!strcmp(mode, "lock")) {
		for (int i = 0; i < 4; i++)
			pthread_create(&threads[i], NULL, contend, NULL);
		for (int i = 0; i < 4; i++)
			pthread_join(threads[i], NULL);
	} else if (!strcmp(mode, "pool")) {
		for (int i = 0; i < 4; i++)
			pthread_create(&threads[i], NULL, await_work, NULL);
		compute(300000000);
	} else if (!strcmp(mode, "child")) {
		if (fork())
			wait(NULL);
		else
			nap(NULL);
	} else if (!strcmp(mode, "disk")) {
		save();
	} else if (!strcmp(mode, "pipe")) {
		return read(0, threads, 1) < 0;
	} else {
		nap(NULL);
	}
	return 0;
}
