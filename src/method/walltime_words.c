#include "method/walltime_words.h"

#include <ctype.h>

#include "base/number_format.h"
#include "base/text.h"
#include "method/hotspots.h"

/* A state below the first level is listed from this share of the elapsed time on. */
#define LEAST_LISTED_SHARE 0.005
/* A greater speedup is not given as a number. */
#define MOST_SPEEDUP 50
#define LEAST_TOLD_SPEEDUP 1.3
#define LEAST_TOLD_EXTRA 0.03

enum {
	IN_FAULTS = 1 << ACTIVITY_PAGE_FAULT,
	IN_CALLS = 1 << ACTIVITY_KERNEL | 1 << ACTIVITY_SYSTEM_CALL,
	IN_WRAPPERS = 1 << ACTIVITY_WRAPPER,
	IN_USER_MODE = 1 << ACTIVITY_UNKNOWN | 1 << ACTIVITY_OWN_CODE | 1 << ACTIVITY_RUNTIME |
		       1 << ACTIVITY_COLLECTOR | 1 << ACTIVITY_COMPILER | IN_WRAPPERS,
};

const char *walltime_title(const struct walltime_rows *rows, enum wall_node node)
{
	if (node == NODE_BLOCKED && !rows->was_watched)
		return rows->omits_kernel ? "In the kernel, or not running"
					  : "Blocked, or no CPU free";
	return node == NODE_NETWORK && rows->idle > rows->shares[node] / 2 ? "Idle, awaiting input"
									   : wall_nodes[node].title;
}

bool walltime_is_mostly_unobserved(const struct walltime_rows *rows)
{
	return rows->shares[NODE_UNOBSERVED] > 0.5;
}

static void tell_cause(char **text, const struct method_context *context)
{
	const struct walltime_rows *rows = context->own->rows;
	const struct cause *cause = context->own->found;
	bool is_quota = rows->found == NODE_WAITING_FOR_CPU && rows->throttled > cause->share / 2;

	if (walltime_finds_trips(rows)) {
		text_append(text,
			    "Making round trips: %.0f%% of the elapsed time, with their system "
			    "calls and wake-ups",
			    100 * rows->blame);
		return;
	}
	const char *title = context->own->on && context->own->on->of.kind == TIE_RUNTIME
				    ? "blocked on Python's interpreter lock (GIL)"
				    : cause->title;

	text_append(text, "%c%s%s: %.0f%% of the elapsed time", toupper((unsigned char)*title),
		    title + 1, is_quota ? ", throttled by its cgroup's CPU quota" : "",
		    100 * cause->share);
	if (rows->found == NODE_DISK && rows->rests_on_disk_calls)
		text_append(text, " (about %.0f%% with its system calls)", 100 * rows->blame);
	else if (rows->found == NODE_MEMORY && rows->reclaim > cause->share / 2)
		text_append(text, " (about %.0f%% with the kernel's work on it)",
			    100 * rows->blame);
	else if (rows->found < NODE_WAITING_FOR_CPU && rows->own_queue > SMALL_SHARE)
		text_append(text, " (%.0f%% with its threads that wait their turn for a CPU)",
			    100 * rows->blame);
	if (walltime_is_mostly_unobserved(rows))
		text_append(text, " (%.0f%% was not observed)",
			    100 * rows->shares[NODE_UNOBSERVED]);
}

static void tell_outcome(char **text, const struct method_context *context)
{
	const struct walltime_rows *rows = context->own->rows;

	text_append(text,
		    context->recording->watched == WATCHED_MACHINE
			    ? "No verdict: the machine is idle, with nothing to run %.0f%% of the "
			      "time. Record it under load."
			    : "No verdict: it is idle, waiting for requests or input %.0f%% of the "
			      "time. "
			      "Record it under load.",
		    100 * rows->idle);
}

static char *worth_of_free_cpus(const struct method_context *context)
{
	const struct walltime_rows *rows = context->own->rows;
	double most = speedup_by(context->verdict->saving.high);

	if (!(most >= LEAST_TOLD_SPEEDUP))
		return NULL;
	return xasprintf("It keeps %s of %.0f CPUs busy. Spread over all, it could be up to %s "
			 "times as fast.",
			 number_fixed(rows->cpus_used, 1).text, rows->cpus_available,
			 number_fixed(most, 1).text);
}

