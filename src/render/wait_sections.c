#include "render/wait_sections.h"

#include "base/text.h"
#include "base/utf8.h"
#include "render/code_words.h"
#include "render/lane_rows.h"
#include "render/wait_words.h"
#include "symbols/demangle.h"

/* A command or a wait is listed from this share of the elapsed time on. */
#define LEAST_LISTED_SHARE 0.01

enum { GROUP_ROWS = 6, TIE_ROWS = 10, STACK_FRAMES = 6, FUNCTION_WIDTH = 40 };

static const char *shown(struct sections *out, const char *text)
{
	return *text ? arena_adopt(&out->arena, text_printable(span_of(text))) : NULL;
}

/* From the user's code outwards. */
static const char *stack_text(struct sections *out, struct calls *calls, uint32_t frame)
{
	char *text = NULL;
	int left = STACK_FRAMES;

	for (uint32_t at = calls && frame != NO_FRAME ? calls->frames.at[frame].own : NO_FRAME;
	     at != NO_FRAME && left--; at = calls_parent(calls, at)) {
		const struct function *function =
			code_function(&calls->code, calls_location(calls, at));

		if (text && !function_is_of_program(function))
			break;

		struct source_frames source = code_source(&calls->code, calls_location(calls, at));

		text_append(&text, "%s%s", text ? ", called from " : "", function->name);
		if (source.count && LAST(source).file)
			text_append(&text, " (%s:%u)", path_base(LAST(source).file),
				    LAST(source).line);
	}
	return arena_adopt(&out->arena, text);
}

static void add_deadlock(struct sections *out, const struct recording *recording)
{
	const struct ties *ties = &recording->ties;

	if (!ties->deadlock.count ||
	    !section_open(out, FOR_ALL,
			  (struct section){ "deadlock", "Deadlock", "Deadlock", .hides_marks = true,
					    .note = "Each thread waits for the next, and the last "
						    "for the first." }))
		return;
	EACH (thread, ties->deadlock) {
		const struct deadlocked *next =
			thread == &LAST(ties->deadlock) ? ties->deadlock.at : thread + 1;

		section_row(out, false);
		section_text(
			out, "name", "Thread",
			arena_printf(&out->arena, "%s-%u", shown(out, thread->name), thread->tid));
		section_text(out, "waits_for", "Waits for",
			     arena_printf(&out->arena, "%s-%u", shown(out, next->name), next->tid));
		if (out->medium == FOR_TERMINAL)
			section_extras(out)->asides[0] =
				stack_text(out, recording->calls, thread->frame);
		else
			section_text(out, "stack", "Stack",
				     stack_text(out, recording->calls, thread->frame));
	}
}

/* A terminal has room for one column of text after the figures. */
static void add_doing(struct sections *out, const struct group_row *row, double elapsed)
{
	enum wall_column state = group_state(row->actor, elapsed);
	const char *doing = state ? lane_state_words(state) : NULL,
		   *function = row->hottest.count && row->hottest.at->is_named
				       ? row->hottest.at->function
				       : NULL;

	if (function && out->medium != FOR_DATA)
		function = arena_adopt(&out->arena, name_shortened(function, FUNCTION_WIDTH));
	if (out->medium == FOR_TERMINAL) {
		section_text(out, "state", "",
			     !doing || !function
				     ? doing
				     : section_words(
					       out, state == WALL_RUNNING ? "%s %s" : "%s; runs %s",
					       doing, function));
		return;
	}
	section_text(out, "state", "Mostly", doing);
	section_text(out, "function", "Hottest function", function);
}

