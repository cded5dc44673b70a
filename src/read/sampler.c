#include "read/sampler.h"

#include <math.h>
#include <stdio.h>

#include "trace/code_parts.h"
#include "trace/sampled_time.h"

enum { USUAL_WINDOW_MS = 100 };

void sampler_init(struct sampler *sampler, struct source *source)
{
	const struct read_options *options = source->options;
	enum scope by = options->by ? options->by : BY_FUNCTION;

	*sampler = (struct sampler){
		.source = source,
		.by = source->batcher->sink->take_parts ? by : BY_NOTHING,
		.calls = calls_new(source_symbol_search(source)),
		.window =
			(uint64_t)((options->window_ms > 0 ? options->window_ms : USUAL_WINDOW_MS) *
				   1e6),
		.slice = { .timed = true, .part = NO_PART },
	};
	sampler->machine.code = &sampler->calls->code;
}

void sampler_free(struct sampler *sampler)
{
	machine_free(&sampler->machine);
	if (sampler->calls != sampler->source->recording->calls)
		calls_free(sampler->calls);
	free(sampler->columns.at);
	free(sampler->totals.at);
	free(sampler->touched.at);
	free(sampler->counts.at);
	free(sampler->frequencies.at);
	part_sums_free(&sampler->parts);
}

static const struct event *event_of(const struct sampler *sampler, uint32_t column)
{
	return &sampler->source->recording->events.at[sampler->columns.at[column].event];
}

uint32_t sampler_clock(const struct sampler *sampler)
{
	uint32_t best = NO_NAME;

	for (uint32_t i = 0; i < sampler->columns.count; i++) {
		if (event_is_software_clock(event_of(sampler, i)))
			return i;
		if (best == NO_NAME && event_of(sampler, i)->meaning->role == ROLE_CLOCK)
			best = i;
	}
	return best;
}

int sampler_column(struct sampler *sampler, struct span name, uint32_t group, struct error *error)
{
	struct recording *recording = sampler->source->recording;
	uint32_t event;

	if (recording_event(recording, name, &event, error))
		return -1;
	if (event_is_software_clock(&recording->events.at[event]))
		recording->events.at[event].unit = "ns";
	recording->by = sampler->by;
	recording->counting = sampler->by_reads ? COUNTED_AT_SAMPLES : COUNTED_BY_SAMPLING;
	*APPEND(sampler->columns) = (struct count){
		.seconds = NAN, .running = 1, .spread = NAN, .event = event, .group = group
	};
	*APPEND(sampler->totals) = 0;
	*APPEND(sampler->frequencies) = 0;
	*APPEND(sampler->calls->events) = event;
	return 0;
}

int sampler_place(struct sampler *sampler, uint32_t pid, uint32_t tid, uint32_t cpu, uint32_t *part,
		  struct error *error)
{
	*part = NO_PART;
	if (sampler->by == BY_THREAD || sampler->by == BY_PROCESS)
		*part = machine_thread(&sampler->machine, sampler->by == BY_THREAD ? tid : pid);
	else if (scope_is_place(sampler->by) && cpu < MAX_CPUS)
		return recording_cpu_part(sampler->source->recording, cpu, sampler->by, part,
					  error);
	return 0;
}

static int emit(struct sampler *sampler, const struct count *counts, size_t count, uint64_t end,
		struct error *error)
{
	struct slice *slice = &sampler->slice;

	slice->start = slice->timed ? (double)(sampler->start - sampler->origin) / 1e9 : NAN;
	slice->end = slice->timed ? (double)(end - sampler->origin) / 1e9 : NAN;
	slice->counts = counts;
	slice->count = count;

	int status = source_emit(sampler->source, slice, error);

	slice->interval++;
	sampler->start = end;
	sampler->pending = false;
	return status;
}

