#include "render/next_step.h"

#include "base/command_line.h"
#include "base/quote.h"
#include "base/text.h"
#include "counts/event_table.h"
#include "method/walltime_words.h"
#include "render/no_verdict.h"

/* Hotspots with less than this share of the samples in the user's own code need stacks. */
#define LEAST_OWN_SHARE 0.5

/* One event for each usual cause of which none was counted. NULL if there is no such cause. */
static char *uncounted_events(const struct workload *workload)
{
	enum vendor vendor = workload->analysis->recording->vendor;
	char *list = NULL;

	for (const struct topic *const *topic = usual_topics; *topic; topic++) {
		const char *event = topic_event(*topic, vendor);
		char *canonical = event ? event_canonical(span_of(event)) : NULL;
		bool counted = !event;

		EACH (row, workload->totals.events)
			counted = counted || row->event->meaning->topic == *topic ||
				  !strcmp(row->event->canonical, canonical);
		if (!counted)
			text_append(&list, "%s%s", list ? "," : "", event);
		free(canonical);
	}
	return list;
}

/* The target that spire-perf itself counted, without arguments where those are hidden. */
static char *own_target(const struct analysis *analysis)
{
	const char *target = analysis->recording->target, *dashes = strstr(target, "-- ");

	if (!dashes || !analysis->options->hides_arguments)
		return xstrdup(target);

	char *command = command_line_public(dashes + strlen("-- ")),
	     *text = xasprintf("%.*s-- %s", (int)(dashes - target), target,
			       strcmp(command, "sleep ...") ? command : "sleep 10");

	free(command);
	return text;
}

/* What perf is to count: our own target, or else the title's, word by word. */
static char *target_of(const struct workload *workload)
{
	const char *title = workload->analysis->command ? workload->analysis->shown_command
							: "COMMAND",
		   *option = title_option(title), *numbers = title + strcspn(title, "0123456789");
	struct span rest = span_of(title);

	if (workload->analysis->recording->target)
		return own_target(workload->analysis);
	if (option)
		return xasprintf("%s%s%.*s -- sleep 10", option, *numbers ? " " : "",
				 (int)strspn(numbers, "0123456789,-"), numbers);

	char *text = xstrdup("--");

	for (struct span word, last = { 0 }; (word = span_word(&rest)).length; last = word) {
		/* The title has lost its quotes, but a shell's script is one word. */
		if (span_is(word, "-c") && last.length >= 2 &&
		    !memcmp(span_end(last) - 2, "sh", 2)) {
			text_append(&text, " -c");
			word = span_trim(rest);
			rest.length = 0;
		}

		char *plain = xstrndup(word.at, word.length), *quoted = text_shell_word(plain);

		text_append(&text, " %s", quoted);
		free(quoted);
		free(plain);
	}
	return text;
}

/* Whether spire-perf record made it, now or when it was saved. */
static bool is_own_recording(const struct workload *workload)
{
	const struct recording *recording = workload->analysis->recording;
	bool has_its_marks = recording->calls;

	for (int limit = 0; limit < LIMIT_COUNT; limit++)
		has_its_marks |= recording->limits[limit];
	return workload->analysis->options->record.is_running ||
	       (has_its_marks && workload_walltime(workload)->was_watched &&
		!workload->totals.sampled);
}

static struct next_step pattern(const char *purpose, const char *command)
{
	return (struct next_step){ xstrdup(purpose), xstrdup(command), true };
}

/* What was running already has no command whose time could be compared. */
static struct next_step check_a_fix(const struct workload *workload)
{
	if (workload->analysis->recording->watched > WATCHED_COMMAND)
		return (struct next_step){ 0 };
	return pattern("check a fix", "spire-perf diff --run 'OLD COMMAND' 'NEW COMMAND'");
}

/* For a recording that has all that another would have. */
static struct next_step look_closer(const struct workload *workload)
{
	return workload->parts.were_asked_for || !workload->analysis->recording->calls
		       ? check_a_fix(workload)
		       : pattern("list every function", "--by function");
}

/* Frees the strings of the step. Where spire-perf record can see no more than it did, perf is
 * named. */
