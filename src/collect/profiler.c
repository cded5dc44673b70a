#include "collect/profiler.h"

#include <float.h>

#include "base/statistics.h"
#include "collect/samplers.h"
#include "stacks/locks.h"
#include "trace/code_parts.h"

/* The maps of a process that has just begun or ended are not there to be read. */
#define USUALLY_BROKEN 0.05
/* Of the run, what one burst of samples may stand for unremarked. */
#define USUAL_PAUSE 0.25
/* Of the user time, what may go without a sample unremarked. */
#define USUALLY_MISSED 0.25
#define FEW_SAMPLES_SECONDS 0.05
#define MANY_SAMPLES_SECONDS 0.2

/* Each frame may get several weights, and an hour must fit into 64 MB. */
enum { MOST_FRAMES = 1 << 17, MANY_LOCATIONS = 8192 };
/* A tree of so many frames grows only with the logarithm of the samples beyond so many. */
enum { MANY_FRAMES = 1 << 14, ENOUGH_SAMPLES = 2048 };
enum { FAULTS = WALL_COUNT, COLUMN_COUNT };
/* Without time to spare, one sample in so many is read. */
enum { THINNING = 4 };

/* What a sample adds. */
struct tick {
	uint32_t frame;
	enum sampled_event event;
	bool in_kernel;
	double period;
};

struct profiler {
	struct calls *calls; /* NULL once the recording has it */
	struct live_stacks live;
	struct stack stack;
	struct locks locks;
	struct samplers samplers;
	VECTOR(struct tick) burst; /* the last, which stands for the time until the next */
	bool wants_samples, has_time;
	double sampled, in_user_mode, in_wrappers; /* seconds */
	double thinning_error; /* the seconds by which in_user_mode is too high for it */
	double kernel_samples, fault_samples, fault_share; /* of late */
	VECTOR(pid_t) newcomers; /* processes that were sampled, and that no poll had found */
	uint64_t samples, seed;
};

static void read_stack(struct profiler *profiler, pid_t process, const struct snapshot *snapshot,
		       bool in_kernel)
{
	profiler->stack.count = 0;
	if (in_kernel)
		*APPEND(profiler->stack) = KERNEL_LOCATION;
	live_stacks_add(&profiler->live, process, *snapshot, &profiler->stack);
}

static void add_tick(struct profiler *profiler, struct tick tick, double times)
{
	double amount = times * tick.period;

	if (tick.event == SAMPLED_FAULTS) {
		calls_weight(profiler->calls, tick.frame, FAULTS, true)->value += amount;
		return;
	}
	profiler->sampled += amount / 1e9;
	profiler->in_user_mode += tick.in_kernel ? 0 : amount / 1e9;
	profiler->in_wrappers += calls_is_wrapper(profiler->calls, tick.frame) ? amount / 1e9 : 0;
	calls_weight(profiler->calls, tick.frame, WALL_RUNNING, true)->value += amount / 1e9;
}

/* One sample in so many is read, at random, and stands for them all. */
static uint64_t thinning(const struct profiler *profiler)
{
	uint64_t for_memory = profiler->calls->frames.count < MANY_FRAMES
				      ? 1
				      : profiler->samples / ENOUGH_SAMPLES;

	return MAX(for_memory, profiler->has_time ? 1 : THINNING);
}

static void take_sample(void *context, const struct live_sample *sample)
{
	struct profiler *profiler = context;
	bool in_kernel = sample->in_kernel && sample->event == SAMPLED_CLOCK,
	     is_burst = profiler->samplers.is_in_bursts;

	profiler->kernel_samples += in_kernel;
	profiler->fault_samples += in_kernel && !sample->in_call;
	if (!tasks_have(profiler->samplers.tasks, sample->process))
		*APPEND(profiler->newcomers) = sample->process;
	profiler->samples++;

	uint64_t one_in = is_burst ? 1 : thinning(profiler);
	double times = random_next(&profiler->seed) % one_in ? 0 : (double)one_in;

	if (sample->event == SAMPLED_CLOCK && !in_kernel)
		profiler->thinning_error += (times - 1) * sample->period / 1e9;
	if (!(times > 0))
		return;
	read_stack(profiler, sample->process, &sample->snapshot, in_kernel);

	struct tick tick = { calls_frame(profiler->calls, &profiler->stack), sample->event,
			     in_kernel, sample->period };

	if (is_burst)
		*APPEND(profiler->burst) = tick;
	else
		add_tick(profiler, tick, times);
}

