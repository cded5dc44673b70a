#include "read/saved/rows.h"

#include <math.h>
#include <stdlib.h>

#include "read/number.h"

/* A century, which keeps the nanoseconds within 64 bits. */
#define MOST_MS 3e12

double saved_amount(struct span *text)
{
	double number;

	return number_parse(span_trim(span_cut(text, '\t')), '.', &number) && number >= 0 &&
			       isfinite(number)
		       ? number
		       : NAN;
}

uint32_t saved_number(struct span *text, size_t most)
{
	double number = saved_amount(text);

	return number <= (double)most ? (uint32_t)number : NO_NAME;
}

static uint64_t hex_of(struct span digits)
{
	char text[17] = "";

	memcpy(text, digits.at, MIN(digits.length, sizeof(text) - 1));
	return strtoull(text, NULL, 16);
}

uint32_t saved_names(struct code *code, struct span module_path, enum owner owner, struct span text)
{
	struct named_location named = { .module_path = module_path,
					.signature = span_cut(&text, '\t'),
					.owner = owner };

	do {
		struct named_frame *frame = APPEND(named.frames);

		frame->function = span_cut(&text, '\t');
		frame->file = span_cut(&text, '\t');
		frame->line = saved_number(&text, INT32_MAX);
		frame->line = frame->line == NO_NAME ? 0 : frame->line;
	} while (text.length);

	uint32_t location = code_locate_by_names(code, &named);

	free(named.frames.at);
	return location;
}

uint32_t saved_frame(struct saved_trace *saved, struct span *text)
{
	uint32_t number = saved_number(text, saved->frames.count),
		 parent = saved_number(text, number),
		 location = saved_number(text, saved->locations.count);

	if (number == NO_NAME || parent == number || location >= saved->locations.count)
		return NO_FRAME;
	EXTEND(saved->frames, (size_t)number + 1);
	return saved->frames.at[number] = calls_child(
		       saved->trace->calls, parent == NO_NAME ? NO_FRAME : saved->frames.at[parent],
		       saved->locations.at[location]);
}

/* If the names never come, they are read from a file that has the same build ID, and from no
 * other. */
static bool take_module(struct saved_trace *saved, struct span text)
{
	struct code *code = &saved->trace->calls->code;
	uint32_t number = saved_number(&text, saved->modules.count),
		 key[] = { saved->recordings, number };
	struct span path = span_cut(&text, '\t'), id = span_trim(span_cut(&text, '\t')),
		    why = span_trim(span_cut(&text, '\t'));

	if (number == NO_NAME)
		return false;

	struct module *module = number <= KERNEL_LOCATION ? code->modules.at[number]
							  : code_module(code, path, KEY(key));

	module->build_id.size = MIN(id.length / 2, BUILD_ID_BYTES);
	for (size_t i = 0; i < module->build_id.size; i++)
		module->build_id.bytes[i] =
			(unsigned char)hex_of((struct span){ id.at + 2 * i, 2 });
	for (enum module_state state = MODULE_MISSING; state <= MODULE_OTHER_BUILD; state++) {
		if (!span_is(why, journal_state_word(state)))
			continue;
		module->state = state;
		module->has_table = true;
	}
	while (text.length)
		authors_add(&module->authors, saved_number(&text, UINT32_MAX));
	EXTEND(saved->modules, (size_t)number + 1);
	saved->modules.at[number] = module->number;
	return true;
}

static bool take_location(struct saved_trace *saved, struct span text)
{
	struct code *code = &saved->trace->calls->code;
	uint32_t number = saved_number(&text, saved->locations.count),
		 in = saved_number(&text, saved->modules.count);

	if (number == NO_NAME || in >= saved->modules.count)
		return false;

	const struct module *module = code->modules.at[saved->modules.at[in]];
	uint32_t location = code_locate_in_file(code, module, hex_of(text));

	if (!module->build_id.size)
		code->locations.at[location].function = code_function_number(
			code, saved_names(code, span_of(module->path), OWNER_UNKNOWN, span_of("")));
	EXTEND(saved->locations, (size_t)number + 1);
	saved->locations.at[number] = location;
	return true;
}

