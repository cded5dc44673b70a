#include "collect/live_samples.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "base/statistics.h"
#include "read/perfdata/sample_fields.h"
#include "read/perfdata/side_band.h"
#include "read/perfdata/stacks.h"

/* 197 samples a second, which is out of step with the usual timers. */
#define CLOCK_SECONDS 0.0050685
/* At these rates, the clock that follows a thread and the event of faults each take under 1% of the
 * time. */
#define COSTLY_SWITCHES_A_SECOND 800
#define COSTLY_FAULTS_A_SECOND 25000
/* What a cheap page fault takes. Faults have samples of their own, and need no faster clock. */
#define LEAST_FAULT_SECONDS 1e-6

enum { FAULTS_A_SAMPLE = 1009, BOOST = 4, THINNING = 4, MOST_SHRINKING = 16 };
/* Records may come as fast as they are read, and in a time namespace all may seem to be later
 * ones. */
enum { MOST_LATER_RECORDS = 256 };
/* A tree of so many frames grows only with the logarithm of the samples beyond so many. */
enum { MANY_FRAMES = 1 << 14, ENOUGH_SAMPLES = 2048 };
/* x86's syscall instruction leaves its return address in this register, and a fault does not. */
enum { REGISTER_CX = 2 };

/* An ordinary user may lock 512 KB for each CPU. Faults come in bursts, so each gets less of the
 * stack. */
static const struct {
	uint64_t config;
	uint32_t stack_bytes;
	int kilobytes;
} kinds[RING_KINDS] = { [RING_CLOCK] = { PERF_COUNT_SW_CPU_CLOCK, PROC_MOST_MEMORY, 256 },
			[RING_FAULTS] = { PERF_COUNT_SW_PAGE_FAULTS, PROC_MOST_MEMORY / 4, 128 },
			[RING_SIDE_BAND] = { PERF_COUNT_SW_DUMMY, 0, 64 } };

/* The next record of one buffer. */
struct ring_head {
	enum ring_kind kind;
	size_t buffer;
	const struct perf_event_header *record; /* NULL if there was none */
	uint64_t time;
};

static struct perf_event_attr attr_of(const struct live_samples *samples, enum ring_kind kind,
				      const struct target *target, int shrinking)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = kinds[kind].config,
		.sample_type = PERF_SAMPLE_TIME,
		.disabled = target->from_exec,
		.enable_on_exec = target->from_exec,
		.inherit = target->with_children,
		.exclude_idle = 1,
		.exclude_kernel = !samples->sees_kernel,
		.exclude_hv = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};

	if (kind == RING_SIDE_BAND) {
		attr.sample_id_all = attr.task = attr.comm = attr.comm_exec = attr.mmap =
			attr.mmap2 = 1;
		return attr;
	}
	attr.sample_period = kind == RING_CLOCK ? (uint64_t)(CLOCK_SECONDS * 1e9) : FAULTS_A_SAMPLE;
	/* With the period in its samples, the event of faults would give one for each fault. */
	attr.sample_type |= PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_CPU |
			    PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER |
			    (kind == RING_CLOCK ? PERF_SAMPLE_PERIOD : 0);
	attr.sample_regs_user = live_architecture->wanted;
	attr.sample_stack_user = kinds[kind].stack_bytes / (uint32_t)shrinking;
	return attr;
}

/* Returns 0, or an errno. */
static int open_ring(struct live_samples *samples, enum ring_kind kind, const struct target *target,
		     int shrinking)
{
	struct perf_event_attr usual = attr_of(samples, kind, target, shrinking),
			       events[MOST_RING_EVENTS] = { usual, usual };
	bool can_boost = kind == RING_CLOCK && !samples->sees_kernel;

	events[1].sample_period /= BOOST;
	events[1].disabled = 1;
	events[1].enable_on_exec = 0;
	samples->controls[kind] = (struct rate_control){
		.ring = ring_open(events, can_boost ? 2 : 1, target,
				  kinds[kind].kilobytes / shrinking),
		.costly_rate = kind == RING_FAULTS    ? COSTLY_FAULTS_A_SECOND
			       : target->thread_count ? COSTLY_SWITCHES_A_SECOND
						      : INFINITY,
		.boosted_after = can_boost ? CLOCK_SECONDS : 0,
	};
	return samples->controls[kind].ring ? 0 : errno;
}

