#include "collect/event_sampler.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "read/perfdata/sample_fields.h"
#include "read/perfdata/side_band.h"
#include "read/perfdata/stacks.h"

/* 197 samples a second, which is out of step with the usual timers. */
#define CLOCK_SECONDS 0.0050685
/* At these rates, the clock that follows a thread and the event of faults each take under 1% of the
 * time. */
#define COSTLY_SWITCHES_A_SECOND 800
#define COSTLY_FAULTS_A_SECOND 25000
/* The kernel's time to copy an event to a new thread and to free it: 2.9 us on a virtual Zen 3. */
#define INHERITING_SECONDS 2.5e-6
/* What a cheap page fault takes. Faults have samples of their own, and need no faster clock. */
#define LEAST_FAULT_SECONDS 1e-6

/* An event without stacks gives this many spots more, while user code keeps half a CPU busy. */
#define SPOT_NS 997000
#define MOST_SPOT_SECONDS 1.5
#define RECENT_SECONDS 0.1

enum { USUAL_EVENT, BOOSTED_EVENT, SPOT_EVENT };
enum { FAULTS_A_SAMPLE = 1009, BOOST = 4, MOST_SHRINKING = 16 };
/* Records may come as fast as they are read, and in a time namespace all may seem to be later
 * ones. */
enum { MOST_LATER_RECORDS = 256 };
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

