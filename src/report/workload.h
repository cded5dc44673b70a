/*
 * One PMU's share of one command, or a part of that, with what every method makes of it. What is
 * unknown is NaN or NULL.
 */
#ifndef REPORT_WORKLOAD_H
#define REPORT_WORKLOAD_H

#include "method/costs.h"
#include "method/hotspots.h"
#include "method/roofline.h"
#include "method/topdown.h"
#include "method/walltime.h"
#include "report/analysis.h"
#include "report/verdict.h"

/* A block of the timeline. */
struct timeline_point {
	double start, end; /* seconds since the first run began, or else numbers of intervals */
	double throughput, slowest, fastest;
};

/* What more is known of a part that is a function or a line. */
struct code_place {
	const char *function; /* that most of its samples are compiled into */
	uint32_t number; /* of that function */
	const char *signature; /* as in struct hotspot */
	bool is_named;
	struct hot_line line; /* of a line; without its share */
	double inclusive; /* of a function: the share of the stacks that hold it, or NaN */
	struct neighbours callers; /* of a function */
};

/* How a workload stands within a larger one. */
struct place {
	enum scope kind; /* BY_NOTHING for a whole */
	double share; /* of the Time of the whole, or of all kinds of core */
	bool critical; /* within 10% of the largest */
	uint32_t number; /* of a part, in the recording */
	const char *module; /* of a function or a line */
	const struct code_place *code; /* of a function or a line; else NULL */
	struct site site;
	double starts; /* of a command; NaN if unknown */
};

struct parts {
	enum scope by;
	bool were_asked_for; /* a sampled run has its functions in any case */
	const struct event *weighed_by; /* the event that their shares are of */
	struct workload *at;
	size_t count, room;
	struct interval_parts *intervals; /* in place of .at; see report/part_walk.h */
};

/* Intervals may be too many to hold, so each is worked out anew whenever it is wanted. */
struct interval_parts {
	uint32_t pmu;
	size_t count;
	struct sums whole;
	double largest; /* share of any interval */
	bool failed; /* an interval could not be read back */
	struct error error;
};

/* A program or a cgroup of a watched run. */
struct group_row {
	const struct actor *actor;
	struct hotspots hottest; /* one at most */
};

/* The largest first. */
struct group_rows {
	struct group_row *at;
	size_t count;
};

struct workload {
	const char *name;
	const struct analysis *analysis;
	struct place place;
	struct totals totals;
	VECTOR(struct breakdown) breakdowns; /* one for each method */
	struct verdict verdict;
	struct hotspots hotspots;
	struct hotspots where; /* the hotspots of the verdict's cause */
	struct hotspots where_of_peer; /* of the one that the cause waits for */
	const struct explanation *why; /* its code, or the function that it is, is slow; or NULL */
	struct group_rows programs, cgroups;
	struct parts parts;
	struct parts phases; /* none with --by phase, where they are the parts */
	VECTOR(struct timeline_point) timeline;
	struct warnings warnings;
};

/*
 * Runs the methods and weighs them. The PMU's formulas are up to date. whole is NULL unless the
 * selection is a part, and only then are there no warnings.
 */
struct workload workload_of(const struct analysis *analysis, const struct selection *selection,
			    const struct workload *whole, struct arena *arena);
void workload_free(struct workload *workload);

/* For the method of that breakdown, which is one of the workload's. */
struct method_context workload_context(const struct workload *workload,
				       const struct breakdown *own);
const struct breakdown *workload_breakdown(const struct workload *workload,
					   const struct method *method);

static inline const struct topdown_rows *workload_topdown(const struct workload *workload)
{
	return workload_breakdown(workload, &topdown_method)->rows;
}

static inline const struct tree *workload_tree(const struct workload *workload)
{
	return &workload_topdown(workload)->tree;
}

static inline const struct roofline_rows *workload_roofline(const struct workload *workload)
{
	return workload_breakdown(workload, &roofline_method)->rows;
}

static inline const struct ceilings *workload_ceilings(const struct workload *workload)
{
	return &workload_roofline(workload)->ceilings;
}

static inline const struct walltime_rows *workload_walltime(const struct workload *workload)
{
	return workload_breakdown(workload, &walltime_method)->rows;
}

static inline const struct costs_rows *workload_costs(const struct workload *workload)
{
	return workload_breakdown(workload, &costs_method)->rows;
}

/* Whether top-down finds the same category as that method. */
static inline enum answer workload_topdown_agrees(const struct workload *workload,
						  const struct method *method)
{
	return breakdowns_agree(workload_breakdown(workload, &topdown_method),
				workload_breakdown(workload, method));
}

static inline enum category workload_category(const struct workload *workload)
{
	return workload->verdict.cause ? workload->verdict.cause->category : CATEGORY_UNKNOWN;
}

/* NULL without a verdict. */
static inline const char *workload_cause_name(const struct workload *workload)
{
	return workload->verdict.cause ? workload->verdict.cause->name : NULL;
}

static inline size_t parts_count(struct parts parts)
{
	return parts.intervals ? parts.intervals->count : parts.count;
}

/* For outputs that programs read, which have parts only on request. */
static inline struct parts workload_asked_parts(const struct workload *workload)
{
	return workload->parts.were_asked_for ? workload->parts : (struct parts){ 0 };
}

#endif
