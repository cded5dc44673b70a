/*
 * A method explains a selection of a profile, returns a breakdown, and supplies its own words,
 * sections and next step. To add one, write its struct method and name it in table.c; every output
 * then has it.
 */
#ifndef METHOD_METHOD_H
#define METHOD_METHOD_H

#include <stdio.h>

#include "method/doubts.h"
#include "method/explanation.h"
#include "method/section.h"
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
	OUTCOME_TOO_SHORT, /* for anything but hardware counters to tell */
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
	const struct cause *found; /* one of the causes, with OUTCOME_BOUND; else NULL */
	doubt_set doubts; /* about the cause that was found */
	struct range saving; /* the share of its basis that would go without it; or NO_SAVING */
	bool saves_at_most; /* the saving is a bound, not an estimate */
	bool is_minor; /* the cause is the largest that it counted, but too small to bind the run */
	const char *title; /* as the subject of a sentence, "The model"; or NULL for its name */
	const struct tie *on; /* what the cause waits for, or who takes the CPUs; or NULL */
	double waits, seconds_each; /* of that; NaN if unknown */
	struct explanations explanations; /* of a whole workload */
	void *rows; /* the method's own; they live in the arena */
};

/* What report/verdict.c makes of all breakdowns. It points into them. */
struct verdict {
	enum outcome outcome;
	const struct breakdown *breakdown; /* whose outcome that is */
	const struct cause *cause; /* NULL unless it is OUTCOME_BOUND */
	enum confidence confidence;
	doubt_set doubts;
	struct range saving; /* the share of the elapsed time that would go without the cause */
	bool saves_of_counted; /* the saving is of the user or sys time, whose share is unknown */
	const struct breakdown *second; /* another breakdown that found a cause; or NULL */
	enum answer agreement; /* whether the second's category is the verdict's */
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
	struct calls *calls; /* the call tree of the whole recording; NULL without samples */
	const struct breakdown *whole; /* for a part: the same method's, of the whole; else NULL */
	struct arena *arena;
};

/* What a method is given, once the verdict is in, to put its breakdown into words. */
struct method_context {
	const struct breakdown *own;
	struct {
		const struct breakdown *at;
		size_t count;
	} all;
	const struct verdict *verdict;
	const struct totals *totals;
	const struct recording *recording;
	const struct method_options *options;
};

/* Which samples show where a cause arises, if it has no event that was sampled. */
struct cause_samples {
	enum wall_column state;
	bool is_off_cpu; /* so the running code is no guess at it */
	bool is_for_users; /* a service of a runtime, which only stacks with code of the user's can
			      place */
	unsigned activities,
		guessed; /* bits of enum activity: the cause's own, and the next best */
};

enum tool {
	TOOL_USUAL, /* the method leaves the step to the report */
	TOOL_NONE, /* no command would tell more */
	TOOL_RECORD,
	TOOL_RECORD_AS_ROOT,
	TOOL_STAT,
	TOOL_PERF,
	TOOL_TOPLEV,
};

/* What to run on the same target next. The receiver frees its strings, which may be NULL. */
struct step {
	enum tool tool;
	char *purpose;
	char *options; /* of the tool; for spire-perf record, those of perf that come closest */
};

/* All but the first two may be NULL or false. */
struct method {
	const char *name;
	struct breakdown (*run)(const struct selection *selection,
				const struct method_inputs *inputs);
	/* Called straight after run(), for a whole workload. */
	void (*warn)(const struct selection *selection, const struct method_inputs *inputs,
		     const struct breakdown *breakdown, struct warnings *warnings);
	/* These append, as text_append() does: what follows "Bound by memory: ", and else the
	 * sentences on an outcome of its own. */
	void (*tell_cause)(char **text, const struct method_context *context);
	void (*tell_outcome)(char **text, const struct method_context *context);
	/* Called only for an output that prints them. Without it, its causes are listed. */
	void (*add_sections)(struct sections *out, const struct method_context *context);
	/* The next three are asked of the method whose cause is the verdict. */
	char *(*tell_worth)(const struct method_context *context);
	struct step (*next_step)(const struct method_context *context);
	struct cause_samples (*samples_of_cause)(const struct breakdown *breakdown);
	/* Writes notes to a saved recording, of what needs more than the rest of that holds. */
	void (*save)(FILE *out, struct calls *calls);
	bool tells_events_apart; /* of one category, well enough for them to be different causes */
};

/* For people: the event, or else words. For the caller to free. */
char *cause_label(const struct cause *cause);
enum answer causes_agree(const struct cause *a, const struct cause *b);
/* Whether they found the same category. */
enum answer breakdowns_agree(const struct breakdown *a, const struct breakdown *b);
/* The same context, as another method has it. */
struct method_context context_of(const struct method_context *context, const struct method *method);
/* Whether any method has measured the shares of the pipeline. */
bool context_has_measured(const struct method_context *context);
bool has_hardware_counts(const struct totals *totals);

static inline bool context_leads(const struct method_context *context)
{
	return context->verdict->breakdown == context->own;
}

/* The time now, over that without a share of it. NaN if that is unknown. */
static inline double speedup_by(double saving)
{
	return saving < 1 ? 1 / (1 - saving) : NAN;
}

#endif
