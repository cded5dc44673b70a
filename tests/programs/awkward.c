/* Programs that are hard to watch. Built as a library, it is a plugin of its own. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { IDLE_THREADS = 600 };

void spin(double seconds);
void (*const entry)(double) = spin;

__attribute__((noinline)) void spin(double seconds)
{
#ifdef SLEEPS
	usleep((useconds_t)(seconds * 1e6));
	seconds = 0;
#endif
	for (double end = (double)clock() + seconds * CLOCKS_PER_SEC; (double)clock() < end;)
		for (volatile int i = 0; i < 200000; i++)
			;
}

static void *work(void *unused)
{
	spin(0.6);
	exit(unused != NULL);
}

static void *rest(void *unused)
{
	pause();
	return unused;
}

static void run_plugin(const char *path, double seconds)
{
#ifndef STATIC
	void *plugin = dlopen(path, RTLD_NOW);

	(*(void (**)(double))dlsym(plugin, "entry"))(seconds);
	dlclose(plugin);
#endif
}

int main(int count, char **arguments)
{
	const char *mode = count > 1 ? arguments[1] : "";
	pthread_t thread;

	if (!strcmp(mode, "plugins")) {
		run_plugin("./first.so", 0.2);
		run_plugin("./second.so", 0.8);
	} else if (!strcmp(mode, "main-exit") || !strcmp(mode, "threads")) {
		for (int i = 0; i < IDLE_THREADS && !strcmp(mode, "threads"); i++)
			pthread_create(&thread, NULL, rest, NULL);
		pthread_create(&thread, NULL, work, NULL);
		if (!strcmp(mode, "threads"))
			pthread_join(thread, NULL);
		pthread_exit(NULL);
	} else {
		spin(strcmp(mode, "brief") ? 0.6 : 0.03);
	}
	return 0;
}