static void repeat_burst(void *context, double times)
{
	struct profiler *profiler = context;

	EACH (tick, profiler->burst)
		add_tick(profiler, *tick, times);
}

static void forget_burst(void *context)
{
	((struct profiler *)context)->burst.count = 0;
}

struct profiler *profiler_open(const struct target *target, const struct tasks *tasks)
{
	struct profiler *profiler = xmalloc(sizeof(*profiler));

	*profiler = (struct profiler){
		.calls = calls_new(
			(struct symbol_search){ .same_kernel = true, .spares_memory = true }),
		.wants_samples = target,
	};
	if (target)
		samplers_open(
			&profiler->samplers, target, tasks,
			(struct sample_taker){ take_sample, repeat_burst, forget_burst, profiler });
	profiler->calls->most_frames = MOST_FRAMES;
	profiler->live.unwinder.code = &profiler->calls->code;
	return profiler;
}

void profiler_drain(struct profiler *profiler, bool has_time)
{
	profiler->has_time = has_time;
	samplers_drain(&profiler->samplers);
	samplers_pace(&profiler->samplers);
}

static bool needs_frame(const struct wait *wait)
{
	return !wait->is_passive || wait->state == WALL_SLEEP;
}

uint32_t profiler_place_wait(struct profiler *profiler, struct task *task)
{
	const struct architecture *architecture = live_architecture;
	struct code *code = &profiler->calls->code;
	struct snapshot snapshot = { 0 };
	struct wait *wait = &task->wait;
	bool is_in_doubt = locks_in_doubt(&profiler->locks, code, wait);

	if (!architecture || !task->pc || !(is_in_doubt || needs_frame(wait)))
		return NO_NAME;
	snapshot.registers[architecture->pc] = task->pc;
	snapshot.registers[architecture->sp] = task->sp;
	snapshot.known = 1ULL << architecture->pc | 1ULL << architecture->sp;
	read_stack(profiler, task->process, &snapshot, false);
	if (is_in_doubt)
		locks_settle(code, &profiler->stack, wait);
	return profiler->stack.count && needs_frame(wait)
		       ? calls_frame(profiler->calls, &profiler->stack)
		       : NO_NAME;
}

void profiler_charge_wait(struct profiler *profiler, uint32_t frame, enum wall_column state,
			  double seconds)
{
	calls_weight(profiler->calls, frame, state, true)->value += seconds;
}

double profiler_wrapper_share(const struct profiler *profiler)
{
	return profiler->in_wrappers / fmax(profiler->in_user_mode, DBL_MIN);
}

double profiler_fault_share(struct profiler *profiler)
{
	if (profiler->kernel_samples > 0)
		profiler->fault_share = profiler->fault_samples / profiler->kernel_samples;
	profiler->kernel_samples = profiler->fault_samples = 0;
	return profiler->samplers.sees_kernel && live_architecture == &x86_64_architecture
		       ? profiler->fault_share
		       : NAN;
}

void profiler_add_sampled(struct profiler *profiler, struct tasks *tasks)
{
	EACH (process, profiler->newcomers)
		if (!tasks_have(tasks, *process))
			tasks_add(tasks, *process);
	profiler->newcomers.count = 0;
}