/* Where more time would go than the share that the verdict gives, it says what that is. */
static const char *what_goes(const struct method_context *context)
{
	const struct walltime_rows *rows = context->own->rows;
	double told = walltime_finds_trips(rows) ? rows->blame : context->own->found->share;

	if (!(context->verdict->saving.usual > told + LEAST_TOLD_EXTRA))
		return "that";
	if (rows->found == NODE_PAGE_FAULTS)
		return "that, and the unmapping and cache misses that go with it";
	if (rows->found == NODE_KERNEL || rows->found == NODE_SYSTEM_CALLS)
		return "that, and the C library's part of those calls";
	return rows->found > NODE_BLOCKED ? "that, and the system calls that go with it"
					  : "that, and the other time that goes with it";
}

/* The length of a recording of what runs on and on says nothing. */
static char *tell_worth(const struct method_context *context)
{
	const struct walltime_rows *rows = context->own->rows;
	double speedup = speedup_by(context->verdict->saving.usual);

	if (context->recording->watched == WATCHED_MACHINE)
		return NULL;
	if (rows->found <= NODE_USER)
		return worth_of_free_cpus(context);
	if (rows->found <= NODE_COMPILER &&
	    speedup_by(context->verdict->saving.high) <= MOST_SPEEDUP)
		return xasprintf("With none of that, it would be at most %s times as fast.",
				 number_fixed(speedup_by(context->verdict->saving.high), 1).text);
	if (isnan(speedup) || rows->found == NODE_UNOBSERVED)
		return NULL;
	if (speedup > MOST_SPEEDUP)
		return xasprintf("Without %s, hardly any time would be left.", what_goes(context));
	if (context->recording->watched > WATCHED_COMMAND)
		return xasprintf("Without %s: about %s times the throughput.", what_goes(context),
				 number_fixed(speedup, 1).text);
	return xasprintf("Without %s: about %s s, or %s times as fast.", what_goes(context),
			 number_brief(rows->seconds / speedup).text, number_fixed(speedup, 1).text);
}

static void add_state(struct sections *out, const struct method_context *context,
		      enum wall_node node)
{
	const struct walltime_rows *rows = context->own->rows;
	const struct wall_node_row *row = &wall_nodes[node];
	const char *title = walltime_title(rows, node);
	double share = fmin(rows->shares[node], 1);

	section_row(out, context_leads(context) && context->own->found && node == rows->found);
	if (out->medium != FOR_TERMINAL) {
		/* Em spaces indent it, as a page does not fold those. */
		section_text(out, "node", "State",
			     out->medium == FOR_DATA
				     ? row->path
				     : section_words(out, "%.*s%s",
						     (row->level - 1) * (int)strlen("\u2003"),
						     "\u2003\u2003", title));
		section_number(out, "seconds", "Seconds", COLUMN_NUMBER,
			       round(share * rows->seconds * 1e9) / 1e9);
		section_bars(out, "share", "Share", COLUMN_SHARE, share);
		return;
	}
	section_extras(out)->depth = row->level - 1;
	section_brief(out, "", -26, title);
	section_brief(out, "seconds", 8,
		      section_words(out, "%.*f",
				    rows->seconds < 1	  ? 3
				    : rows->seconds < 100 ? 2
							  : 0,
				    share * rows->seconds));
	section_cell(out, (struct table_column){ "", "share", COLUMN_SHARE, true },
		     section_words(out, "%.0f%%", 100 * share), share);
}

/* Where there is no verdict, the answer says this already. Counters tell nothing of a wait. */
static void add_footnote(struct sections *out, const struct method_context *context)
{
	const struct walltime_rows *rows = context->own->rows;

	if (rows->was_watched && context->verdict->cause && rows->found <= NODE_USER &&
	    isnan(context->totals->throughput) && !has_hardware_counts(context->totals))
		snprintf(out->footnote, sizeof(out->footnote),
			 "No hardware counters were read, so there is no top-down split of the "
			 "user code.");
}