static void close_rings(struct live_samples *samples)
{
	for (enum ring_kind kind = 0; kind < RING_KINDS; kind++) {
		ring_close(samples->controls[kind].ring);
		samples->controls[kind].ring = NULL;
	}
}

/* Another recording of the same user may have left less memory to lock. It can do without
 * faults. */
static int open_rings(struct live_samples *samples, const struct target *target, bool sees_kernel)
{
	int failure = ENOMEM, shrinking = 1;

	samples->sees_kernel = sees_kernel;
	samples->is_on_whole_cpus = !target->thread_count;
	for (; failure == ENOMEM && shrinking <= MOST_SHRINKING; shrinking *= 2) {
		failure = open_ring(samples, RING_CLOCK, target, shrinking);
		failure = failure ? failure : open_ring(samples, RING_SIDE_BAND, target, shrinking);
		if (failure)
			close_rings(samples);
		else
			open_ring(samples, RING_FAULTS, target, shrinking);
	}
	return failure;
}

void live_samples_open(struct live_samples *samples, const struct target *target)
{
	samples->failure =
		live_architecture ? open_rings(samples, &(struct target){ 0 }, true) : ENOSYS;
	for (int sees_kernel = 1; sees_kernel >= 0 && samples->failure && live_architecture;
	     sees_kernel--)
		samples->failure = open_rings(samples, target, sees_kernel);
	samples->is_on_whole_cpus &= !samples->failure;
	samples->sees_kernel &= !samples->failure;
	for (enum ring_kind kind = 0; kind < RING_KINDS && !samples->failure; kind++) {
		struct perf_event_attr attr = attr_of(samples, kind, target, 1);
		struct ring *ring = samples->controls[kind].ring;

		attrs_add(&samples->attrs,
			  (struct cursor){ (const char *)&attr, sizeof(attr), false, false },
			  (struct cursor){ 0 });
		for (size_t buffer = 0; ring && buffer < ring_buffer_count(ring); buffer++)
			*APPEND(samples->heads) = (struct ring_head){ kind, buffer, NULL, 0 };
	}
	samples->buffered_seconds =
		(1024.0 * kinds[RING_CLOCK].kilobytes / kinds[RING_CLOCK].stack_bytes - 1) *
		CLOCK_SECONDS;
	samples->drained_at = proc_now();
}

static struct cursor body_of(const struct perf_event_header *record)
{
	return (struct cursor){ (const char *)(record + 1), record->size - sizeof(*record), false,
				false };
}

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

static int observe_sample(struct live_samples *samples, enum ring_kind kind,
			  const struct queued_record *sample, const struct snapshot *snapshot,
			  struct error *error)
{
	struct live_stacks *stacks = samples->stacks;
	struct trace *trace = stacks->trace;
	double seconds =
		fmin(fmax((double)sample->time / 1e9, samples->started_at), samples->drained_at) -
		samples->started_at;
	struct observation seen = { OBSERVED_SAMPLE,
				    { (uint64_t)(seconds * 1e9), sample->pid, sample->tid,
				      sample->cpu },
				    .sample = { kind == RING_CLOCK ? POLLED_CLOCK : POLLED_FAULTS,
						NO_FRAME, sample->value, true, false } };

	stacks->stack.count = 0;
	if (sample->in_kernel && kind == RING_CLOCK)
		*APPEND(stacks->stack) = KERNEL_LOCATION;
	if (!sample->in_kernel || snapshot->stack.length)
		live_stacks_read(stacks, &seen.id, *snapshot,
				 sample->in_kernel ? 0 : sample->address);
	seen.sample.frame = calls_frame(trace->calls, &stacks->stack);
	if (kind == RING_CLOCK && !sample->in_kernel) {
		samples->unwound += sample->value / 1e9;
		samples->in_wrappers +=
			calls_is_wrapper(trace->calls, seen.sample.frame) ? sample->value / 1e9 : 0;
	}
	learn_cpu(trace->recording, sample->cpu);
	return trace_observe(trace, &seen, error);
}

static int take_sample(struct live_samples *samples, const struct ring_head *head,
		       struct error *error)
{
	const struct attr *attr = &samples->attrs.list.at[head->kind];
	struct rate_control *control = &samples->controls[head->kind];
	struct cursor body = body_of(head->record);
	struct stack_fields fields = { 0 };
	struct queued_record sample;