static bool take_name(struct saved_trace *saved, struct span text)
{
	struct code *code = &saved->trace->calls->code;
	uint32_t number = saved_number(&text, saved->locations.count);
	struct span word = span_cut(&text, '\t');
	enum owner owner = OWNER_COUNT - 1;

	if (number >= saved->locations.count)
		return false;
	while (owner && !span_is(word, journal_owner_word(owner)))
		owner--;

	uint32_t location = saved->locations.at[number],
		 named = saved_names(code, span_of(code_module_of(code, location)->path), owner,
				     text);

	code->locations.at[location].function = code->locations.at[named].function;
	code->locations.at[location].source = code->locations.at[named].source;
	return true;
}

/* The kernel gives a thread that exits the highest ID. */
static bool take_thread(struct machine *machine, struct span text)
{
	double number = saved_amount(&text);

	if (!(number <= UINT32_MAX))
		return false;

	uint32_t tid = (uint32_t)number;
	struct sample_id id = { .pid = tid, .tid = tid };
	struct span name = span_trim(span_cut(&text, '\t')),
		    cgroup = span_trim(span_cut(&text, '\t'));

	if (name.length)
		machine_observe(machine,
				&(struct observation){ OBSERVED_NAME, id, .name.text = name });
	if (cgroup.length)
		machine_observe(machine,
				&(struct observation){ OBSERVED_CGROUP, id, .cgroup = cgroup });
	return true;
}

static bool take_cpu(struct recording *recording, struct span text)
{
	uint32_t cpu = saved_number(&text, MAX_CPUS - 1), socket = saved_number(&text, INT32_MAX);

	if (cpu == NO_NAME)
		return false;
	EXTEND(recording->topology, (size_t)cpu + 1);
	recording->topology.at[cpu] =
		(struct cpu_topology){ true, socket, saved_number(&text, INT32_MAX) };
	return true;
}

static bool parse_row(const struct saved_trace *saved, bool is_state, struct span text,
		      struct trace_row *row)
{
	double from = saved_amount(&text), to = saved_amount(&text);
	uint32_t column = is_state ? WALL_RUNNING : POLLED_CLOCK,
		 end = is_state ? WALL_STATE_END : POLLED_CPU_TIME;

	if (!(from <= to && to < MOST_MS))
		return false;
	*row = (struct trace_row){ (uint64_t)(from * 1e6), (uint64_t)(to * 1e6), .cpu = NO_CPU,
				   .is_of_caller = true };
	row->pid = saved_number(&text, UINT32_MAX);
	row->tid = saved_number(&text, UINT32_MAX);

	uint32_t frame = saved_number(&text, UINT32_MAX);

	for (struct span word = span_cut(&text, '\t');
	     column < end && !span_is(word, journal_column_word(column));)
		column++;
	row->frame = frame < saved->frames.count ? saved->frames.at[frame] : NO_FRAME;
	row->value = saved_amount(&text);
	if (is_state) {
		row->state = (enum wall_column)column;
		row->thread_ns = saved_amount(&text);
		row->is_passive = span_is(span_trim(span_cut(&text, '\t')), "passive");
	} else {
		row->column = column;
		row->samples = saved_number(&text, INT32_MAX);
		row->cpu = saved_number(&text, MAX_CPUS - 1);
	}
	return column < end && !isnan(row->value + row->thread_ns) && row->samples != NO_NAME &&
	       (frame == NO_FRAME || row->frame != NO_FRAME);
}

int saved_rows_take(struct saved_trace *saved, struct span kind, struct span text,
		    struct error *error)
{
	struct trace *trace = saved->trace;
	struct trace_row row;

	if (span_is_any(kind, "state samples")) {
		saved->is_damaged = !parse_row(saved, span_is(kind, "state"), text, &row);
		return saved->is_damaged ? 0 : folds_add(&trace->folds, &row, error);
	}
	saved->is_damaged = !(span_is(kind, "stack")	  ? saved_frame(saved, &text) != NO_FRAME
			      : span_is(kind, "location") ? take_location(saved, text)
			      : span_is(kind, "name")	  ? take_name(saved, text)
			      : span_is(kind, "module")	  ? take_module(saved, text)
			      : span_is(kind, "thread")	  ? take_thread(&trace->machine, text)
							  : take_cpu(trace->recording, text));
	return 0;
}

void saved_trace_free(struct saved_trace *saved)
{
	if (saved->trace)
		trace_free(saved->trace);
	free(saved->trace);
	free(saved->modules.at);
	free(saved->locations.at);
	free(saved->frames.at);
}
