#include "read/saved/version_1.h"

#include <math.h>
#include <stdlib.h>

enum { MAX_COUNTS = 32 };

#define MOST_STEP_SECONDS 1e7

/* Parts of another scope than the one asked for are left out. */
static int take_part(const struct trace *trace, struct span text, struct error *error)
{
	struct recording *recording = trace->recording;
	struct span scope = span_cut(&text, '\t'), name = span_cut(&text, '\t');
	struct count counts[MAX_COUNTS];
	struct slice slice = { .start = NAN, .end = NAN, .counts = counts };

	if (!recording->by || scope_is_code(recording->by) ||
	    !span_is(scope, scope_name(recording->by)) || !name.length)
		return 0;
	for (struct span event; slice.count < MAX_COUNTS && (event = span_cut(&text, '\t')).length;
	     slice.count++) {
		counts[slice.count] = (struct count){
			.value = saved_amount(&text), .seconds = NAN, .running = 1, .spread = NAN
		};
		if (isnan(counts[slice.count].value))
			break;
		if (recording_event(recording, event, &counts[slice.count].event, error))
			return -1;
	}
	return slice.count && (recording_part(recording, name, &slice.part, error) ||
			       batcher_add_part(trace->windows.batcher, &slice, error))
		       ? -1
		       : 0;
}

static bool take_code(struct saved_trace *saved, struct span text)
{
	static const enum owner owners[] = { OWNER_UNKNOWN, OWNER_KERNEL, OWNER_RUNTIME,
					     OWNER_NAMELESS, OWNER_USER };
	uint32_t number = saved_number(&text, saved->locations.count);
	struct span path = span_cut(&text, '\t');
	uint32_t owner = saved_number(&text, ARRAY_SIZE(owners) - 1);

	if (number == NO_NAME || owner == NO_NAME)
		return false;
	EXTEND(saved->locations, (size_t)number + 1);
	saved->locations.at[number] =
		saved_names(&saved->trace->calls->code, path, owners[owner], text);
	return true;
}

/* The only event beside the states is that of page faults. */
static uint32_t take_column(struct span *text)
{
	char *event = event_canonical(span_cut(text, '\t'));
	enum wall_column column = wall_column_of(event);

	free(event);
	return column ? (uint32_t)column : POLLED_FAULTS;
}

static bool take_frame(struct saved_trace *saved, struct span text)
{
	uint32_t frame = saved_frame(saved, &text);

	while (frame != NO_FRAME && text.length) {
		uint32_t column = take_column(&text);
		double value = saved_amount(&text);

		if (!isnan(value))
			calls_weight(saved->trace->calls, frame, column, true)->value += value;
	}
	return frame != NO_FRAME;
}

static int take_lane(struct saved_trace *saved, struct span text, struct error *error)
{
	uint32_t tid = saved_number(&text, INT32_MAX);
	struct observation name = { OBSERVED_NAME,
				    { .pid = tid, .tid = tid },
				    .name.text = span_cut(&text, '\t') };
	uint32_t state = take_column(&text);
	double step = saved_amount(&text);

	if (tid == NO_NAME || state < WALL_RUNNING || state >= WALL_STATE_END ||
	    !(step > 0 && step < MOST_STEP_SECONDS))
		return 0;
	saved->has_lanes = true;
	machine_observe(&saved->trace->machine, &name);
	for (int i = 0; i < LANE_STEPS && text.length; i++) {
		struct trace_row row = { (uint64_t)round(1e9 * step * i),
					 (uint64_t)round(1e9 * step * (i + 1)),
					 tid,
					 tid,
					 NO_CPU,
					 NO_FRAME,
					 (enum wall_column)state,
					 .thread_ns = 1e9 * saved_amount(&text) };

		if (folds_add(&saved->trace->folds, &row, error))
			return -1;
	}
	return 0;
}

int version_1_take(struct saved_trace *saved, struct span kind, struct span text,
		   struct error *error)
{
	if (span_is(kind, "part"))
		return take_part(saved->trace, text, error);
	if (span_is(kind, "lane"))
		return take_lane(saved, text, error);
	if (span_is(kind, "author")) {
		uint32_t user = saved_number(&text, UINT32_MAX);

		authors_add(&code_module(&saved->trace->calls->code, text, span_of(""))->authors,
			    user);
		return 0;
	}
	saved->is_damaged = !(span_is(kind, "frame") ? take_frame : take_code)(saved, text);
	return 0;
}

/* The elapsed time of each state, which the stacks have, goes to the threads by their time in
 * it. */
void version_1_finish(struct saved_trace *saved)
{
	struct trace *trace = saved->trace;

	if (!saved->has_lanes || trace->folds.by != BY_THREAD || trace->recording->parts.count)
		return;
	for (enum wall_column state = WALL_RUNNING; state < WALL_IDLE; state++) {
		double elapsed = 0, all = 0;

		EACH (weight, trace->calls->weights)
			elapsed += weight->column == state ? weight->value : 0;
		EACH (lane, trace->recording->timeline)
			all += 1e9 * lane_total(*lane, state);
		EACH (lane, trace->recording->timeline)
			if (lane_total(*lane, state) > 0)
				folds_add_to_part(
					&trace->folds,
					machine_thread(&trace->machine, (*lane)->thread), state,
					1e9 * lane_total(*lane, state) *
						(trace->calls->weights.count ? elapsed / all : 1));
	}
}
