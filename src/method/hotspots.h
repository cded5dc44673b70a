/*
 * The functions of the user's own code that have most of an event, each with what it calls in the
 * kernel and the C library. The strings are the recording's, and the lists an arena's.
 */
#ifndef METHOD_HOTSPOTS_H
#define METHOD_HOTSPOTS_H

#include "counts/recording.h"
#include "method/callers.h"

enum { MAX_HOT_LINES = 5 };

struct hot_line {
	const char *file;
	unsigned line;
	const char *inlined; /* the function that it is in, if that is not the hotspot's own */
	const char *text; /* NULL unless its source is at hand */
	double share; /* of the event */
	uint32_t location; /* one of the locations in this line */
};

struct hotspot {
	uint32_t number; /* of the function */
	const char *function, *module;
	const char *signature; /* NULL unless another function has the same name */
	enum owner owner;
	bool is_named;
	double share;
	double *event_shares; /* one for each of the list's events */
	struct {
		struct hot_line at[MAX_HOT_LINES];
		size_t count;
	} lines; /* the hottest first */
	const struct explanation *why; /* or NULL */
	struct neighbours callers;
	struct neighbours callees; /* of the C library */
};

/* The largest first. */
struct hotspots {
	const struct event *of;
	const char *name; /* of that event, or the one that it has on all kinds of core */
	struct hotspot *at;
	size_t count;
	struct {
		const struct event **at;
		size_t count;
	} events; /* others that were sampled */
	struct {
		double *at;
		size_t count;
	} all; /* the share of every function, by its number */
	double own_share; /* how much of the event is in the user's code, or is called from it */
	double idle_share; /* of CPUs with nothing to run, and in no row either */
	double unknown_share; /* in no known module, and so in no row */
};

struct hotspot_request {
	const struct event *of;
	unsigned activities; /* a bit for each enum activity that counts */
	const struct event **events;
	size_t event_count;
	double least_share; /* in any of the events */
	size_t most;
	bool sums_cores; /* each event stands for its like on the other kinds of core too */
	bool by_elapsed; /* a sample of the clock counts for the elapsed time that it stands for */
	bool without_lines;
	enum owner least_owner; /* stacks that have no such frame are left out */
	const struct actor
		*actor; /* if not NULL, its frames take the place of the event's samples */
};

/* Every activity but idling. */
#define ALL_ACTIVITIES ((1U << ACTIVITY_IDLE) - 1)

/* Without its text and its share. What the language's own library inlines belongs to the line that
 * uses it. */
struct hot_line hot_line_at(struct code *code, uint32_t location);
/* The list is empty unless the recording has samples of the request's event. */
struct hotspots hotspots_of(const struct recording *recording,
			    const struct hotspot_request *request, struct arena *arena);

#endif
