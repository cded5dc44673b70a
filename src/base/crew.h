/* Threads that have work of their own, and in between take a share of one owner's tasks. */
#ifndef BASE_CREW_H
#define BASE_CREW_H

#include <stdbool.h>

#include "base/threads.h"

struct crew {
	pthread_mutex_t lock; /* guards the next four */
	void (*work)(void *context, size_t number);
	void *context;
	size_t first, end; /* of the tasks that nobody has taken */
	atomic_size_t unfinished;
	struct tickets
		news; /* one ends when there are tasks, or whatever else the helpers wait for */
};

#define CREW_INITIALIZER                                                       \
	{                                                                      \
		.lock = PTHREAD_MUTEX_INITIALIZER, .news = TICKETS_INITIALIZER \
	}

/*
 * Calls work() once for each number below the count. The owner begins with the lowest and helpers
 * with the highest, so a task mostly stays with one core. The crew may be NULL.
 */
void crew_each(struct crew *crew, size_t count, void (*work)(void *context, size_t number),
	       void *context);
/* Does one task, and returns false if there was none. */
bool crew_help(struct crew *crew);

#endif
