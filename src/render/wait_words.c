#include "render/wait_words.h"

#include "base/number_format.h"
#include "base/text.h"
#include "base/utf8.h"
#include "render/code_words.h"
#include "render/lane_rows.h"
#include "render/table.h"

/* A program counts from this share of the elapsed time on, and holds the run up from that. */
#define LEAST_PROGRAM_SHARE 0.05
#define LEAST_LONGEST_SHARE 0.4
/* A process with this much of each moment in which it ran was alone for most of them. */
#define ALONE_SHARE 0.7

enum { MANY_STARTS = 5, NAMED_PROGRAMS = 3 };

static struct number_text count_text(double count)
{
	return table_number_text(COLUMN_COUNT, round(count));
}

/* "22 us" */
static char *words_of_seconds(double seconds)
{
	double scale = seconds < 1e-3 ? 1e6 : seconds < 1 ? 1e3 : 1;

	return xasprintf("%.*f %s", seconds * scale < 10, seconds * scale,
			 seconds < 1e-3 ? "us"
			 : seconds < 1	? "ms"
					: "s");
}

static void add_bytes(char **text, double bytes)
{
	static const char *const units[] = { "bytes", "KB", "MB", "GB" };
	size_t unit = 0;

	for (; bytes >= 2048 && unit + 1 < ARRAY_SIZE(units); unit++)
		bytes /= 1024;
	text_append(text, "%.0f %s", bytes, round(bytes) == 1 ? "byte" : units[unit]);
}

static char *printable(char *text)
{
	char *shown = text_printable(span_of(text));

	free(text);
	return shown;
}

char *words_of_program(const struct actor *program)
{
	bool has_file = program->file && program->longest.elapsed > actor_elapsed(program) / 2;

	return printable(has_file ? xasprintf("%s (%s)", program->name, program->file)
				  : xstrdup(program->name));
}

char *words_of_peer(const struct actor *peer)
{
	return printable(
		strcmp(peer->name, peer->program) != 0
			? xasprintf("thread %s of %s, pid %u", peer->name, peer->program, peer->pid)
			: xasprintf("%s, pid %u", peer->name, peer->pid));
}

const char *words_of_doing(const struct actor *actor)
{
	static const char *const words[WALL_STATE_END] = { [WALL_DISK] = "blocked on disk",
							   [WALL_LOCK] = "blocked on a lock",
							   [WALL_PIPE] = "blocked on a pipe",
							   [WALL_NETWORK] =
								   "blocked on the network",
							   [WALL_OTHER] = "blocked" };
	enum wall_column state = actor_state(actor);

	return words[state] ? words[state] : lane_state_words(state);
}

bool workload_is_of_commands(const struct workload *workload)
{
	const struct recording *recording = workload->analysis->recording;
	const struct group_rows *rows = &workload->programs;

	return rows->count > 1 &&
	       (recording->watched == WATCHED_MACHINE ||
		actors_starts(&recording->programs) >= MANY_STARTS ||
		actor_elapsed(rows->at[1].actor) / 1e9 >
			LEAST_PROGRAM_SHARE * workload_walltime(workload)->seconds);
}

static void add_peer(char **text, const struct workload *workload, const struct tie *on)
{
	const struct actor *peer = tie_peer(on);

	if (!peer)
		return;

	char *who = words_of_peer(peer),
	     *where = workload->where_of_peer.count && workload->where_of_peer.at->is_named &&
				      workload->where_of_peer.at->share > SMALL_SHARE
			      ? words_of_hotspot(workload->where_of_peer.at)
			      : NULL;

	text_append(text,
		    on->of.state == WALL_LOCK ? ", held by %s"
		    : *on->of.name	      ? " (%s)"
					      : " for %s",
		    who);
	text_append(text, ", which was %s%s%s", words_of_doing(peer), where ? " in " : "",
		    where ? where : "");
	free(who);
	free(where);
}

static void add_waits(char **text, const struct workload *workload, const struct breakdown *outer)
{
	const struct tie *on = outer->on;

	if (isnan(outer->waits) ||
	    !(*on->of.name || tie_peer(on) || walltime_finds_trips(outer->rows)))
		return;

	char *each = words_of_seconds(outer->seconds_each),
	     *name = text_printable(span_of(on->of.name));

	text_append(text, " It made %s %s%s of %s", count_text(outer->waits).text,
		    walltime_finds_trips(outer->rows) ? "round trip" : "wait",
		    plural((uint64_t)round(outer->waits)), each);
	if (on->of.kind == TIE_RUNTIME)
		text_append(text, " for the %s", name);
	else if (*name || on->of.state == WALL_LOCK)
		text_append(text, " for %s%s%s", on->of.state == WALL_LOCK ? "the lock" : "",
			    on->of.state == WALL_LOCK && *name ? " on " : "", name);
	add_peer(text, workload, on);
	text_append(text, ".");
	free(each);
	free(name);
}

