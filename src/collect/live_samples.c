#include "collect/live_samples.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

#include "base/statistics.h"

enum { THINNING = 4 };
/* A tree of so many frames grows only with the logarithm of the samples beyond so many. */
enum { MANY_FRAMES = 1 << 14, ENOUGH_SAMPLES = 2048 };

static uint32_t topology_number(uint32_t cpu, const char *name)
{
	char text[16];

	proc_start(PROC_PATH("/sys/devices/system/cpu/cpu%u/topology/%s", cpu, name), NULL, text,
		   sizeof(text));
	return (uint32_t)MAX(strtol(text, NULL, 10), 0);
}

static void learn_cpu(struct recording *recording, uint32_t cpu)
{
	if (cpu >= MAX_CPUS)
		return;
	EXTEND(recording->topology, (size_t)cpu + 1);
	if (!recording->topology.at[cpu].known)
		recording->topology.at[cpu] =
			(struct cpu_topology){ true, topology_number(cpu, "physical_package_id"),
					       topology_number(cpu, "core_id") };
}

/* One sample in so many is read, at random, and stands for them all. Returns that number, or 0. */
static double thinned_weight(struct live_samples *samples)
{
	uint64_t for_memory = samples->stacks->trace->calls->frames.count < MANY_FRAMES
				      ? 1
				      : samples->count / ENOUGH_SAMPLES,
		 one_in = MAX(for_memory, samples->has_time ? 1 : THINNING);

	samples->count++;
	return random_next(&samples->seed) % one_in ? 0 : (double)one_in;
}

static int observe(struct live_samples *samples, const struct live_sample *sample, double value,
		   struct error *error)
{
	struct live_stacks *stacks = samples->stacks;
	struct trace *trace = stacks->trace;
	bool is_of_clock = sample->column == POLLED_CLOCK;
	struct observation seen = { OBSERVED_SAMPLE, sample->id,
				    .sample = { sample->column, NO_FRAME, value, true, false } };

	stacks->stack.count = 0;
	if (sample->in_kernel && is_of_clock)
		*APPEND(stacks->stack) = KERNEL_LOCATION;
	if (!sample->in_kernel || sample->snapshot.stack.length)
		live_stacks_read(stacks, &seen.id, sample->snapshot,
				 sample->in_kernel ? 0 : sample->address, sample->walk);
	seen.sample.frame = calls_frame(trace->calls, &stacks->stack);
	EACH (sought, samples->sought)
		if (is_of_clock && (uint32_t)sought->thread == sample->id.tid)
			actor_add_frame(
				&trace->recording->ties.at[sought->tie - 1].peers.at[sought->peer],
				seen.sample.frame, value);
	if (!live_stacks_have(stacks, sample->id.pid))
		return 0;
	if (is_of_clock && !sample->in_kernel) {
		samples->unwound += value / 1e9;
		samples->in_wrappers +=
			calls_is_wrapper(trace->calls, seen.sample.frame) ? value / 1e9 : 0;
	}
	learn_cpu(trace->recording, sample->id.cpu);
	return trace_observe(trace, &seen, error);
}

void live_samples_add_spot(struct live_samples *samples, const struct live_sample *sample)
{
	struct trace *trace = samples->stacks->trace;

	samples->spot_seconds += sample->value / 1e9;
	if (spots_want(&trace->calls->spots, sample->value))
		trace_add_spot(trace, &sample->id, sample->address, sample->value,
			       &sample->snapshot);
}

int live_samples_add(struct live_samples *samples, const struct live_sample *sample,
		     struct error *error)
{
	double value = sample->value * thinned_weight(samples);
	bool is_own_clock =
		sample->column == POLLED_CLOCK && live_stacks_have(samples->stacks, sample->id.pid);

	samples->in_kernel += is_own_clock && sample->in_kernel ? sample->value / 1e9 : 0;
	if (is_own_clock && !sample->in_kernel) {
		samples->in_user_mode += sample->value / 1e9;
	} else if (is_own_clock && sample->snapshot.stack.length) {
		samples->kernel_samples++;
		samples->fault_samples += sample->is_in_fault;
	}
	if (value > 0 && observe(samples, sample, value, error))
		return -1;
	if (is_own_clock && !sample->in_kernel && !samples->has_spot_event)
		live_samples_add_spot(samples, sample);
	return 0;
}

bool live_samples_seek(const struct live_samples *samples, uint32_t thread)
{
	EACH (sought, samples->sought)
		if ((uint32_t)sought->thread == thread)
			return true;
	return false;
}

double live_samples_wrapper_share(const struct live_samples *samples)
{
	return samples->in_wrappers / fmax(samples->unwound, DBL_MIN);
}

double live_samples_fault_share(struct live_samples *samples)
{
	if (samples->kernel_samples > 0)
		samples->fault_share = samples->fault_samples / samples->kernel_samples;
	samples->kernel_samples = samples->fault_samples = 0;
	return samples->sees_kernel && live_architecture == &x86_64_architecture
		       ? samples->fault_share
		       : NAN;
}
