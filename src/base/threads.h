/* Running one function on several threads, and ordering their work by tickets. */
#ifndef BASE_THREADS_H
#define BASE_THREADS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { MAX_THREADS = 256 };
/* What threads write should lie this far apart, as a core fetches two lines at a time. */
enum { CACHE_LINES = 128 };

/* As pthread_create(), but it begins on another CPU. Returns false if the system refuses. */
bool thread_start(pthread_t *thread, void *(*run)(void *context), void *context);
/* The caller is one of the threads. If the system refuses some, fewer do the work. */
void threads_run(unsigned count, void (*work)(void *context), void *context);
/* Calls work() once for each number below the count, on at most that many threads. */
void threads_each(unsigned jobs, size_t count, void (*work)(void *context, size_t number),
		  void *context);
/* How many CPUs this process may run on. */
unsigned threads_available(void);

struct tickets {
	pthread_mutex_t lock;
	pthread_cond_t changed;
	atomic_size_t current;
};

#define TICKETS_INITIALIZER                                            \
	{                                                              \
		PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, 0 \
	}

/* Returns once that many tickets have been served, which ticket_end() counts. */
void ticket_await(struct tickets *tickets, size_t ticket);
void ticket_end(struct tickets *tickets);

#endif