static void add_limit(char **text, const struct tie *on)
{
	char *name = text_printable(span_of(on->of.name));

	if (on->limit > 0)
		text_append(text, " Its cgroup %s is limited to ", name);
	if (on->limit > 0 && on->of.state == WALL_MEMORY)
		add_bytes(text, on->limit);
	else if (on->limit > 0)
		text_append(text, "%.3g CPU%s", on->limit, on->limit == 1 ? "" : "s");
	else
		text_append(text, " The machine has too little");
	text_append(text,
		    on->of.state == WALL_MEMORY ? ", so pages are dropped and read again." : ".");
	free(name);
}

static void add_rival(char **text, const struct tie *on)
{
	char *who = tie_peer(on) ? words_of_peer(tie_peer(on)) : NULL;

	if (who || on->of.kind == TIE_HYPERVISOR)
		text_append(text, " The CPUs are taken by %s.", who ? who : "the hypervisor");
	free(who);
}

static int compare_starts(const void *a, const void *b)
{
	const struct actor *first = ((const struct group_row *)a)->actor,
			   *second = ((const struct group_row *)b)->actor;

	return first->starts != second->starts ? COMPARE(second->starts, first->starts)
					       : strcmp(first->name, second->name);
}

static void add_starts(char **text, const struct workload *workload)
{
	const struct recording *recording = workload->analysis->recording;
	VECTOR(struct group_row) rows = { 0 };

	EACH (row, workload->programs)
		if (row->actor->starts > 1 && strcmp(row->actor->name, UNPOLLED_NAME) != 0 &&
		    strcmp(row->actor->name, UNREAD_NAME) != 0)
			*APPEND(rows) = *row;
	SORT(rows, compare_starts);
	text_append(text, " It started %s%s processes", recording->misses_starts ? "about " : "",
		    count_text(actors_starts(&recording->programs)).text);
	for (size_t i = 0; i < MIN(rows.count, NAMED_PROGRAMS); i++) {
		char *name = text_printable(span_of(rows.at[i].actor->name));

		text_append(text, "%s%s",
			    i			       ? ", "
			    : recording->misses_starts ? ", most often "
						       : ": ",
			    name);
		if (!recording->misses_starts)
			text_append(text, " %s", count_text(rows.at[i].actor->starts).text);
		free(name);
	}
	text_append(text, ".");
	free(rows.at);
}

static void add_transfers(char **text, const struct workload *workload)
{
	const struct transfers *moved = &workload->analysis->recording->transfers;
	double calls = moved->reads + moved->writes, counts[] = { moved->reads, moved->writes },
	       bytes[] = { moved->read_bytes, moved->written_bytes };
	const char *before = " It made ";

	if (!workload_walltime(workload)->transfers.matter)
		return;
	for (size_t i = 0; i < ARRAY_SIZE(counts); i++) {
		if (!(counts[i] > LEAST_PROGRAM_SHARE * calls))
			continue;
		text_append(text, "%s%s %s of ", before, count_text(counts[i]).text,
			    i ? "writes" : "reads");
		add_bytes(text, fmax(bytes[i], 0) / counts[i]);
		before = " and ";
	}
	text_append(text, " on average.");
}

static void add_longest(char **text, const struct workload *workload)
{
	const struct actor *best = workload->programs.at->actor;
	double seconds = workload_walltime(workload)->seconds;

	EACH (row, workload->programs)
		best = row->actor->longest.elapsed > best->longest.elapsed ? row->actor : best;
	if (!best->file || best->longest.elapsed / 1e9 < LEAST_LONGEST_SHARE * seconds)
		return;

	char *name = printable(xasprintf("%s %s", best->name, best->file));

	text_append(text, " One command %s %s of %s s: %s.",
		    best->longest.elapsed > ALONE_SHARE * best->longest.thread_ns ? "ran alone for"
										  : "took",
		    number_brief(best->longest.elapsed / 1e9).text, number_brief(seconds).text,
		    name);
	free(name);
}

void words_add_details(char **text, const struct workload *workload)
{
	const struct breakdown *outer = workload->verdict.breakdown;
	const struct tie *on = outer->on;

	if (outer->standing != STANDING_OUTER || workload->place.kind)
		return;

	enum wall_node found = workload_walltime(workload)->found;

	if (on && on->of.kind == TIE_CGROUP)
		add_limit(text, on);
	else if (on && on->of.state == WALL_RUNQUEUE)
		add_rival(text, on);
	else if (on && !workload->analysis->recording->ties.deadlock.count)
		add_waits(text, workload, outer);
	else if (found == NODE_STARTING)
		add_starts(text, workload);
	else if (found == NODE_SYSTEM_CALLS)
		add_transfers(text, workload);
	if (workload_is_of_commands(workload))
		add_longest(text, workload);
}

void words_add_deadlock(char **text, const struct workload *workload)
{
	const struct ties *ties = &workload->analysis->recording->ties;

	if (workload->place.kind || !ties->deadlock.count)
		return;
	text_append(text, "Deadlock: ");
	EACH (thread, ties->deadlock) {
		char *name = text_printable(span_of(thread->name));

		text_append(text, "%s%s-%u",
			    thread == ties->deadlock.at	      ? ""
			    : thread == &LAST(ties->deadlock) ? " and "
							      : ", ",
			    name, thread->tid);
		free(name);
	}
	text_append(text, ties->deadlock.count > 1 ? " wait for each other. "
						   : " waits for a lock that it holds itself. ");
}
