/*
 * The samples of perf script's text. Each is a line, which ends in where the sample was. With call
 * chains, a line for each frame follows in place of that, the leaf first, and then an empty one.
 */
#include <math.h>

#include "read/lines.h"
#include "read/script/head.h"
#include "read/script/script.h"
#include "read/script/stack.h"
#include "read/script/switches.h"
#include "read/source.h"

#define UNNAMED_EVENT "unnamed"

struct reader {
	struct trace trace;
	struct scheduler scheduler;
	VECTOR(enum sched_event) kinds; /* by column */
	bool pending; /* a sample waits for its frames */
	bool in_record; /* indented lines belong to the sample or side-band record above */
	struct sample_id at;
	enum sched_event kind;
	enum prev_state prev_state;
	uint32_t column;
	double value;

	bool has_frames;
	struct script_stack stack;
	char *unsure; /* the line above, which is a sample's only if a frame follows */
	size_t skipped, first_skipped;
};

static bool is_tracepoint(struct span event)
{
	char *canonical = event_canonical(event);
	bool is = strchr(canonical, ':');

	free(canonical);
	return is;
}

static bool is_surely_a_frame(struct span text)
{
	struct frame_text frame = frame_text_of(text);

	return frame.is_aligned &&
	       (span_starts(frame.module, "/") || span_starts(frame.module, "["));
}

/* Logs have time stamps, numbers and colons too. */
static bool is_surely_a_sample(const struct sample_head *head)
{
	bool has_period = !isnan(head->period),
	     has_origin = head->has_thread || head->cpu != UINT32_MAX;

	if (head->is_side_band)
		return head->has_time && has_origin;
	if (!head->event.length)
		return (head->has_time && has_origin && has_period) ||
		       is_surely_a_frame(head->rest);
	if (head->has_time && has_period && (head->command.length || has_origin))
		return true;
	if (event_is_generic(head->event))
		return (head->has_time && (head->command.length || has_origin)) ||
		       (has_period && has_origin) || frame_text_of(head->rest).is_aligned ||
		       (!span_trim(head->rest).length && (has_period || has_origin));
	return (head->has_time && has_origin && is_tracepoint(head->event)) ||
	       is_surely_a_frame(head->rest);
}

/* A frame's address follows a tab, and fills 16 columns. */
static bool is_frame_line(struct span line)
{
	struct span address =
		span_trim((struct span){ line.at + 1, MIN(line.length, 17) - (line.length > 0) });

	return line.length >= 17 && line.at[0] == '\t' &&
	       (line.length == 17 || line.at[17] == ' ') && address.length &&
	       span_end(address) == line.at + 17 &&
	       strspn(line.at + 1, " ") + strspn(address.at, "0123456789abcdef") == 16;
}

/* Where nothing else tells, as with -F ip,sym: an address of a library's or the kernel's length. */
static bool has_long_address(const struct frame_text *frame)
{
	return frame->is_aligned && frame->address.length >= 12 &&
	       !span_is_digits(frame->address) && frame->function.length;
}

enum match script_samples_recognises(struct span line)
{
	char *copy = xstrndup(line.at, line.length);
	struct sample_head head = sample_head_of(span_of(copy));
	struct frame_text frame = frame_text_of(head.rest);
	bool sure = is_surely_a_sample(&head) ||
		    (is_frame_line(span_of(copy)) && frame.function.length);
	bool likely = has_long_address(&frame) && span_trim(head.rest).at == frame.address.at;

	free(copy);
	return sure ? MATCH_SURELY : likely ? MATCH_PERHAPS : MATCH_NO;
}

/* The reason for a wait is in its functions, even where no call tree is wanted. */
static bool wants_stack(const struct reader *reader)
{
	return reader->trace.folds.by || reader->kind == SCHED_SWITCH ||
	       reader->kind == SCHED_OFF_CPU;
}

/* The first takes the place of what the sample's own line told. */
static void add_frame(struct reader *reader, struct span text)
{
	if (!reader->has_frames)
		script_stack_clear(&reader->stack);
	reader->has_frames = true;
	if (!wants_stack(reader))
		return;

	struct frame_text frame = frame_text_of(text);

	script_stack_add(&reader->stack, &frame);
}

