#include "read/summed/sums.h"

#include <math.h>

void stack_sums_init(struct stack_sums *sums, struct source *source)
{
	*sums = (struct stack_sums){ .source = source };
	source_start_trace(source, &sums->trace, false);
	sums->trace.folds.has_no_threads = true;
	sums->trace.windows.slice.timed = false;
}

int stack_sums_event(struct stack_sums *sums, struct span name, struct error *error)
{
	*APPEND(sums->each) = INFINITY;
	return trace_add_column(&sums->trace, name, 0, error);
}

void stack_sums_push(struct stack_sums *sums, struct span function, struct span module,
		     bool is_kernel)
{
	sums->named.module_path =
		is_kernel && !module.length ? span_of("[kernel.kallsyms]") : module;
	sums->named.owner = is_kernel ? OWNER_KERNEL : OWNER_UNKNOWN;
	sums->named.frames.count = 0;
	*APPEND(sums->named.frames) = (struct named_frame){ .function = function };
	*APPEND(sums->stack) = code_locate_by_names(sums->trace.machine.code, &sums->named);
}

int stack_sums_add(struct stack_sums *sums, double value, struct error *error)
{
	struct trace *trace = &sums->trace;
	struct observation seen = {
		OBSERVED_SAMPLE,
		{ .cpu = NO_CPU },
		.sample = { (uint32_t)trace->windows.columns.count - 1,
			    trace->folds.by ? calls_frame(trace->calls, &sums->stack) : NO_FRAME,
			    value, false, false }
	};

	sums->stack.count = 0;
	return trace_observe(trace, &seen, error);
}

void stack_sums_skip(struct stack_sums *sums, size_t line)
{
	if (!sums->skipped++)
		sums->first_skipped = line;
}

static uint32_t samples_in(double value, double each)
{
	return (uint32_t)fmin(round(value / each), INT32_MAX);
}

int stack_sums_finish(struct stack_sums *sums, int status, struct error *error)
{
	struct trace *trace = &sums->trace;

	EACH (weight, trace->calls->weights)
		weight->samples = samples_in(weight->value, sums->each.at[weight->column]);
	EACH (column, trace->windows.columns)
		column->samples = samples_in(column->value,
					     sums->each.at[column - trace->windows.columns.at]);
	status = status ? status : trace_finish(trace, error);
	source_note_skipped(sums->source, sums->skipped, sums->first_skipped);
	trace_free(trace);
	free(sums->stack.at);
	free(sums->named.frames.at);
	free(sums->each.at);
	return status ? -1 : 0;
}