/* What no sample saw must not go to the functions of other processes, or of other times. */
static void add_unsampled(struct profiler *profiler, double user_seconds,
			  struct recording *recording)
{
	double seen = profiler->in_user_mode - profiler->thinning_error,
	       lost = profiler->samplers.most_lost,
	       missed = fmin(user_seconds - seen, lost + samplers_most_missed(&profiler->samplers));
	bool is_much = missed > USUALLY_MISSED * user_seconds && missed > FEW_SAMPLES_SECONDS;

	if (missed > 0)
		add_tick(profiler,
			 (struct tick){ calls_frame(profiler->calls, &(struct stack){ 0 }),
					SAMPLED_CLOCK, false, 1e9 * missed },
			 1);
	if (is_much && lost > missed / 2)
		RECORDING_LIMIT(
			recording, LIMIT_LOST_SAMPLES,
			"%.0f%% of the user time has no function: its samples were lost while "
			"spire-perf was held up, as by reading a large library. Record again, "
			"or for longer",
			100 * missed / user_seconds);
	else if (is_much)
		RECORDING_LIMIT(
			recording, LIMIT_BRIEF_PROCESSES,
			"%.0f%% of the user time was in processes that ended before they were "
			"sampled, so it has no function. Use perf record -g for those",
			100 * missed / user_seconds);
	else if (profiler->samplers.is_allowed && !(seen > 0) &&
		 user_seconds - missed > MANY_SAMPLES_SECONDS)
		RECORDING_LIMIT(
			recording, LIMIT_NO_SAMPLES,
			"the kernel gave no samples, as for a setuid program such as sudo, so "
			"running code has no function. Run spire-perf itself as root");
}

static void add_state(struct calls *calls, uint32_t frame, uint32_t state, double seconds)
{
	double ns = round(1e9 * seconds);

	if (!(ns > 0))
		return;
	calls_weight(calls, frame, state, true)->value += ns;
	calls_weight(calls, frame, WALL_TIME, true)->value += ns;
}

/* Left out, a state that has no stack at all would swell the shares of the others' functions. */
static void add_unplaced(struct calls *calls, const double *whole)
{
	bool is_placed[COLUMN_COUNT] = { false };

	EACH (weight, calls->weights)
		is_placed[weight->column] |= weight->value > 0;
	for (uint32_t state = WALL_RUNNING; is_placed[WALL_TIME] && state < WALL_IDLE; state++)
		if (!is_placed[state] && whole[state] > 0)
			add_state(calls, calls_frame(calls, &(struct stack){ 0 }), state,
				  whole[state]);
}

/* Samples are of CPU time, and polls are corrected later. Both become shares of the whole's. */
static void scale(struct profiler *profiler, const double *whole, const double *charged)
{
	struct calls *calls = profiler->calls;

	for (size_t i = 0, count = calls->weights.count; i < count; i++) {
		struct weight raw = calls->weights.at[i];

		if (raw.column == FAULTS)
			continue;
		calls->weights.at[i].value = 0;
		if (raw.column != WALL_RUNNING)
			add_state(calls, raw.frame, raw.column,
				  raw.value / fmax(charged[raw.column], DBL_MIN) *
					  whole[raw.column]);
		for (uint32_t state = WALL_RUNNING;
		     raw.column == WALL_RUNNING && state <= WALL_THROTTLED; state++)
			add_state(calls, raw.frame, state,
				  raw.value / profiler->sampled * whole[state]);
	}
}

static const char *name_of(const struct recording *recording, uint32_t column)
{
	EACH (known, recording->events)
		if (column == FAULTS && !strcmp(known->canonical, "page-faults"))
			return known->name;
	return column == FAULTS ? "page-faults" : wall_name((enum wall_column)column);
}

static int name_columns(struct calls *calls, struct recording *recording, struct error *error)
{
	while (calls->events.count < COLUMN_COUNT)
		*APPEND(calls->events) = NO_EVENT;
	EACH (weight, calls->weights)
		if (calls->events.at[weight->column] == NO_EVENT &&
		    recording_event(recording, span_of(name_of(recording, weight->column)),
				    &calls->events.at[weight->column], error))
			return -1;
	return 0;
}

