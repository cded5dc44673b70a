/* What an event means for performance, by rules over the names that perf and the vendors use. */
#ifndef COUNTS_CATEGORY_H
#define COUNTS_CATEGORY_H

enum category {
	CATEGORY_UNKNOWN,
	CATEGORY_FRONT_END,
	CATEGORY_SPECULATION,
	CATEGORY_MEMORY,
	CATEGORY_CORE,
	CATEGORY_RETIRING,
	CATEGORY_SYSTEM,
	CATEGORY_COUNT
};

/* Only a cause can be the verdict. */
enum role {
	ROLE_CAUSE,
	ROLE_SYMPTOM, /* restates throughput: all stall cycles */
	ROLE_CLOCK, /* restates Time */
	ROLE_MIX, /* restates Work, or says what kind of work it is */
	ROLE_GAUGE, /* a level, not a count of things that happened */
};

struct event_class {
	const char *patterns; /* globs over canonical names, separated by blanks */
	enum category category;
	enum role role;
	const char *what; /* plural, as in "... hold IPC to 0.66"; NULL to use the event's name */
	const char *advice; /* one sentence on what usually helps */
};

/* Never NULL. */
const struct event_class *event_classify(const char *canonical);
/* NULL for CATEGORY_UNKNOWN. */
const char *category_name(enum category category);
const char *role_name(enum role role);

#endif
