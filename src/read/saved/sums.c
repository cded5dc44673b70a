#include "read/saved/sums.h"

#include <math.h>
#include <stdio.h>

#include "base/utf8.h"
#include "trace/programs.h"

static double amount(struct span *text)
{
	return fmax(saved_amount(text), 0);
}

static struct span word(struct span *text)
{
	return span_trim(span_cut(text, '\t'));
}

static const char *name(struct recording *recording, struct span *text)
{
	return arena_adopt(&recording->arena, text_printable(word(text)));
}

/* WALL_NONE if it is none. */
static enum wall_column state(struct span *text)
{
	struct span spelt = word(text);

	for (enum wall_column each = WALL_RUNNING; each < WALL_STATE_END; each++)
		if (span_is(spelt, journal_column_word(each)))
			return each;
	return WALL_NONE;
}

static uint32_t frame(const struct saved_trace *saved, struct span *text)
{
	uint32_t number = saved_number(text, saved->frames.count);

	return number < saved->frames.count ? saved->frames.at[number] : NO_FRAME;
}

static bool take_tie(struct saved_trace *saved, struct recording *recording, struct span text)
{
	struct tie_key key = { .state = state(&text) };

	for (struct span kind = word(&text);
	     key.kind < TIE_KINDS && !span_is(kind, tie_kind_name(key.kind));)
		key.kind++;
	key.is_inner = word(&text).length;
	key.name = name(recording, &text);
	key.waiter = name(recording, &text);
	if (!key.state || key.kind == TIE_KINDS)
		return false;
	saved->tie = ties_add(&recording->ties, key);
	saved->peer = 0;

	struct tie *tie = &recording->ties.at[saved->tie - 1];

	tie->elapsed += amount(&text);
	tie->thread_ns += amount(&text);
	tie->waits += amount(&text);
	tie->answers += amount(&text);
	tie->limit = amount(&text);
	return true;
}

static bool take_peer(struct saved_trace *saved, struct recording *recording, struct span text)
{
	if (!saved->tie)
		return false;

	struct actors *peers = &recording->ties.at[saved->tie - 1].peers;
	struct span own = word(&text), program = word(&text);

	saved->peer = 1 + actors_add(peers, own, program, saved_number(&text, INT32_MAX));
	for (enum wall_column each; (each = state(&text));)
		peers->at[saved->peer - 1].thread_ns[each] += amount(&text);
	return true;
}

static bool take_place(struct saved_trace *saved, struct recording *recording, struct span text)
{
	uint32_t at = frame(saved, &text);

	if (!saved->peer || at == NO_FRAME)
		return false;
	actor_add_frame(&recording->ties.at[saved->tie - 1].peers.at[saved->peer - 1], at,
			amount(&text));
	return true;
}

static bool take_hand_overs(struct saved_trace *saved, struct recording *recording,
			    struct span text)
{
	(void)saved;
	recording->ties.hand_overs += amount(&text);
	return true;
}

/* Of recordings that were joined, only the first one's. */
static bool take_deadlock(struct saved_trace *saved, struct recording *recording, struct span text)
{
	struct deadlocked thread = { .tid = saved_number(&text, INT32_MAX) };

	snprintf(thread.name, sizeof(thread.name), "%s", name(recording, &text));
	thread.frame = frame(saved, &text);
	thread.state = state(&text);
	if (thread.state && saved->recordings <= 1)
		*APPEND(recording->ties.deadlock) = thread;
	return thread.state;
}

static bool take_program(struct saved_trace *saved, struct recording *recording, struct span text)
{
	struct actor *program = program_named(recording, word(&text));

	(void)saved;
	program->starts += amount(&text);
	recording->misses_starts |= span_is(word(&text), "seen");
	program->file = span_trim(text).length ? name(recording, &text) : NULL;
	return true;
}

static bool take_argument(struct saved_trace *saved, struct recording *recording, struct span text)
{
	struct lane *lane =
		thread_timeline_lane(&recording->timeline, saved_number(&text, INT32_MAX));

	(void)saved;
	if (lane)
		lane->file = name(recording, &text);
	return true;
}

static bool take_transfers(struct saved_trace *saved, struct recording *recording, struct span text)
{
	(void)saved;
	recording->transfers.reads += amount(&text);
	recording->transfers.writes += amount(&text);
	recording->transfers.read_bytes += amount(&text);
	recording->transfers.written_bytes += amount(&text);
	return true;
}

static bool take_elapsed(struct saved_trace *saved, struct recording *recording, struct span text)
{
	struct calls *calls = saved->trace->calls;
	uint32_t at = frame(saved, &text);

	(void)recording;
	if (at == NO_FRAME)
		return false;
	calls_weighing(calls, calls_weight(calls, at, POLLED_CLOCK, true))->elapsed +=
		amount(&text);
	calls->is_weighed = true;
	return true;
}

/* A function that only the spots were in has no location, and so no note. */
static bool take_note(struct saved_trace *saved, struct recording *recording, struct span text)
{
	struct calls *calls = saved->trace->calls;
	uint32_t location = saved_number(&text, INT32_MAX);

	(void)recording;
	if (location < saved->locations.count)
		*APPEND(calls->notes) =
			(struct note){ saved->locations.at[location],
				       arena_strndup(&calls->code.arena, text.at, text.length) };
	return true;
}

void saved_sums_take(struct saved_trace *saved, struct span kind, struct span text)
{
	static const struct {
		const char *kind;
		bool (*take)(struct saved_trace *saved, struct recording *recording,
			     struct span text);
	} lines[] = { { "tie", take_tie },	     { "peer", take_peer },
		      { "place", take_place },	     { "hand-overs", take_hand_overs },
		      { "deadlock", take_deadlock }, { "program", take_program },
		      { "argument", take_argument }, { "transfers", take_transfers },
		      { "elapsed", take_elapsed },   { "note", take_note } };

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		if (span_is(kind, lines[i].kind))
			saved->is_damaged = !lines[i].take(saved, saved->trace->recording, text);
}
