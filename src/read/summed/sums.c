#include "read/summed/sums.h"

#include <math.h>

void stack_sums_init(struct stack_sums *sums, struct source *source)
{
	*sums = (struct stack_sums){ 0 };
	sampler_init(&sums->sampler, source);
	sums->sampler.slice.timed = false;
}

int stack_sums_event(struct stack_sums *sums, struct span name, struct error *error)
{
	*APPEND(sums->each) = INFINITY;
	return sampler_column(&sums->sampler, name, 0, error);
}

void stack_sums_push(struct stack_sums *sums, struct span function, struct span module,
		     bool is_kernel)
{
	sums->named.module_path =
		is_kernel && !module.length ? span_of("[kernel.kallsyms]") : module;
	sums->named.owner = is_kernel ? OWNER_KERNEL : OWNER_UNKNOWN;
	sums->named.frames.count = 0;
	*APPEND(sums->named.frames) = (struct named_frame){ .function = function };
	*APPEND(sums->stack) = code_locate_by_names(sums->sampler.machine.code, &sums->named);
}

int stack_sums_add(struct stack_sums *sums, double value, struct error *error)
{
	struct sampler *sampler = &sums->sampler;
	uint32_t column = (uint32_t)sampler->columns.count - 1;

	if (sampler->by)
		sampler_add_stack(sampler, calls_frame(sampler->calls, &sums->stack), column, value,
				  false);
	sums->stack.count = 0;
	return sampler_add(sampler, 0, column, value, NO_PART, error);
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
	struct sampler *sampler = &sums->sampler;

	EACH (weight, sampler->calls->weights)
		weight->samples = samples_in(weight->value, sums->each.at[weight->column]);
	EACH (column, sampler->columns)
		column->samples =
			samples_in(column->value, sums->each.at[column - sampler->columns.at]);
	status = status ? status : sampler_finish(sampler, error);
	source_note_skipped(sampler->source, sums->skipped, sums->first_skipped);
	sampler_free(sampler);
	free(sums->stack.at);
	free(sums->named.frames.at);
	free(sums->each.at);
	return status ? -1 : 0;
}
