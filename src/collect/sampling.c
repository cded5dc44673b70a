#include "collect/sampling.h"

#if defined(HAVE_PERF) && (defined(__x86_64__) || defined(__aarch64__))
#include <errno.h>
#include <perf/core.h>
#include <perf/cpumap.h>
#include <perf/event.h>
#include <perf/evlist.h>
#include <perf/evsel.h>
#include <perf/mmap.h>
#include <perf/threadmap.h>
#include <unistd.h>

#include "collect/proc.h"
#include "read/perfdata/cursor.h"

/* Switching it on, a call to each thread on each CPU, may have this share of the time. */
#define SWITCHING_LOAD 0.002
#define LEAST_WORK_SECONDS 0.01
#define MOST_RESTS 15
/* The CPU time over which the share that the samples miss is judged. */
#define JUDGED_SECONDS 0.05
/* A CPU's clock runs on while the program waits, and must not fall into step with its timers. */
#define OFF_THE_BEAT 1.0137

enum { MOST_A_SECOND = 200, ALL_A_SECOND = 1600, FAULTS_A_SAMPLE = 1009 };
/*
 * An ordinary user's clock gives no sample in the kernel, and only the few that fall into the C
 * library's wrappers tell who called it. So while it misses most, a faster one takes its place: the
 * period of an event that threads have inherited cannot be changed.
 */
enum gear { USUAL, HURRIED, GEAR_COUNT };
enum { HURRY = 4, BURST_HURRY = 32 };
enum { MOST_WAITS = 5, WAIT_MICROSECONDS = 1000 };
enum { BIRTHS_KILOBYTES = 32 };
/* x86's syscall instruction leaves its return address there, and a fault does not. */
enum { REGISTER_CX = 2 };

/* An ordinary user may lock 512 KB for each CPU. Faults come in bursts, so they get less each. */
static const struct {
	uint64_t config;
	uint32_t stack_bytes;
	int buffer_kilobytes;
} kinds[] = { [SAMPLED_CLOCK] = { PERF_COUNT_SW_CPU_CLOCK, LIVE_STACK_BYTES, 256 },
	      [SAMPLED_FAULTS] = { PERF_COUNT_SW_PAGE_FAULTS, LIVE_STACK_BYTES / 4, 128 } };

struct sampling {
	struct perf_evlist *list;
	struct perf_evsel *events[GEAR_COUNT]; /* HURRIED may be NULL */
	struct perf_cpu_map *cpu_map;
	struct perf_thread_map *threads;
	enum sampled_event event;
	bool sees_kernel;
	uint64_t period;
	enum gear gear;
	double seen, ran; /* the CPU time of late: that samples stand for, and all of it */
	double ran_in_all;
	bool is_resting;
	double rests; /* after this stretch of work, as a multiple of it */
	double since; /* it has been resting, or at work */
	double length; /* of that, at least */
};

static int say_nothing(enum libperf_print_level level, const char *format, va_list args)
{
	(void)level, (void)format, (void)args;
	return 0;
}

/* Inherited events can be mapped only CPU by CPU. */
static struct sampling *sampling_new(const struct target *target)
{
	struct sampling *sampling = xmalloc(sizeof(*sampling));

	libperf_init(say_nothing);
	*sampling = (struct sampling){
		.list = allocated(perf_evlist__new()),
		.cpu_map = allocated(perf_cpu_map__new(NULL)),
		.threads = allocated(target->thread_count
					     ? perf_thread_map__new_array((int)target->thread_count,
									  (pid_t *)target->threads)
					     : perf_thread_map__new_dummy()),
	};
	return sampling;
}

static void add_event(struct sampling *sampling, enum gear gear, struct perf_event_attr attr)
{
	perf_evlist__add(sampling->list,
			 sampling->events[gear] = allocated(perf_evsel__new(&attr)));
}

/* Returns it; or closes it, and returns NULL with errno. */
static struct sampling *started(struct sampling *sampling, int buffer_kilobytes)
{
	perf_evlist__set_maps(sampling->list, sampling->cpu_map, sampling->threads);

	int failure = -perf_evlist__open(sampling->list);

	if (!failure &&
	    !perf_evlist__mmap(sampling->list, MAX(buffer_kilobytes * 1024 / getpagesize(), 1)))
		return sampling;
	sampling_close(sampling);
	errno = failure;
	return NULL;
}

static uint64_t clock_period(const struct sampling *sampling, const struct target *target,
			     bool is_burst)
{
	int rate = MIN(MOST_A_SECOND, 1 + ALL_A_SECOND / perf_cpu_map__nr(sampling->cpu_map));

	return (uint64_t)(1e9 / rate / (is_burst ? BURST_HURRY : 1) *
			  (target->thread_count ? 1 : OFF_THE_BEAT));
}