static int end_sample(struct reader *reader, struct error *error)
{
	struct trace *trace = &reader->trace;

	if (!reader->pending)
		return 0;
	reader->pending = false;

	const struct stack *stack = script_stack_end(&reader->stack);

	if (reader->kind == SCHED_SWITCH)
		scheduler_explain(&reader->scheduler, &reader->at, reader->prev_state, stack);
	if (reader->kind == SCHED_OFF_CPU)
		reader->at.time = scheduler_add_off_cpu(&reader->scheduler, &reader->at,
							reader->value, stack);

	struct observation seen = {
		OBSERVED_SAMPLE, reader->at,
		.sample = { reader->column,
			    trace->folds.by ? calls_frame(trace->calls, stack) : NO_FRAME,
			    reader->value, reader->kind == SCHED_SWITCH, false }
	};

	return trace_observe(trace, &seen, error);
}

static int find_column(struct reader *reader, const struct sample_head *head, struct error *error)
{
	struct recording *recording = reader->trace.recording;
	struct span name = head->event.length ? head->event : span_of(UNNAMED_EVENT);

	reader->column = names_find(&recording->spellings, name);
	if (reader->column != NO_NAME)
		return 0;
	reader->column = (uint32_t)recording->events.count;
	if (trace_add_column(&reader->trace, name, 0, error))
		return -1;
	EXTEND(reader->kinds, (size_t)reader->column + 1);
	reader->kinds.at[reader->column] = sched_event_of(name);
	/* Without its period, a sample of offcpu-time is no time. */
	if (isnan(head->period) && reader->kinds.at[reader->column] == SCHED_OFF_CPU)
		reader->kinds.at[reader->column] = SCHED_UNRELATED;
	if (!head->event.length)
		warnings_add(&recording->warnings, "no-event-names",
			     "the text does not name its event; if there were several, they are "
			     "added up. Use perf script -F +event");
	/* Each line of a tracepoint is one hit. */
	if (isnan(head->period) && !is_tracepoint(name)) {
		LAST(recording->events).unit = UNIT_SAMPLES;
		warnings_add(&recording->warnings, "no-periods",
			     "the text has no periods, so only the numbers of samples are known, "
			     "and events cannot be compared. Give spire-perf the perf.data, or use "
			     "perf script -F +period");
	}
	return 0;
}

static int tell_scheduler(struct reader *reader, const struct sample_head *head,
			  struct error *error)
{
	struct scheduler *scheduler = &reader->scheduler;

	reader->at = (struct sample_id){ head->time, head->pid, head->tid, head->cpu };
	reader->kind = reader->column < reader->kinds.count ? reader->kinds.at[reader->column]
							    : SCHED_UNRELATED;
	if (reader->kind == SCHED_SWITCH)
		reader->prev_state = switches_prev_state(head->rest);
	if (reader->kind == SCHED_OFF_CPU || !head->has_thread)
		return 0;
	if (scheduler_see(scheduler, &reader->at, error))
		return -1;
	return reader->kind == SCHED_WAKEUP
		       ? scheduler_wake(scheduler, &reader->at, switches_woken(head->rest), error)
		       : 0;
}

static int start_sample(struct reader *reader, const struct sample_head *head, struct error *error)
{
	struct trace *trace = &reader->trace;
	/* Without numbers, threads are told apart by their names. */
	uint32_t by_name =
		head->has_thread
			? 0
			: (uint32_t)hash_bytes(head->command.at, head->command.length) | 1u << 31;

	if (end_sample(reader, error) || find_column(reader, head, error) ||
	    tell_scheduler(reader, head, error))
		return -1;
	reader->at.pid |= by_name;
	reader->at.tid |= by_name;
	if (head->command.length &&
	    trace_observe(
		    trace,
		    &(struct observation){ OBSERVED_NAME, reader->at, .name.text = head->command },
		    error))
		return -1;
	script_stack_clear(&reader->stack);
	if (trace->folds.by) {
		struct frame_text frame = frame_text_of(head->rest);

		/* What follows a tracepoint's name is its fields. */
		if (!frame.is_aligned &&
		    strchr(trace->recording->events.at[reader->column].canonical, ':'))
			frame = (struct frame_text){ 0 };
		script_stack_add(&reader->stack, &frame);
	}
	trace->windows.slice.timed =
		head->has_time || (trace->windows.slice.timed && trace->windows.pending);
	reader->pending = reader->in_record = true;
	reader->value = isnan(head->period) ? 1 : head->period;
	reader->has_frames = false;
	return 0;
}

