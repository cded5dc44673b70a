#include "base/threads.h"

#include <sched.h>

/* A ticket takes about as long as it takes to wake a sleeping thread, so look a few times first. */
enum { LOOKS_BEFORE_SLEEP = 500 };

struct task {
	void (*work)(void *context);
	void *context;
};

static void *start(void *argument)
{
	const struct task *task = argument;

	task->work(task->context);
	return NULL;
}

/* Linux often queues a new thread behind its maker for some milliseconds, beside an idle CPU. */
bool thread_start(pthread_t *thread, void *(*run)(void *context), void *context)
{
	int here = sched_getcpu();
	cpu_set_t allowed;

	if (pthread_create(thread, NULL, run, context))
		return false;
	if (here < 0 || sched_getaffinity(0, sizeof(allowed), &allowed) || CPU_COUNT(&allowed) < 2)
		return true;

	cpu_set_t others = allowed;

	CPU_CLR((size_t)here, &others);
	pthread_setaffinity_np(*thread, sizeof(others), &others);
	pthread_setaffinity_np(*thread, sizeof(allowed), &allowed);
	return true;
}

void threads_run(unsigned count, void (*work)(void *context), void *context)
{
	struct task task = { work, context };
	pthread_t threads[MAX_THREADS];
	unsigned started = 0;

	while (started + 1 < count && started < MAX_THREADS &&
	       thread_start(&threads[started], start, &task))
		started++;
	work(context);
	while (started)
		pthread_join(threads[--started], NULL);
}

struct numbered_tasks {
	void (*work)(void *context, size_t number);
	void *context;
	size_t count;
	atomic_size_t next;
};

static void take_numbers(void *context)
{
	struct numbered_tasks *tasks = context;

	for (size_t number; (number = tasks->next++) < tasks->count;)
		tasks->work(tasks->context, number);
}

void threads_each(unsigned jobs, size_t count, void (*work)(void *context, size_t number),
		  void *context)
{
	/* Starting a thread costs as much as a few small tasks. */
	enum { FEWEST_FOR_A_THREAD = 8 };
	size_t worth = count / FEWEST_FOR_A_THREAD;

	threads_run(worth < jobs ? (unsigned)worth : jobs, take_numbers,
		    &(struct numbered_tasks){ work, context, count, 0 });
}

unsigned threads_available(void)
{
	cpu_set_t allowed;

	return sched_getaffinity(0, sizeof(allowed), &allowed) ? 1 : (unsigned)CPU_COUNT(&allowed);
}

void ticket_await(struct tickets *tickets, size_t ticket)
{
	for (int look = 0; look < LOOKS_BEFORE_SLEEP; look++) {
		if (tickets->current >= ticket)
			return;
		sched_yield();
	}
	pthread_mutex_lock(&tickets->lock);
	while (tickets->current < ticket)
		pthread_cond_wait(&tickets->changed, &tickets->lock);
	pthread_mutex_unlock(&tickets->lock);
}

void ticket_end(struct tickets *tickets)
{
	pthread_mutex_lock(&tickets->lock);
	tickets->current++;
	pthread_cond_broadcast(&tickets->changed);
	pthread_mutex_unlock(&tickets->lock);
}