static void add_warnings(const struct profiler *profiler, double seconds,
			 struct recording *recording)
{
	if (!profiler->wants_samples)
		RECORDING_LIMIT(
			recording, LIMIT_NO_SAMPLES,
			"with --no-samples, only waits have a function, and running code has none");
	else if (!profiler->samplers.is_allowed)
		RECORDING_LIMIT(
			recording, LIMIT_NO_SAMPLES,
			"sampling is not allowed here, so only waits have a function, and running "
			"code has none. As root, set sysctl kernel.perf_event_paranoid=2; a "
			"container "
			"also needs CAP_PERFMON");
	else if (!profiler->samplers.sees_kernel)
		RECORDING_LIMIT(
			recording, LIMIT_NO_KERNEL_SAMPLES,
			"as an ordinary user, the kernel is not sampled, so system calls have "
			"a place only if a sample falls in "
			"their wrappers. As root, set sysctl kernel.perf_event_paranoid=1");
	if (profiler->samplers.has_gaps)
		RECORDING_LIMIT(
			recording, LIMIT_SAMPLES_INTERRUPTED,
			"sampling was stopped to spare a program with very many context "
			"switches, and could not be started again, so functions' shares are "
			"of a part of the run. Run it as root");
	if (profiler->samplers.longest_pause > USUAL_PAUSE * seconds)
		RECORDING_LIMIT(
			recording, LIMIT_SAMPLES_IN_BURSTS,
			"a program with so many context switches is slowed by sampling, so it gets "
			"only short bursts. One of them stands for %.0f%% of the run, so the "
			"hotspots "
			"of running code may be those of a moment. Record for longer or as root, "
			"or "
			"spare it with --no-samples",
			100 * fmin(profiler->samplers.longest_pause / seconds, 1));
	unwinder_warn(
		&profiler->live.unwinder, USUALLY_BROKEN,
		"That is so of stacks deeper than 32 KB, of generated code, and of processes that "
		"end within milliseconds",
		recording);
}

/* A long run has thousands of functions, whose reports must not be held beside a debug file. */
static void settle_sources(struct code *code)
{
	if (code->locations.count < MANY_LOCATIONS)
		return;
	code_find_sources(code);
	EACH (module, code->modules)
		module_drop_source(*module);
}

int profiler_finish(struct profiler *profiler, const double *whole, const double *charged,
		    double user_seconds, struct recording *recording, struct batcher *batcher,
		    struct error *error)
{
	bool was_asked = recording->by == BY_FUNCTION;

	profiler->has_time = true;
	samplers_drain(&profiler->samplers);
	add_unsampled(profiler, user_seconds, recording);
	scale(profiler, whole, charged);
	add_unplaced(profiler->calls, whole);
	add_warnings(profiler, whole[WALL_TIME], recording);
	/* Reading debug files is when it needs the most memory. */
	samplers_close(&profiler->samplers);
	live_stacks_free(&profiler->live);
	profiler->live = (struct live_stacks){ 0 };
	memory_give_back();
	binaries_drop_pages(&profiler->calls->code.binaries);
	if (!profiler->calls->weights.count)
		return 0;
	if (name_columns(profiler->calls, recording, error))
		return -1;
	recording->by = recording->by ? recording->by : BY_FUNCTION;
	code_parts_adopt(recording, profiler->calls);
	profiler->calls = NULL;
	settle_sources(&recording->calls->code);
	return code_parts_emit(recording, NULL, was_asked, batcher, error);
}

void profiler_close(struct profiler *profiler)
{
	if (!profiler)
		return;
	samplers_close(&profiler->samplers);
	free(profiler->burst.at);
	free(profiler->newcomers.at);
	live_stacks_free(&profiler->live);
	calls_free(profiler->calls);
	free(profiler->stack.at);
	free(profiler);
}
