/*
 * A method explains a selection of a profile, and returns a breakdown. To add one, write its
 * struct method and name it in table.c: the verdict, JSON and the first lines of a report need
 * no more than the breakdown.
 */
#ifndef METHOD_METHOD_H
#define METHOD_METHOD_H

#include "method/doubts.h"
#include "profile/totals.h"
#include "spire/estimator.h"
#include "topdown/tree.h"

/* Round numbers that say what "small" and "close" mean; none was fitted to data. */
#define SMALL_SHARE 0.25
#define CLEAR_LEAD 1.15

#define NO_SAVING ((struct range){ NAN, NAN, NAN })

#define RETIRING_ADVICE                                                                           \
	"Only fewer instructions will help much: a better algorithm, less work in the hotspots, " \
	"or vector instructions."

enum basis { OF_ELAPSED, OF_CYCLES, OF_SLOTS };

/* Where methods differ, the one that stands higher sets the category. */
enum standing { STANDING_HINT, STANDING_MODELLED, STANDING_MEASURED, STANDING_OUTER };

/* Where no method finds a cause, the report gives the last of their outcomes in this order. */
enum outcome {
	OUTCOME_NO_COUNTS, /* the recording lacks what the method needs */
	OUTCOME_TOO_FEW, /* intervals for a self-fit, or samples in a part */
	OUTCOME_STEADY, /* a self-fit has no variance to explain */
	OUTCOME_UNCORRELATED, /* no event explains the variance of a self-fit */
	OUTCOME_MODEL_LACKS, /* none that the model has is the cause, but others were counted */
	OUTCOME_NOTHING_LARGE, /* at typical costs */
	OUTCOME_UNHINDERED, /* as fast as the model's workloads, and no event weighs on it */
	OUTCOME_UNEXPLAINED,
	OUTCOME_TIE,
	OUTCOME_WAITING, /* it hardly ran, so its cycles do not matter */
	OUTCOME_MISCOUNTED,
	OUTCOME_IDLE, /* it did not run at all */
	OUTCOME_NO_WORK, /* it waited to be given some */
	OUTCOME_IDLE_MACHINE, /* all CPUs were counted, and had nothing to do */
	OUTCOME_HARDLY_USED, /* a kind of core, of a hybrid CPU */
	OUTCOME_BOUND,
};

struct cause {
	const char *node; /* its path in the breakdown */
	const char *name; /* the event's, or else the node's own */
	const char *title; /* for people; may be NULL */
	const char *advice; /* or NULL */
	const struct event *event; /* or NULL */
	enum category category;
	double share, low, high; /* from 0 to 1; NaN if unknown */
};

struct breakdown {
	const struct method *method;
	enum basis of;
	enum standing standing;
	enum outcome outcome;
	VECTOR(struct cause) causes; /* none where the recording does not allow the method */
	const struct cause *found; /* one of those, with OUTCOME_BOUND; else NULL */
	doubt_set doubts; /* about that one */
	struct range saving; /* the share of its basis that would go without it; or NO_SAVING */
	void *rows; /* the method's own; they live in the arena */
};

struct scenario {
	const char *event;
	double factor;
};

/* The top-down formulas of one PMU. */
struct formulas {
	struct binding *binding;
	struct warnings warnings; /* from choosing them */
	size_t event_count; /* of the recording, when they were chosen */
};

struct method_options {
	int level; /* of the top-down tree that is shown; 0 for as deep as the events go */
	bool other_metrics; /* those outside the tree are shown, so their events are missed */
	VECTOR(struct scenario) scenarios;
};

struct method_inputs {
	const struct method_options *options;
	const struct totals *totals;
	const struct estimator *estimator;
	const struct formulas *formulas;
	const struct breakdown *whole; /* for a part: the same method's, of the whole; else NULL */
	struct arena *arena;
};

struct method {
	const char *name;
	struct breakdown (*run)(const struct selection *selection,
				const struct method_inputs *inputs);
	/* Called straight after run(), for a whole workload. May be NULL. */
	void (*warn)(const struct selection *selection, const struct method_inputs *inputs,
		     const struct breakdown *breakdown, struct warnings *warnings);
};

#endif