/* NULL with errno. */
static struct sampling *try_open(enum sampled_event event, const struct target *target,
				 bool sees_kernel, bool is_burst)
{
	struct sampling *sampling = sampling_new(target);

	sampling->event = event;
	sampling->sees_kernel = sees_kernel;
	sampling->period =
		event == SAMPLED_CLOCK ? clock_period(sampling, target, is_burst) : FAULTS_A_SAMPLE;

	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = kinds[event].config,
		.sample_period = sampling->period,
		.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
		.sample_regs_user = live_architecture->wanted,
		.sample_stack_user = kinds[event].stack_bytes,
		.disabled = target->from_exec,
		.enable_on_exec = target->from_exec,
		.inherit = target->with_children,
		.exclude_idle = 1,
		.exclude_kernel = !sees_kernel,
		.exclude_hv = 1,
	};

	add_event(sampling, USUAL, attr);
	if (event == SAMPLED_CLOCK && !sees_kernel && !is_burst) {
		attr.sample_period /= HURRY;
		attr.disabled = 1;
		attr.enable_on_exec = 0;
		add_event(sampling, HURRIED, attr);
	}
	return started(sampling, kinds[event].buffer_kilobytes);
}

/* Returns whether any had ended. */
static bool drop_ended(pid_t *threads, size_t *count)
{
	size_t kept = 0, before = *count;

	for (size_t i = 0; i < before; i++)
		if (sched_getscheduler(threads[i]) >= 0)
			threads[kept++] = threads[i];
	*count = kept;
	return kept < before;
}

/* libperf gives up on all threads for one that has ended, or is ending and can still be found. */
static struct sampling *open_on_living(enum sampled_event event, const struct target *target,
				       bool sees_kernel, bool is_burst)
{
	size_t size = target->thread_count * sizeof(pid_t);
	pid_t *threads = memcpy(xmalloc(size), target->threads, size);
	struct target alive = *target;
	struct sampling *sampling = NULL;

	alive.threads = threads;
	for (int waits = 0;
	     alive.thread_count && !(sampling = try_open(event, &alive, sees_kernel, is_burst));) {
		bool one_is_ending = errno == ESRCH;

		if (drop_ended(threads, &alive.thread_count))
			continue;
		if (!one_is_ending || waits++ == MOST_WAITS)
			break;
		usleep(WAIT_MICROSECONDS);
	}
	free(threads);
	return sampling;
}

struct sampling *sampling_open(enum sampled_event event, const struct target *target, bool is_burst)
{
	if (!target->thread_count)
		return try_open(event, target, true, is_burst);

	struct sampling *sampling = open_on_living(event, target, true, is_burst);

	return sampling ? sampling : open_on_living(event, target, false, is_burst);
}

struct sampling *sampling_open_births(void)
{
	struct sampling *sampling = sampling_new(&(struct target){ 0 });

	add_event(sampling, USUAL,
		  (struct perf_event_attr){ .type = PERF_TYPE_SOFTWARE,
					    .size = sizeof(struct perf_event_attr),
					    .config = PERF_COUNT_SW_DUMMY,
					    .task = 1 });
	return started(sampling, BIRTHS_KILOBYTES);
}

bool sampling_sees_kernel(const struct sampling *sampling)
{
	return sampling->sees_kernel;
}

static struct cursor body_of(const struct perf_event_header *header)
{
	return (struct cursor){ (const char *)(header + 1), header->size - sizeof(*header), false,
				false };
}

/* How many periods of the event a record tells of. */
static uint64_t periods_in(const struct perf_event_header *header)
{
	struct cursor body = body_of(header);

	return header->type == PERF_RECORD_LOST ? cursor_u64_at(&body, sizeof(uint64_t), 0)
						: header->type == PERF_RECORD_SAMPLE;
}

