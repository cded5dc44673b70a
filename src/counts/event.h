/*
 * What an event's name says: which event it is under any spelling, on which kind of core it was
 * counted, and at which privilege levels.
 */
#ifndef COUNTS_EVENT_H
#define COUNTS_EVENT_H

#include <stdint.h>

#include "base/memory.h"
#include "base/span.h"
#include "counts/meaning.h"
#include "counts/wall.h"

/* Only CPUs with SMT on, before Ice Lake, have a use for this event. */
#define BOTH_THREADS_CYCLES "cpu_clk_unhalted.thread_any"

/* The unit of an event of which only the number of samples is known. */
#define UNIT_SAMPLES "samples"

enum privilege { PRIVILEGE_ALL, PRIVILEGE_USER, PRIVILEGE_KERNEL };

/* The events that measure time. The kernel counts the first two, and perf itself the others. */
enum timer {
	TIMER_NONE,
	TIMER_TASK_CLOCK,
	TIMER_CPU_CLOCK,
	TIMER_ELAPSED,
	TIMER_USER,
	TIMER_SYSTEM,
	TIMER_COUNT
};

/* The strings live in the arena that event_describe() was given. */
struct event {
	const char *name; /* as perf printed it */
	const char *canonical; /* no alias, capital, modifier or core PMU: "cycles" */
	const char *key; /* what a model knows it by: canonical, but ":k" is kept */
	const char *pmu; /* the kind of core on a hybrid CPU, else NULL */
	const char *unit; /* "msec", "ns" and the like; NULL for a plain count */
	enum privilege privilege;
	const struct meaning *meaning;
	enum vendor vendor; /* where its name gives that away */
	const struct event_cost *cost_bound; /* its own cost, or that of its kind; or NULL */
	const struct event_cost *cost; /* NULL if it has none, or the CPU is not settled yet */
	enum timer timer;
	enum wall_column wall;
	const char *node; /* not NULL for no count, but the percentage that perf printed for it */
};

void event_describe(struct event *event, struct span name, struct arena *arena);
static inline enum category event_category(const struct event *event)
{
	return event->meaning->topic->category;
}

/* The caller frees the result. */
char *event_canonical(struct span name);
char *event_canonical_at(struct span name, enum privilege *privilege);
/* How well the event serves where one at that privilege level is wanted: from 1, at worst, to 4. */
unsigned event_fitness(const struct event *event, enum privilege wanted);
/* Whether two spellings mean one event. */
bool event_same(const char *a, const char *b);
/* Whether they differ only as hand-edited text does: in letter case, or by a full stop at the
 * end. */
bool event_is_respelt(struct span a, struct span b);
/* One of perf's generic events or a usual name for one. It tells a row from other output. */
bool event_is_generic(struct span name);
/* Whether the text is how such a name starts, but is not all of it. */
bool event_is_generic_start(struct span text);
/* task-clock or cpu-clock, which the kernel counts in ns. */
bool event_is_software_clock(const struct event *event);
enum timer timer_named(const char *canonical);
bool event_has_only_samples(const struct event *event);
/* The kernel switches and moves threads in its own mode, so with :u a total of 0 is no count. */
bool event_was_blind(const struct event *event, double total);
/* The seconds in one of that unit; NaN if it is none of time, or NULL. */
double unit_seconds(const char *unit);
/* Either may be NULL. */
bool pmu_same(const char *a, const char *b);

/* It is no clock, no state of a watched run, and none of the kernel's. */
static inline bool event_is_of_hardware(const struct event *event)
{
	return !event->timer && !event->wall && event_category(event) != CATEGORY_SYSTEM;
}

#endif
