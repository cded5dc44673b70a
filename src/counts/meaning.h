/* What an event means for performance: a look-up in the one table of counts/event_table.h. */
#ifndef COUNTS_MEANING_H
#define COUNTS_MEANING_H

#include <stdbool.h>

enum vendor { VENDOR_UNKNOWN, VENDOR_INTEL, VENDOR_AMD, VENDOR_ARM, VENDOR_COUNT };

enum category {
	CATEGORY_UNKNOWN,
	CATEGORY_FRONT_END,
	CATEGORY_SPECULATION,
	CATEGORY_MEMORY,
	CATEGORY_CORE,
	CATEGORY_RETIRING,
	CATEGORY_SYSTEM,
	CATEGORY_BACK_END, /* memory or core, where nothing tells which */
	CATEGORY_COUNT
};

/* Only a cause can be the verdict. */
enum role {
	ROLE_CAUSE,
	ROLE_SYMPTOM, /* restates throughput, as all stall cycles do, or is top-down's own answer */
	ROLE_CLOCK, /* restates time */
	ROLE_MIX, /* restates the work, or says what kind of work it is: hits, accesses */
	ROLE_GAUGE, /* a level, or something that the program does not wait for */
};

/* What one count of it is. */
enum measure { MEASURE_UNKNOWN, MEASURE_OCCURRENCES, MEASURE_CYCLES, MEASURE_SLOTS };

/* What several events tell of, each in its own way. */
struct topic {
	const char *what; /* plural, as in "... limit IPC to 0.66"; NULL to use the event's name */
	enum category category;
	const char *advice; /* one sentence on what usually helps; or NULL */
	const struct topic *within; /* each of these is also one of those; or NULL */
	const char *usual[VENDOR_COUNT]; /* the event to count; the first is the default */
};

struct meaning {
	const struct topic *topic; /* never NULL */
	enum role role;
	enum measure measure;
	/* Canonical names with blanks between. One that ends in '*' stands for all that start
	 * so. */
	const char *names;
	enum vendor vendor; /* if those names mean something else elsewhere */
};

/* A generous bound on what one count of it can cost; infinite where there is none. */
double meaning_most_cycles(const struct meaning *meaning);
/* The event to count for the topic there; NULL if there is none. */
const char *topic_event(const struct topic *topic, enum vendor vendor);

/* As JSON has them. NULL for what is unknown, and for the back end as a whole. */
const char *category_name(enum category category);
const char *role_name(enum role role);
const char *measure_name(enum measure measure);
/* Whether they are one category, or the one is a part of the other. */
bool categories_agree(enum category a, enum category b);

#endif