/* Of the window in hand. A hybrid CPU has a clock for each kind of core. */
static double cpu_seconds(const struct sampler *sampler)
{
	uint32_t clock = sampler_clock(sampler);
	double seconds = 0;

	if (clock == NO_NAME)
		return 0;

	const struct event *first = event_of(sampler, clock);

	if (first->unit && !strcmp(first->unit, "ns"))
		return sampler->columns.at[clock].value / 1e9;
	for (uint32_t i = clock; i < sampler->columns.count; i++)
		if (sampler->frequencies.at[i] > 0 &&
		    (i == clock || (first->pmu && !strcmp(event_of(sampler, i)->key, first->key))))
			seconds += sampler->columns.at[i].samples / sampler->frequencies.at[i];
	return seconds;
}

static int end_window(struct sampler *sampler, uint64_t end, struct error *error)
{
	sampled_time_add(&sampler->time, (double)(end - sampler->start) / 1e9,
			 cpu_seconds(sampler));

	int status = emit(sampler, sampler->columns.at, sampler->columns.count, end, error);

	EACH (column, sampler->columns) {
		sampler->totals.at[column - sampler->columns.at] += column->value;
		column->value = column->samples = 0;
	}
	return status;
}

int sampler_end_read(struct sampler *sampler, struct error *error)
{
	sampler->counts.count = 0;
	EACH (number, sampler->touched) {
		struct count *column = &sampler->columns.at[*number];

		*APPEND(sampler->counts) = *column;
		column->value = column->samples = 0;
	}
	sampler->touched.count = 0;
	return emit(sampler, sampler->counts.at, sampler->counts.count, sampler->latest, error);
}

/* Windows in which nothing happened are left out; the next one starts where the last ended. */
int sampler_reach(struct sampler *sampler, uint64_t time, struct error *error)
{
	if (!sampler->origin && !sampler->slice.interval)
		sampler->origin = sampler->start = sampler->latest = time;
	if (time > sampler->window_end && !sampler->by_reads) {
		if (sampler->pending && sampler->window_end &&
		    end_window(sampler, sampler->window_end, error))
			return -1;
		sampler->window_end = window_end_after(time, sampler->origin, sampler->window);
	}
	sampler->latest = MAX(sampler->latest, time);
	sampler->pending = true;
	return 0;
}

void sampler_add_stack(struct sampler *sampler, uint32_t frame, uint32_t column, double value,
		       bool is_of_caller)
{
	weight_add(calls_weight(sampler->calls, frame, column, is_of_caller), value);
}

/* A thread has the name that it ended with. */
static int name_thread(struct sampler *sampler, uint32_t *part, struct error *error)
{
	const struct thread *thread = &sampler->machine.threads.at[*part];
	char name[48];

	snprintf(name, sizeof(name), (int)thread->tid < -1 ? "%s" : "%s-%d",
		 *thread->name ? thread->name : "unknown", (int)thread->tid);
	return recording_part(sampler->source->recording, span_of(name), part, error);
}

int sampler_finish(struct sampler *sampler, struct error *error)
{
	struct source *source = sampler->source;
	uint32_t clock = sampler_clock(sampler);

	if (sampler->pending && end_window(sampler, sampler->latest, error))
		return -1;
	if (sampler->calls->weights.count)
		code_parts_adopt(source->recording, sampler->calls);
	if (!sampler->is_of_machine && clock != NO_NAME && !sampler->by_reads)
		source->recording->sampled_time = sampled_time_finish(
			sampler->time, sampler->calls, clock,
			!sampler->has_gaps && event_is_software_clock(event_of(sampler, clock)));
	EACH (sum, sampler->parts)
		if (!scope_is_place(sampler->by) && name_thread(sampler, &sum->part, error))
			return -1;
	if (part_sums_emit(&sampler->parts, sampler->columns.at, sampler->columns.count, true,
			   source->batcher, error))
		return -1;
	return code_parts_emit(source->recording, sampler->columns.at,
			       source->options->by == BY_FUNCTION, source->batcher, error);
}
