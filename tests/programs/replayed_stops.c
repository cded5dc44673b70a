/*
 * Stands in for src/collect/stops.c. The replayed file stop/TID has the place at which that thread
 * would stop, by its number in enum stop_place, and its address. Without it, ptrace is refused.
 */
#include <errno.h>
#include <stdlib.h>

#include "collect/stops.h"

struct stops {
	struct stop asked[MOST_STOPS];
	size_t count;
};

struct stops *stops_open(pid_t command)
{
	(void)command;
	return xcalloc(1, sizeof(struct stops));
}

int stops_ask(struct stops *stops, pid_t process, pid_t thread)
{
	char text[64], *rest = text;
	struct stop *stop = &stops->asked[stops->count];

	(void)process;
	if (!proc_start(PROC_PATH("stop/%d", (int)thread), NULL, text, sizeof(text)).length)
		return EPERM;
	*stop = (struct stop){ thread, .place = (enum stop_place)strtol(rest, &rest, 10) };
	stop->snapshot.registers[x86_64_architecture.pc] = strtoull(rest, NULL, 10);
	stops->count++;
	return 0;
}

bool stops_hold(const struct stops *stops, pid_t thread)
{
	(void)stops, (void)thread;
	return false;
}

void stops_take(struct stops *stops, const struct stop_taker *taker)
{
	for (size_t i = 0; i < stops->count; i++)
		taker->take(taker->context, &stops->asked[i]);
	stops->count = 0;
}

void stops_close(struct stops *stops)
{
	free(stops);
}