static struct perf_event_attr attr_of(const struct event_sampler *events, enum ring_kind kind,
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
		.exclude_kernel = !events->samples->sees_kernel,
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

static size_t events_in(enum ring_kind kind)
{
	return kind == RING_CLOCK ? MOST_RING_EVENTS : 1;
}

/* Returns 0, or an errno. */
static int open_ring(struct event_sampler *events, enum ring_kind kind, const struct target *target,
		     int shrinking)
{
	struct perf_event_attr usual = attr_of(events, kind, target, shrinking),
			       attrs[MOST_RING_EVENTS] = { usual, usual, usual };
	bool can_boost = kind == RING_CLOCK && !events->samples->sees_kernel;

	attrs[BOOSTED_EVENT].disabled = 1;
	attrs[BOOSTED_EVENT].enable_on_exec = 0;
	attrs[SPOT_EVENT] = attrs[BOOSTED_EVENT];
	attrs[BOOSTED_EVENT].sample_period /= BOOST;
	attrs[SPOT_EVENT].sample_period = SPOT_NS;
	attrs[SPOT_EVENT].sample_stack_user = 0;
	attrs[SPOT_EVENT].exclude_kernel = 1;
	events->controls[kind] = (struct rate_control){
		.ring = ring_open(attrs, events_in(kind), target,
				  kinds[kind].kilobytes / shrinking),
		.costly_rate = kind == RING_FAULTS    ? COSTLY_FAULTS_A_SECOND
			       : target->thread_count ? COSTLY_SWITCHES_A_SECOND
						      : INFINITY,
		.boosted_after = can_boost ? CLOCK_SECONDS : 0,
	};
	return events->controls[kind].ring ? 0 : errno;
}

static void close_rings(struct event_sampler *events)
{
	for (enum ring_kind kind = 0; kind < RING_KINDS; kind++) {
		ring_close(events->controls[kind].ring);
		events->controls[kind].ring = NULL;
	}
}

/* Another recording of the same user may have left less memory to lock. It can do without
 * faults. */
static int open_rings(struct event_sampler *events, const struct target *target, bool sees_kernel)
{
	int failure = ENOMEM, shrinking = 1;

	events->samples->sees_kernel = sees_kernel;
	for (; failure == ENOMEM && shrinking <= MOST_SHRINKING; shrinking *= 2) {
		failure = open_ring(events, RING_CLOCK, target, shrinking);
		failure = failure ? failure : open_ring(events, RING_SIDE_BAND, target, shrinking);
		if (failure)
			close_rings(events);
		else
			open_ring(events, RING_FAULTS, target, shrinking);
	}
	return failure;
}

void event_sampler_open(struct event_sampler *events, const struct target *target)
{
	struct live_samples *samples = events->samples;
	int failure = live_architecture ? open_rings(events, &(struct target){ 0 }, true) : ENOSYS;
	enum sampler sampler = failure ? SAMPLER_THREAD_EVENTS : SAMPLER_CPU_EVENTS;

	for (int sees_kernel = 1; sees_kernel >= 0 && failure && live_architecture; sees_kernel--)
		failure = open_rings(events, target, sees_kernel);
	samples->events_failure = failure;
	samples->sampler = failure ? SAMPLER_NONE : sampler;
	samples->sees_kernel &= !failure;
	for (enum ring_kind kind = 0; kind < RING_KINDS && !failure; kind++) {
		struct perf_event_attr attr = attr_of(events, kind, target, 1);
		struct ring *ring = events->controls[kind].ring;

		attrs_add(&events->attrs,
			  (struct cursor){ (const char *)&attr, sizeof(attr), false, false },
			  (struct cursor){ 0 });
		for (size_t buffer = 0; ring && buffer < ring_buffer_count(ring); buffer++)
			*APPEND(events->heads) = (struct ring_head){ kind, buffer, NULL, 0 };
		if (ring && sampler == SAMPLER_THREAD_EVENTS)
			events->fork_seconds += INHERITING_SECONDS *
						(double)(events_in(kind) * ring_buffer_count(ring));
	}
	events->buffered_seconds =
		(1024.0 * kinds[RING_CLOCK].kilobytes / kinds[RING_CLOCK].stack_bytes - 1) *
		CLOCK_SECONDS;
	events->drained_at = proc_now();
}

static struct cursor body_of(const struct perf_event_header *record)
{
	return (struct cursor){ (const char *)(record + 1), record->size - sizeof(*record), false,
				false };
}

static int take_sample(struct event_sampler *events, const struct ring_head *head,
		       struct error *error)
{
	const struct attr *attr = &events->attrs.list.at[head->kind];
	struct rate_control *control = &events->controls[head->kind];
	struct cursor body = body_of(head->record);
	struct stack_fields fields = { 0 };
	struct queued_record sample;

	sample_parse_start(&sample, attr, head->record->misc, &body);
	stack_fields_parse(&fields, attr, &body);
	bool is_own = live_stacks_have(events->samples->stacks, sample.pid);

	if (body.overrun || !(is_own || live_samples_seek(events->samples, sample.tid)))
		return 0;

	double started_at = events->samples->started_at,
	       time = fmin(fmax((double)sample.time / 1e9, started_at), events->drained_at);
	struct live_sample live = { { (uint64_t)((time - started_at) * 1e9), sample.pid, sample.tid,
				      sample.cpu },
				    head->kind == RING_CLOCK ? POLLED_CLOCK : POLLED_FAULTS,
				    sample.value * rate_control_weight(control),
				    sample.in_kernel,
				    .address = sample.address,
				    .snapshot = stack_fields_snapshot(fields) };

	if (head->kind == RING_CLOCK && sample.value == SPOT_NS) {
		live.value = SPOT_NS;
		events->spot_event_seconds += SPOT_NS / 1e9;
		if (is_own)
			live_samples_add_spot(events->samples, &live);
		return 0;
	}
	live.is_in_fault = live.snapshot.registers[REGISTER_CX] !=
			   live.snapshot.registers[live_architecture->pc];
	control->sampled += live.value / 1e9;
	if (is_own && !tasks_find(events->samples->stacks->tasks, (pid_t)sample.pid))
		*APPEND(events->unpolled) = (int)sample.pid;

	const struct walked_process *walked =
		walkers_find(&events->samples->stacks->walkers, sample.pid);

	return walked && walked->is_stopped ? 0 : live_samples_add(events->samples, &live, error);
}

static void take_side_band(struct event_sampler *events, const struct ring_head *head)
{
	struct observation seen;

	if (head->record->type == PERF_RECORD_LOST)
		live_stacks_doubt(events->samples->stacks);
	if (!side_band_parse(head->record->type, head->record->misc, body_of(head->record),
			     head->time, &seen))
		return;
	if (seen.kind == OBSERVED_FORK)
		events->samples->added_seconds += events->fork_seconds;
	/* A clock that follows a thread starts anew with it, on each CPU. */
	if (seen.kind == OBSERVED_EXIT && events->samples->sampler == SAMPLER_THREAD_EVENTS)
		events->samples->most_missed +=
			CLOCK_SECONDS *
			(double)ring_buffer_count(events->controls[RING_CLOCK].ring);
	live_stacks_take(events->samples->stacks, &seen);
}

static bool refill(struct event_sampler *events, struct ring_head *head)
{
	if (head->record ||
	    !(head->record = ring_read(events->controls[head->kind].ring, head->buffer)))
		return false;

	struct cursor body = body_of(head->record);

	head->time = cursor_u64_at(&body,
				   head->kind == RING_SIDE_BAND
					   ? body.left - sizeof(uint64_t)
					   : events->attrs.list.at[head->kind].offsets.time,
				   0);
	return true;
}

/*
 * A fork or a map on one CPU must be taken before the samples that follow from it on another. It
 * was written before those, so it has been found once a look at all buffers finds nothing new.
 */
static struct ring_head *earliest(struct event_sampler *events)
{
	struct ring_head *first = NULL;

	for (bool has_news = true; has_news;) {
		has_news = false;
		EACH (head, events->heads) {
			has_news |= refill(events, head);
			first = head->record && (!first || head->time < first->time) ? head : first;
		}
	}
	return first;
}

int event_sampler_drain(struct event_sampler *events, struct error *error)
{
	double now = proc_now();
	uint64_t until = (uint64_t)(now * 1e9);
	int left = MOST_LATER_RECORDS;

	events->samples->most_lost += fmax(now - events->drained_at - events->buffered_seconds, 0) *
				      (double)ring_buffer_count(events->controls[RING_CLOCK].ring);
	events->drained_at = now;
	for (struct ring_head *head;
	     (head = earliest(events)) && (head->time <= until || left-- > 0);
	     head->record = NULL) {
		if (head->kind == RING_SIDE_BAND)
			take_side_band(events, head);
		else if (head->record->type == PERF_RECORD_SAMPLE &&
			 take_sample(events, head, error))
			return -1;
	}
	return 0;
}

/* Once it runs, it takes half as much user time to keep it running. */
static void pace_spots(struct event_sampler *events)
{
	struct live_samples *samples = events->samples;
	const struct rate_control *clock = &events->controls[RING_CLOCK];

	events->recent_spots = events->recent_spots * exp((events->paced_at - events->drained_at) /
							  RECENT_SECONDS) +
			       samples->spot_seconds - events->paced_spots;
	events->paced_at = events->drained_at;
	events->paced_spots = samples->spot_seconds;

	bool is_wanted = events->spot_event_seconds < MOST_SPOT_SECONDS &&
			 clock->rate < clock->costly_rate &&
			 events->recent_spots > RECENT_SECONDS / (samples->has_spot_event ? 4 : 2);

	if (clock->ring && is_wanted != samples->has_spot_event)
		ring_enable(clock->ring, SPOT_EVENT, samples->has_spot_event = is_wanted);
}

/* No event is closed to spare a program: the kernel could then no longer swap two threads' events
 * whole. */
void event_sampler_pace(struct event_sampler *events)
{
	const struct tasks *tasks = events->samples->stacks->tasks;

	rate_control_pace(&events->controls[RING_CLOCK], tasks->timeslices,
			  tasks->run_seconds - tasks->totals.faults * LEAST_FAULT_SECONDS);
	rate_control_pace(&events->controls[RING_FAULTS], tasks->totals.faults, 0);
	pace_spots(events);
}

void event_sampler_close(struct event_sampler *events)
{
	close_rings(events);
	attrs_free(&events->attrs);
	free(events->heads.at);
	free(events->unpolled.at);
}
