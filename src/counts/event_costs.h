/*
 * The event table's costs: what one count of an event takes, for exact names only. A range runs
 * from misses that all overlap to one that is waited for in full.
 */
#ifndef COUNTS_EVENT_COSTS_H
#define COUNTS_EVENT_COSTS_H

#include <stdint.h>

#include "counts/cpu.h"

struct range {
	double low, usual, high;
};

static inline struct range range_times(struct range range, double factor)
{
	return (struct range){ range.low * factor, range.usual * factor, range.high * factor };
}

static inline struct range range_exactly(double value)
{
	return (struct range){ value, value, value };
}

/* What a miss of level 1 costs if it goes on to level 3. */
#define L1_MOST_CYCLES 60

/* A line of the cost table. Several events may tell of one, and only one of them is charged. */
enum charge {
	CHARGE_BRANCHES,
	CHARGE_CLEARS,
	CHARGE_FAR_FETCHES,
	CHARGE_FETCHES,
	CHARGE_ITLB,
	CHARGE_ITLB_FIRST,
	CHARGE_RESTEERS,
	CHARGE_DECODERS,
	CHARGE_PREFIXES,
	CHARGE_SEQUENCER,
	CHARGE_LLC,
	CHARGE_SHARING,
	CHARGE_L2,
	CHARGE_L1D,
	CHARGE_DTLB,
	CHARGE_DTLB_STORES,
	CHARGE_DTLB_FIRST,
	CHARGE_FORWARDING,
	CHARGE_ALIASING,
	CHARGE_SPLITS,
	CHARGE_ATOMICS,
	CHARGE_STORES,
	CHARGE_DIVIDER,
	CHARGE_ASSISTS,
	CHARGE_BARRIERS,
	CHARGE_MEMORY_STALLS,
	CHARGE_BACK_END_STALLS,
	CHARGE_FRONT_END_STALLS,
	CHARGE_FAULTS,
	CHARGE_MIGRATIONS,
	CHARGE_SWITCHES,
	CHARGE_COUNT
};

struct charge_row {
	enum category category; /* costs are in microseconds for CATEGORY_SYSTEM, else in cycles */
	uint32_t inner; /* a bit for each earlier charge whose events are among this one's too */
	bool is_total; /* stall cycles, which include its category's earlier charges */
	bool is_long; /* outlasts what the core can do meanwhile */
};

enum cost_note {
	COST_PLAIN,
	COST_COUNTED, /* the count is of the cycles lost, and so is better than an estimate */
	COST_LAST_RESORT, /* it tells only a part, or some CPUs count something else by that name */
	COST_AMBIGUOUS, /* it is far cheaper on some vendor's CPUs */
};

struct event_cost {
	const char *names; /* canonical, with blanks between */
	enum charge charge;
	enum vendor vendor;
	enum core core;
	struct range each; /* all zero if it must not be charged there */
	const char *accesses; /* the event of which these are the misses; or NULL */
	enum cost_note note;
	const char *source;
};

extern const struct charge_row charges[CHARGE_COUNT];
extern const struct event_cost event_costs[];
extern const size_t event_cost_count;

/* The row that is most particular to that CPU; NULL if the event has no cost there. */
const struct event_cost *event_cost_of(const char *canonical, enum vendor vendor, enum core core);
/* The costliest row for an event of the same kind: a bound, never a charge. NULL if there is
 * none. */
const struct event_cost *event_cost_like(const struct meaning *meaning);
/* How many instructions the core can retire in a cycle. */
struct range core_width(enum vendor vendor, enum core core);

#endif