static void add_sections(struct sections *out, const struct method_context *context)
{
	const struct walltime_rows *rows = context->own->rows;
	bool is_shown = context_leads(context) || rows->was_watched,
	     lists_all = out->verbose || out->medium == FOR_DATA;
	struct section states = { "walltime", "Elapsed time", "Where the time went",
				  .kind = SECTION_STATES };

	if (!context->own->causes.count ||
	    !section_open(out, is_shown ? FOR_ALL : FOR_DETAIL, states))
		return;
	out->explains_events |= is_shown;
	for (enum wall_node node = 0; node < WALL_NODE_COUNT; node++) {
		double share = rows->shares[node];

		if (!isnan(share) && ((wall_nodes[node].level == 1 && node < NODE_STOPPED) ||
				      lists_all || share >= LEAST_LISTED_SHARE))
			add_state(out, context, node);
	}
	add_footnote(out, context);
}

static bool is_blocked(enum wall_node node)
{
	return node >= NODE_BLOCKED && node <= NODE_OTHER;
}

static struct step next_step(const struct method_context *context)
{
	const struct walltime_rows *rows = context->own->rows;
	enum wall_node found = rows->found;
	const bool *limits = context->recording->limits;
	bool is_unseen =
		limits[LIMIT_WAITS_UNSEEN] && (is_blocked(found) || found == NODE_UNOBSERVED);

	if (found == NODE_SYSTEM_CALLS && limits[LIMIT_NO_KERNEL_SAMPLES])
		return (struct step){ TOOL_RECORD_AS_ROOT,
				      xstrdup("find which function makes the calls"), NULL };
	if (found == NODE_KERNEL && rows->omits_kernel)
		return (struct step){ TOOL_RECORD_AS_ROOT,
				      xstrdup("find what it does in the kernel"), NULL };
	if (is_unseen || is_blocked(found))
		return (struct step){ is_unseen ? TOOL_RECORD_AS_ROOT : TOOL_RECORD,
				      xstrdup("find what it waits for, and in which function"),
				      xstrdup("record -g -e context-switches") };
	return (struct step){ .tool = found == NODE_STOPPED || found == NODE_UNOBSERVED
					      ? TOOL_NONE
					      : TOOL_USUAL };
}

/*
 * Where an ordinary user's samples leave the kernel out, the wrappers of its calls stand for it.
 * The user code that runs most is no guess at the kernel's time, as it need not be what calls the
 * kernel.
 */
static struct cause_samples samples_of_cause(const struct breakdown *breakdown)
{
	static const unsigned activities[WALL_NODE_COUNT] = {
		[NODE_USER] = IN_USER_MODE,
		[NODE_COLLECTOR] = 1 << ACTIVITY_COLLECTOR,
		[NODE_COMPILER] = 1 << ACTIVITY_COMPILER,
		[NODE_KERNEL] = IN_CALLS | IN_FAULTS,
		[NODE_SYSTEM_CALLS] = IN_CALLS | IN_WRAPPERS,
		[NODE_PAGE_FAULTS] = IN_FAULTS,
	};
	const struct walltime_rows *rows = breakdown->rows;
	/* Round trips may be too brief for any poll, and are then found by their calls. */
	enum wall_node node =
		walltime_finds_trips(rows) && rows->shares[rows->found] < rows->trips.calls
			? NODE_SYSTEM_CALLS
			: rows->found;

	return (struct cause_samples){
		.state = wall_nodes[node].column,
		.is_for_users = node == NODE_COLLECTOR || node == NODE_COMPILER,
		.is_off_cpu = wall_nodes[node].column != WALL_RUNNING,
		.activities = activities[node] ? activities[node] : ALL_ACTIVITIES,
		.guessed = activities[node] & (IN_CALLS | IN_FAULTS) ? IN_CALLS | IN_FAULTS
			   : node == NODE_COMPILER		     ? activities[node]
								     : ALL_ACTIVITIES,
	};
}

const struct method walltime_method = {
	.name = "walltime",
	.run = walltime_run,
	.tell_cause = tell_cause,
	.tell_outcome = tell_outcome,
	.add_sections = add_sections,
	.tell_worth = tell_worth,
	.next_step = next_step,
	.samples_of_cause = samples_of_cause,
};