static void add_groups(struct sections *out, const struct workload *workload,
		       const struct group_rows *rows, struct section wanted)
{
	bool has_starts =
		rows == &workload->programs && !workload->analysis->recording->misses_starts;

	wanted.most_rows = GROUP_ROWS;
	wanted.hides_marks = true;
	wanted.note = "Shares of the elapsed time, which the threads that run at a moment divide.";
	if (!rows->count ||
	    actor_elapsed(rows->at->actor) / 1e9 <
		    LEAST_LISTED_SHARE * workload_walltime(workload)->seconds ||
	    !section_open(out,
			  workload->parts.were_asked_for ? FOR_ALL & ~(FOR_TERMINAL | FOR_VERBOSE)
							 : FOR_ALL,
			  wanted))
		return;
	EACH (row, *rows) {
		const struct actor *actor = row->actor;

		if ((out->medium == FOR_TERMINAL && !out->rows_asked &&
		     actor_elapsed(actor) / 1e9 <
			     LEAST_LISTED_SHARE * workload_walltime(workload)->seconds) ||
		    !section_row(out, false))
			continue;
		section_text(out, "name", "Name",
			     arena_adopt(&out->arena, words_of_program(actor)));
		section_number(out, "share", "Share", COLUMN_SHARE,
			       actor_elapsed(actor) / 1e9 / workload_walltime(workload)->seconds);
		section_number(out, "cpu_seconds", "CPU seconds", COLUMN_NUMBER,
			       round(actor->thread_ns[WALL_RUNNING] / 1e6) / 1e3);
		section_number(out, "starts", "Starts", COLUMN_COUNT,
			       has_starts ? actor->starts : NAN);
		add_doing(out, row, workload->totals.times.elapsed);
	}
}

void wait_sections_add_leading(struct sections *out, const struct workload *workload)
{
	add_deadlock(out, workload->analysis->recording);
	if (workload_is_of_commands(workload))
		add_groups(out, workload, &workload->programs,
			   (struct section){ "commands", "Commands", .title = "Commands" });
	add_groups(out, workload, &workload->cgroups,
		   (struct section){ "cgroups", "Cgroups", .title = "Cgroups" });
}

static int compare_ties(const void *a, const void *b)
{
	const struct tie *first = a, *second = b;

	return COMPARE(round(second->thread_ns), round(first->thread_ns));
}

static void add_brief_tie(struct sections *out, const struct tie *tie)
{
	const struct actor *peer = tie_peer(tie);

	section_text(out, "waiter", "Program",
		     section_words(out, "%s, %s",
				   *tie->of.waiter ? shown(out, tie->of.waiter) : "others",
				   lane_state_words(tie->of.state)));
	section_number(out, "waits", "Waits", COLUMN_COUNT,
		       tie->waits > 0 ? round(tie->waits) : NAN);
	section_number(out, "seconds", "Seconds", COLUMN_NUMBER, tie->thread_ns / 1e9);
	section_extras(out)->asides[0] =
		*tie->of.name ? section_words(out, "for %s", shown(out, tie->of.name)) : NULL;
	section_extras(out)->asides[1] =
		peer ? section_words(out, "for %s, which was %s",
				     arena_adopt(&out->arena, words_of_peer(peer)),
				     words_of_doing(peer))
		     : NULL;
}

static void add_tie(struct sections *out, const struct tie *tie, double seconds)
{
	const struct actor *peer = tie_peer(tie);

	if (out->medium == FOR_TERMINAL) {
		add_brief_tie(out, tie);
		return;
	}
	section_text(out, "waiter", "Program", shown(out, tie->of.waiter));
	section_text(out, "state", "Waited", lane_state_words(tie->of.state));
	section_text(out, "name", "For", shown(out, tie->of.name));
	section_text(out, "peer", "Other end",
		     peer ? arena_adopt(&out->arena, words_of_peer(peer)) : NULL);
	section_text(out, "doing", "Which was", peer ? words_of_doing(peer) : NULL);
	section_number(out, "waits", "Waits", COLUMN_COUNT,
		       tie->waits > 0 ? round(tie->waits) : NAN);
	section_number(out, "seconds", "Seconds", COLUMN_NUMBER, tie->thread_ns / 1e9);
	section_number(out, "share", "Share", COLUMN_SHARE, tie->elapsed / 1e9 / seconds);
}

void wait_sections_add_ties(struct sections *out, const struct workload *workload)
{
	double seconds = workload_walltime(workload)->seconds;
	VECTOR(struct tie) listed = { 0 };

	EACH (tie, workload->analysis->recording->ties)
		if (tie->thread_ns / 1e9 > LEAST_LISTED_SHARE * seconds &&
		    (*tie->of.name || tie->peers.count))
			*APPEND(listed) = *tie;
	SORT(listed, compare_ties);
	if (listed.count &&
	    section_open(out, FOR_DETAIL,
			 (struct section){ "waits", "Waits", "Who waited for whom",
					   .most_rows = TIE_ROWS, .hides_marks = true,
					   .note = "The seconds are summed over threads. The share "
						   "is of the elapsed time, and is small where the "
						   "program itself was at work meanwhile." }))
		EACH (tie, listed)
			if (section_row(out, false))
				add_tie(out, tie, seconds);
	free(listed.at);
}