static struct next_step command_for(const struct workload *workload, struct step step)
{
	static const char *const tools[] = { [TOOL_RECORD] = "spire-perf record",
					     [TOOL_RECORD_AS_ROOT] = "sudo spire-perf record",
					     [TOOL_STAT] = "spire-perf stat",
					     [TOOL_PERF] = "perf",
					     [TOOL_TOPLEV] = "toplev" };
	const struct analysis *analysis = workload->analysis;
	char *target = target_of(workload);
	bool needs_root = step.tool == TOOL_RECORD_AS_ROOT,
	     records = needs_root || step.tool == TOOL_RECORD,
	     is_of_cpus = !strncmp(target, "-a ", 3) || !strncmp(target, "-C ", 3);
	const char *options = records ? NULL : step.options;
	struct next_step next = { 0 };

	if (records && (is_of_cpus || (needs_root && analysis->options->record.as_root))) {
		step.tool = TOOL_PERF;
		options = step.options ? step.options : "record -g";
	}
	if (step.tool == TOOL_RECORD && is_own_recording(workload) &&
	    !analysis->options->record.without_samples) {
		next = look_closer(workload);
	} else if (step.tool != TOOL_NONE) {
		next.purpose = xasprintf("%s%s%s", needs_root ? "as root, " : "", step.purpose,
					 step.tool == TOOL_PERF && !analysis->recording->target
						 ? ", on the machine that it ran on"
						 : "");
		next.command = xasprintf("%s%s%s %s", tools[step.tool], options ? " " : "",
					 options ? options : "", target);
	}
	free(target);
	free(step.purpose);
	free(step.options);
	return next;
}

/* events may be NULL. */
static struct next_step run_perf(const struct workload *workload, const char *purpose,
				 const char *start, const char *events)
{
	char *word = events ? text_shell_word(events) : NULL,
	     *options = word ? xasprintf("%s -e %s", start, word) : xstrdup(start);

	free(word);
	return command_for(workload, (struct step){ TOOL_PERF, xstrdup(purpose), options });
}

/* Newer kernels refuse a plain -g to an ordinary user, whose events perf marks with :u. */
static struct next_step sample_stacks(const struct workload *workload, const char *purpose,
				      const char *events)
{
	bool is_ordinary = false;

	EACH (event, workload->analysis->recording->events)
		is_ordinary |= event->privilege == PRIVILEGE_USER;
	return run_perf(workload, purpose,
			is_ordinary ? "record -g --user-callchains" : "record -g", events);
}

static struct next_step record_it(const struct workload *workload, enum tool tool,
				  const char *purpose)
{
	return command_for(workload, (struct step){ tool, xstrdup(purpose), NULL });
}

static struct next_step find_where(const struct workload *workload)
{
	const struct hotspots *hotspots = &workload->hotspots;
	const struct event *event = workload->verdict.cause->event;
	const bool *limits = workload->analysis->recording->limits;
	enum scope finest = hotspots->count && hotspots->at->lines.count ? BY_LINE : BY_FUNCTION;

	if (workload->analysis->options->record.without_samples)
		return record_it(workload, TOOL_RECORD, "without --no-samples, find the hotspots");
	if (limits[LIMIT_NO_SAMPLES] || (limits[LIMIT_WAITS_UNSEEN] && !hotspots->count))
		return record_it(workload, TOOL_RECORD_AS_ROOT,
				 "with sampling allowed, find the hotspots");
	if (hotspots->count && hotspots->own_share < LEAST_OWN_SHARE * (1 - hotspots->idle_share))
		return record_it(workload, TOOL_RECORD,
				 "find which of its own functions that is called from");
	if (workload->totals.sampled)
		return workload_asked_parts(workload).by >= finest
			       ? check_a_fix(workload)
			       : pattern("list every hotspot",
					 finest == BY_LINE ? "spire-perf --by line"
							   : "spire-perf --by function");
	if (!event && workload->verdict.breakdown->standing == STANDING_OUTER)
		return record_it(workload, TOOL_RECORD, "find the hotspots");
	if (!event && workload_category(workload) == CATEGORY_RETIRING)
		return sample_stacks(workload, "find where the instructions are", "instructions");
	if (!event || !event->meaning->topic->what)
		return sample_stacks(workload, "find the hotspots", NULL);
	return sample_stacks(workload, "find where", event->name);
}

/* Counts the usual causes that are missing, and else what top-down needs. */
static struct next_step count_more(const struct workload *workload)
{
	char *events = uncounted_events(workload),
	     *all = events ? xasprintf("cycles,instructions,%s", events) : NULL;
	struct next_step next;