	sample_parse_start(&sample, attr, head->record->misc, &body);
	stack_fields_parse(&fields, attr, &body);
	if (body.overrun || !live_stacks_have(samples->stacks, sample.pid))
		return 0;

	struct snapshot snapshot = stack_fields_snapshot(fields);

	sample.value *= rate_control_weight(control);
	control->sampled += sample.value / 1e9;
	if (head->kind == RING_CLOCK && !sample.in_kernel) {
		samples->in_user_mode += sample.value / 1e9;
	} else if (head->kind == RING_CLOCK && snapshot.stack.length) {
		samples->kernel_samples++;
		samples->fault_samples += snapshot.registers[REGISTER_CX] !=
					  snapshot.registers[live_architecture->pc];
	}
	if (!tasks_find(samples->stacks->tasks, (pid_t)sample.pid))
		*APPEND(samples->unpolled) = (int)sample.pid;
	sample.value *= thinned_weight(samples);
	return sample.value > 0 ? observe_sample(samples, head->kind, &sample, &snapshot, error)
				: 0;
}

static void take_side_band(struct live_samples *samples, const struct ring_head *head)
{
	struct observation seen;

	if (head->record->type == PERF_RECORD_LOST)
		live_stacks_doubt(samples->stacks);
	if (!side_band_parse(head->record->type, head->record->misc, body_of(head->record),
			     head->time, &seen))
		return;
	/* A clock that follows a thread starts anew with it, on each CPU. */
	if (seen.kind == OBSERVED_EXIT && !samples->is_on_whole_cpus)
		samples->most_missed += CLOCK_SECONDS * (double)ring_buffer_count(
								samples->controls[RING_CLOCK].ring);
	live_stacks_take(samples->stacks, &seen);
}

static bool refill(struct live_samples *samples, struct ring_head *head)
{
	if (head->record ||
	    !(head->record = ring_read(samples->controls[head->kind].ring, head->buffer)))
		return false;

	struct cursor body = body_of(head->record);

	head->time = cursor_u64_at(&body,
				   head->kind == RING_SIDE_BAND
					   ? body.left - sizeof(uint64_t)
					   : samples->attrs.list.at[head->kind].offsets.time,
				   0);
	return true;
}

/*
 * A fork or a map on one CPU must be taken before the samples that follow from it on another. It
 * was written before those, so it has been found once a look at all buffers finds nothing new.
 */
static struct ring_head *earliest(struct live_samples *samples)
{
	struct ring_head *first = NULL;

	for (bool has_news = true; has_news;) {
		has_news = false;
		EACH (head, samples->heads) {
			has_news |= refill(samples, head);
			first = head->record && (!first || head->time < first->time) ? head : first;
		}
	}
	return first;
}

int live_samples_drain(struct live_samples *samples, bool has_time, struct error *error)
{
	double now = proc_now();
	uint64_t until = (uint64_t)(now * 1e9);
	int left = MOST_LATER_RECORDS;

	samples->most_lost += fmax(now - samples->drained_at - samples->buffered_seconds, 0) *
			      (double)ring_buffer_count(samples->controls[RING_CLOCK].ring);
	samples->drained_at = now;
	samples->has_time = has_time;
	for (struct ring_head *head;
	     (head = earliest(samples)) && (head->time <= until || left-- > 0);
	     head->record = NULL) {
		if (head->kind == RING_SIDE_BAND)
			take_side_band(samples, head);
		else if (head->record->type == PERF_RECORD_SAMPLE &&
			 take_sample(samples, head, error))
			return -1;
	}
	return 0;
}

/* No event is closed to spare a program: the kernel could then no longer swap two threads' events
 * whole. */
void live_samples_pace(struct live_samples *samples)
{
	const struct tasks *tasks = samples->stacks->tasks;

	rate_control_pace(&samples->controls[RING_CLOCK], tasks->timeslices,
			  tasks->run_seconds - tasks->totals.faults * LEAST_FAULT_SECONDS);
	rate_control_pace(&samples->controls[RING_FAULTS], tasks->totals.faults, 0);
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

void live_samples_close(struct live_samples *samples)
{
	close_rings(samples);
	attrs_free(&samples->attrs);
	free(samples->heads.at);
	free(samples->unpolled.at);
}
