#include "counts/actors.h"

#include <stdlib.h>
#include <string.h>

/* Most programs have some thread that waits for work. */
#define IDLE_WEIGHT 0.05

uint32_t actors_add(struct actors *actors, struct span name, struct span program, uint32_t pid)
{
	char key[512];
	size_t length = MIN(name.length, sizeof(key) / 2 - 1);
	char *end = mempcpy(key, name.at, length);

	*end++ = '\0';
	end = mempcpy(end, program.at, MIN(program.length, sizeof(key) / 2));

	uint32_t number = names_find(&actors->index, span_between(key, end));

	if (number == NO_NAME && actors->count >= MAX_ACTORS) {
		end = mempcpy(key, "[others]", length = sizeof("[others]"));
		length--;
	}
	number = number == NO_NAME ? names_add(&actors->index, span_between(key, end)) : number;
	if (number == actors->count)
		*APPEND(*actors) =
			(struct actor){ actors->index.at[number].at,
					actors->index.at[number].at + length + 1, .pid = pid };
	return number;
}

void actor_add_frame(struct actor *actor, uint32_t frame, double ns)
{
	uint32_t number = keys_add(&actor->frames, frame);

	EXTEND(actor->frame_ns, (size_t)number + 1);
	actor->frame_ns.at[number] += ns;
}

double actor_elapsed(const struct actor *actor)
{
	double sum = 0;

	for (enum wall_column state = WALL_RUNNING; state < WALL_STATE_END; state++)
		sum += state == WALL_IDLE ? 0 : actor->elapsed[state];
	return sum;
}

enum wall_column group_state(const struct actor *group, double seconds)
{
	return actor_state(group) == WALL_IDLE && group->thread_ns[WALL_RUNNING] > 1e9 * seconds / 2
		       ? WALL_RUNNING
		       : actor_state(group);
}

enum wall_column actor_state(const struct actor *actor)
{
	const double *ns = actor->thread_ns;
	enum wall_column best = WALL_RUNNING;
	double most = ns[WALL_RUNNING] + ns[WALL_RUNQUEUE] + ns[WALL_THROTTLED];

	for (enum wall_column state = WALL_DISK; state < WALL_UNOBSERVED; state++) {
		double weighed = ns[state] * (state == WALL_IDLE ? IDLE_WEIGHT : 1);

		best = weighed > most ? state : best;
		most = MAX(weighed, most);
	}
	return most > 0 ? best : WALL_NONE;
}

double actors_starts(const struct actors *actors)
{
	double sum = 0;

	EACH (actor, *actors)
		sum += actor->starts;
	return sum;
}

void actors_free(struct actors *actors)
{
	EACH (actor, *actors) {
		keys_free(&actor->frames);
		free(actor->frame_ns.at);
	}
	free(actors->at);
	names_free(&actors->index);
}