	if (workload->verdict.cause && workload->verdict.breakdown->standing == STANDING_MEASURED &&
	    (!events || workload->totals.sampled))
		next = find_where(workload);
	else if (!events || workload->verdict.outcome == OUTCOME_MISCOUNTED)
		next = run_perf(workload, "measure the top-down split", "stat -M TopdownL1", NULL);
	else
		next = run_perf(workload, "count the other usual causes", "stat", all);
	free(all);
	free(events);
	return next;
}

static bool lacks_pmu(const struct totals *totals)
{
	EACH (row, totals->events)
		if (row->not_supported && !strcmp(row->event->canonical, "cycles"))
			return true;
	return false;
}

static struct next_step after_verdict(const struct workload *workload)
{
	const struct breakdown *breakdown = workload->verdict.breakdown;
	const struct recording *recording = workload->analysis->recording;
	struct method_context context = workload_context(workload, breakdown);
	struct step step = breakdown->method->next_step ? breakdown->method->next_step(&context)
							: (struct step){ 0 };
	bool was_watched = workload_walltime(workload)->was_watched,
	     is_placed = was_watched && workload->where.count,
	     is_whole = was_watched && breakdown->standing == STANDING_OUTER && recording->calls &&
			!recording->limits[LIMIT_NO_SAMPLES];

	if (step.tool != TOOL_NONE &&
	    (is_placed || (is_whole && step.tool != TOOL_RECORD_AS_ROOT))) {
		free(step.purpose);
		free(step.options);
		return is_placed ? check_a_fix(workload) : look_closer(workload);
	}
	if (step.tool != TOOL_USUAL)
		return command_for(workload, step);
	return workload_category(workload) == CATEGORY_BACK_END ? count_more(workload)
								: find_where(workload);
}

/* A process that was not recorded for its own sake, and that has the answer; or NULL. */
static const struct actor *suspect_of(const struct workload *workload)
{
	const struct breakdown *breakdown = workload->verdict.breakdown;
	const struct tie *on = breakdown->on;

	if (!workload->verdict.cause || breakdown->standing != STANDING_OUTER)
		return NULL;
	if (!on)
		return workload->analysis->recording->watched == WATCHED_MACHINE &&
				       workload->programs.count &&
				       strcmp(workload->programs.at->actor->name, UNPOLLED_NAME) !=
					       0
			       ? workload->programs.at->actor
			       : NULL;

	const struct actor *peer =
		!on->of.is_inner && on->of.state >= WALL_PIPE ? tie_peer(on) : NULL;

	return peer && actor_state(peer) < WALL_IDLE && actor_state(peer) != WALL_NETWORK &&
			       !walltime_finds_trips(breakdown->rows)
		       ? peer
		       : NULL;
}

struct next_step next_step_of(const struct workload *workload)
{
	enum outcome outcome = workload->verdict.outcome;
	const struct totals *totals = &workload->totals;

	if (workload->place.kind || outcome == OUTCOME_IDLE || outcome == OUTCOME_NO_WORK ||
	    outcome == OUTCOME_IDLE_MACHINE || outcome == OUTCOME_HARDLY_USED ||
	    outcome == OUTCOME_TOO_SHORT)
		return (struct next_step){ 0 };
	if (suspect_of(workload))
		return (struct next_step){
			xasprintf("record %s while this runs", workload->verdict.breakdown->on
								       ? "the other end"
								       : "the largest command"),
			xasprintf("spire-perf record -p %u -- sleep 10", suspect_of(workload)->pid),
			false
		};
	if (workload->verdict.cause)
		return after_verdict(workload);
	if (outcome == OUTCOME_WAITING)
		return run_perf(workload, "find where it waits", "record -g", "context-switches");
	if (workload_is_partly_sampled(workload))
		return record_it(workload, TOOL_RECORD, "find where the rest of the time goes");
	if ((totals->sampled && !totals->is_ipc) ||
	    walltime_is_mostly_unobserved(workload_walltime(workload)))
		return (struct next_step){ 0 };
	if (lacks_pmu(totals) || totals->time_unit)
		return sample_stacks(workload, "find the hotspots", NULL);
	return count_more(workload);
}

struct next_step next_step_for_people(const struct workload *workload)
{
	return workload_asked_parts(workload).by >= BY_FUNCTION ? (struct next_step){ 0 }
								: next_step_of(workload);
}

const char *next_step_joint(const struct next_step *next)
{
	return next->is_pattern ? " with" : ":";
}

void next_step_free(struct next_step *next)
{
	free(next->purpose);
	free(next->command);
}