/* Once the text is known to be perf script's, less is proof enough. */
static bool is_sample(const struct reader *reader, const struct sample_head *head, struct span line)
{
	const struct recording *recording = reader->trace.recording;
	bool has_number = head->has_thread || !isnan(head->period);

	if (head->event.length && names_find(&recording->spellings, head->event) != NO_NAME)
		return true;
	if (span_starts(line, "#"))
		return head->has_time || (head->event.length && is_surely_a_sample(head));
	if (head->event.length)
		return head->has_time || is_surely_a_sample(head) ||
		       (has_number && !span_trim(head->rest).length) ||
		       (is_tracepoint(head->event) && (has_number || head->command.length));
	if (recording->events.count &&
	    names_find(&recording->spellings, span_of(UNNAMED_EVENT)) == NO_NAME)
		return false;

	struct frame_text frame = frame_text_of(head->rest);

	return head->has_time || (has_number && !span_trim(head->rest).length) ||
	       (frame.is_aligned && (frame.function.length || frame.module.length));
}

/* With -F comm,ip,sym the command stands alone before the address. */
static struct sample_head head_of(struct span line)
{
	struct sample_head head = sample_head_of(line);

	if (head.rest.at == line.at) {
		struct frame_text frame = frame_text_of(line);

		if (frame.is_aligned)
			head.command = span_trim(span_between(line.at, frame.address.at));
	}
	return head;
}

/* Some of a log's prefix may be left before a frame's tab. */
static struct span from_tab(struct span line)
{
	const char *tab = memchr(line.at, '\t', line.length);

	return tab ? span_between(tab, span_end(line)) : line;
}

/* With -F ip,sym the line above a chain is empty, and with -F comm,ip,sym only a name. */
static int take_frame(struct reader *reader, struct span frame, struct error *error)
{
	if (!reader->pending) {
		struct sample_head head =
			sample_head_of(span_of(reader->unsure ? reader->unsure : ""));

		if (head.rest.at == reader->unsure)
			head.command = span_trim(head.rest);
		reader->skipped -= reader->unsure != NULL;
		if (start_sample(reader, &head, error))
			return -1;
	}
	add_frame(reader, frame);
	return 0;
}

/* Source lines, registers and the like; or, in a paste that has lost its tabs, frames. */
static bool take_indented(struct reader *reader, struct span line)
{
	struct span rest = line;

	if (line.at[0] == '|' ? !span_digits(span_skip(line, 1))
			      : !reader->in_record || !is_blank(line.at[0]))
		return false;
	if (reader->pending && span_word(&rest).at == frame_text_of(line).address.at)
		add_frame(reader, line);
	else if (reader->pending && line.at[0] != '|')
		script_stack_add_line(&reader->stack, line);
	return true;
}

static int take_other(struct reader *reader, struct span line, size_t number, struct error *error)
{
	struct sample_head head = head_of(line);

	if (head.is_side_band) {
		reader->in_record = true;
		return end_sample(reader, error) ||
				       switches_take_record(&reader->scheduler, &head, error)
			       ? -1
			       : 0;
	}
	if (is_sample(reader, &head, line))
		return start_sample(reader, &head, error);
	if (take_indented(reader, line) || span_starts(line, "#"))
		return 0;
	if (!reader->skipped++)
		reader->first_skipped = number;
	reader->unsure = xstrndup(line.at, line.length);
	return 0;
}

static int take_line(void *context, struct span line, size_t number, bool unterminated,
		     struct error *error)
{
	struct reader *reader = context;
	bool is_frame = is_frame_line(from_tab(line));
	int status = is_frame ? take_frame(reader, from_tab(line), error) : 0;

	(void)unterminated;
	free(reader->unsure);
	reader->unsure = NULL;
	if (is_frame)
		return status;
	if (span_trim(line).length)
		return take_other(reader, line, number, error);
	reader->in_record &= !reader->has_frames;
	return reader->has_frames ? end_sample(reader, error) : 0;
}

int script_samples_read(struct source *source, struct error *error)
{
	struct reader reader = { .scheduler = { .trace = &reader.trace, .may_lack_exits = true } };

	source_start_trace(source, &reader.trace, false);
	reader.stack.code = reader.trace.machine.code;

	int status = lines_each(source, source->lines_skipped + 1, take_line, &reader, error) ||
		     end_sample(&reader, error) || scheduler_finish(&reader.scheduler, error) ||
		     trace_finish(&reader.trace, error);

	source_note_skipped(source, reader.skipped, reader.first_skipped);
	scheduler_free(&reader.scheduler);
	free(reader.kinds.at);
	trace_free(&reader.trace);
	free(reader.unsure);
	script_stack_free(&reader.stack);
	return status ? -1 : 0;
}