static bool parse(const struct perf_event_header *header, struct live_sample *sample)
{
	struct cursor body = body_of(header);
	struct snapshot *snapshot = &sample->snapshot;

	if (header->type != PERF_RECORD_SAMPLE)
		return false;
	sample->in_kernel =
		(header->misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
	sample->process = (pid_t)cursor_u32(&body);
	cursor_u32(&body);

	if (cursor_u64(&body) != PERF_SAMPLE_REGS_ABI_64)
		return false;
	snapshot->known = live_architecture->wanted;
	for (int i = 0; i < MAX_REGISTERS; i++)
		snapshot->registers[i] = snapshot->known >> i & 1 ? cursor_u64(&body) : 0;
	sample->in_call =
		snapshot->registers[REGISTER_CX] == snapshot->registers[live_architecture->pc];

	struct cursor stack = cursor_take(&body, cursor_u64(&body));
	uint64_t used = cursor_u64(&body);

	snapshot->stack = (struct span){ stack.at, MIN(used, stack.left) };
	return !body.overrun && snapshot->stack.length;
}

struct walk {
	struct perf_evlist *list;
	struct perf_mmap *map;
};

/* Through each CPU's buffer in turn; NULL at the end. A record lasts until the next call. */
static const union perf_event *next_record(struct walk *walk)
{
	for (;;) {
		if (walk->map) {
			perf_mmap__consume(walk->map);

			const union perf_event *record = perf_mmap__read_event(walk->map);

			if (record)
				return record;
			perf_mmap__read_done(walk->map);
		}
		do
			walk->map = perf_evlist__next_mmap(walk->list, walk->map, false);
		while (walk->map && perf_mmap__read_init(walk->map) < 0);
		if (!walk->map)
			return NULL;
	}
}

void sampling_drain(struct sampling *sampling,
		    void (*take)(void *context, const struct live_sample *sample), void *context)
{
	struct live_sample sample = { .event = sampling->event,
				      .period = (double)sampling->period * (1 + sampling->rests) /
						(sampling->gear == HURRIED ? HURRY : 1) };
	struct walk walk = { sampling->list, NULL };

	for (const union perf_event *record; (record = next_record(&walk));) {
		sampling->seen += (double)periods_in(&record->header) * sample.period / 1e9;
		if (parse(&record->header, &sample))
			take(context, &sample);
	}
}

void sampling_drain_births(struct sampling *sampling,
			   void (*take)(void *context, const struct birth *birth), void *context)
{
	struct walk walk = { sampling->list, NULL };

	for (const union perf_event *record; (record = next_record(&walk));)
		if (record->header.type == PERF_RECORD_FORK)
			take(context,
			     &(struct birth){ (pid_t)record->fork.pid, (pid_t)record->fork.ppid,
					      record->fork.time });
}

static enum gear gear_for(struct sampling *sampling, double cpu_seconds)
{
	double ran = sampling->since > 0 ? fmax(cpu_seconds - sampling->ran_in_all, 0) : 0,
	       fading = exp(-ran / JUDGED_SECONDS);

	sampling->ran_in_all = cpu_seconds;
	sampling->ran = (sampling->ran + ran) * fading;
	sampling->seen *= fading;
	return sampling->events[HURRIED] && sampling->ran > 2 * fmax(sampling->seen,
								     (double)sampling->period / 1e9)
		       ? HURRIED
		       : USUAL;
}

void sampling_pace(struct sampling *sampling, double cost, double cpu_seconds)
{
	double now = proc_now(), lasted = now - sampling->since;

	if (lasted < sampling->length)
		return;
	if (sampling->rests > 0 && !sampling->is_resting) {
		perf_evsel__disable(sampling->events[sampling->gear]);
		sampling->is_resting = true;
		sampling->since = now;
		sampling->length = sampling->rests * lasted;
		return;
	}

	enum gear gear = gear_for(sampling, cpu_seconds);

	if (!sampling->is_resting && gear != sampling->gear)
		perf_evsel__disable(sampling->events[sampling->gear]);
	if (sampling->is_resting || gear != sampling->gear)
		perf_evsel__enable(sampling->events[gear]);
	sampling->gear = gear;
	sampling->since = now;
	sampling->is_resting = false;
	/* A shorter rest would last until the next drain, longer than it counts for. */
	sampling->rests = cost < 2 ? 0 : fmin(cost - 1, MOST_RESTS);
	sampling->length = fmax(LEAST_WORK_SECONDS,
				(proc_now() - now) / SWITCHING_LOAD / (1 + sampling->rests));
}

double sampling_rests_until(const struct sampling *sampling)
{
	return sampling->is_resting ? sampling->since + sampling->length : 0;
}

void sampling_close(struct sampling *sampling)
{
	if (!sampling)
		return;
	perf_evlist__munmap(sampling->list);
	perf_evlist__close(sampling->list);
	perf_evlist__set_maps(sampling->list, NULL, NULL);
	for (size_t i = 0; i < GEAR_COUNT && sampling->events[i]; i++) {
		perf_evlist__remove(sampling->list, sampling->events[i]);
		perf_evsel__delete(sampling->events[i]);
	}
	perf_evlist__delete(sampling->list);
	perf_cpu_map__put(sampling->cpu_map);
	perf_thread_map__put(sampling->threads);
	free(sampling);
}

#else

struct sampling *sampling_open(enum sampled_event event, const struct target *target, bool is_burst)
{
	(void)event, (void)target, (void)is_burst;
	return NULL;
}

struct sampling *sampling_open_births(void)
{
	return NULL;
}

bool sampling_sees_kernel(const struct sampling *sampling)
{
	(void)sampling;
	return false;
}

void sampling_drain(struct sampling *sampling,
		    void (*take)(void *context, const struct live_sample *sample), void *context)
{
	(void)sampling, (void)take, (void)context;
}

void sampling_drain_births(struct sampling *sampling,
			   void (*take)(void *context, const struct birth *birth), void *context)
{
	(void)sampling, (void)take, (void)context;
}

void sampling_pace(struct sampling *sampling, double cost, double cpu_seconds)
{
	(void)sampling, (void)cost, (void)cpu_seconds;
}

double sampling_rests_until(const struct sampling *sampling)
{
	(void)sampling;
	return 0;
}

void sampling_close(struct sampling *sampling)
{
	(void)sampling;
}

#endif
