#include "base/crew.h"

#include <sched.h>

static bool do_task(struct crew *crew, bool is_owner)
{
	pthread_mutex_lock(&crew->lock);

	bool any = crew->first < crew->end;
	size_t number = !any ? 0 : is_owner ? crew->first++ : --crew->end;

	pthread_mutex_unlock(&crew->lock);
	if (!any)
		return false;
	crew->work(crew->context, number);
	crew->unfinished--;
	return true;
}

void crew_each(struct crew *crew, size_t count, void (*work)(void *context, size_t number),
	       void *context)
{
	if (!crew || count < 2) {
		for (size_t number = 0; number < count; number++)
			work(context, number);
		return;
	}
	pthread_mutex_lock(&crew->lock);
	crew->work = work;
	crew->context = context;
	crew->first = 0;
	crew->unfinished = crew->end = count;
	pthread_mutex_unlock(&crew->lock);
	ticket_end(&crew->news);
	while (do_task(crew, true))
		;
	while (crew->unfinished)
		sched_yield();
}

bool crew_help(struct crew *crew)
{
	return do_task(crew, false);
}
