#include "counts/ties.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LEAST_HELD_SHARE 0.1

static struct span spelt(struct tie_key key, char *text, size_t size)
{
	int length = snprintf(text, size, "%c%c%c%.32s%c%s", 'a' + key.state, 'a' + key.kind,
			      'a' + key.is_inner, key.waiter, 0, key.name);

	return (struct span){ text, MIN((size_t)length, size - 1) };
}

uint32_t ties_add(struct ties *ties, struct tie_key key)
{
	char text[1024];

	if (ties->count >= MAX_TIES &&
	    names_find(&ties->index, spelt(key, text, sizeof(text))) == NO_NAME)
		key.name = key.waiter = "";

	uint32_t number = names_add(&ties->index, spelt(key, text, sizeof(text)));

	key.waiter = ties->index.at[number].at + strlen("abc");
	key.name = key.waiter + strlen(key.waiter) + 1;
	if (number == ties->count)
		*APPEND(*ties) = (struct tie){ .of = key };
	return number + 1;
}

static double thread_time(const struct actor *actor)
{
	double sum = 0;

	for (enum wall_column state = WALL_RUNNING; state < WALL_STATE_END; state++)
		sum += actor->thread_ns[state];
	return sum;
}

const struct actor *tie_peer(const struct tie *tie)
{
	const struct actor *best = NULL;

	EACH (peer, tie->peers)
		best = !best || thread_time(peer) > thread_time(best) ? peer : best;
	/* A lock that tells no owner may be built from a mutex that does, and is rarely waited for.
	 */
	return best && tie->of.state == WALL_LOCK &&
			       thread_time(best) < LEAST_HELD_SHARE * tie->elapsed
		       ? NULL
		       : best;
}

const struct tie *ties_largest(const struct ties *ties, enum wall_column state)
{
	const struct tie *best = NULL;

	EACH (tie, *ties)
		if (tie->of.state == state && (!best || tie->elapsed > best->elapsed))
			best = tie;
	return best;
}

const char *tie_kind_name(enum tie_kind kind)
{
	static const char *const names[TIE_KINDS] = { "thread", "process", "socket",	"file",
						      "cgroup", "runtime", "hypervisor" };

	return names[kind];
}

void ties_free(struct ties *ties)
{
	EACH (tie, *ties)
		actors_free(&tie->peers);
	free(ties->at);
	free(ties->deadlock.at);
	names_free(&ties->index);
}
