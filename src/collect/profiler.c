#include "collect/profiler.h"

#include <float.h>

#include "base/input.h"
#include "collect/sampling.h"
#include "read/code_parts.h"

/*
 * The clock's timer is set anew at each context switch, for some microseconds in a virtual machine,
 * and each fault passes through its event. At these rates, each takes under 1% of the time.
 */
#define DEAR_SWITCHES_A_SECOND 800
#define DEAR_FAULTS_A_SECOND 25000
#define RECENT_SECONDS 0.1
/* The maps of a process that has just begun or ended are not there to be read. */
#define USUALLY_BROKEN 0.05

/* Each frame may get several weights, and an hour must fit into 64 MB. */
enum { MOST_FRAMES = 1 << 17 };
enum { FAULTS = WALL_COUNT, COLUMN_COUNT };

struct profiler {
	struct calls *calls; /* NULL once the recording has it */
	struct live_stacks live;
	struct stack stack;
	struct sampling *clock, *faults;
	bool has_time;
	double recent_faults, paced_at; /* they fade with time */
	double sampled, in_user_mode, in_wrappers; /* seconds */
};

struct profiler *profiler_open(const struct target *target)
{
	struct profiler *profiler = xmalloc(sizeof(*profiler));

	*profiler = (struct profiler){
		.calls = calls_new((struct symbol_search){ .same_kernel = true }),
		.clock = sampling_open(SAMPLED_CLOCK, target),
		.faults = sampling_open(SAMPLED_FAULTS, target),
	};
	profiler->calls->most_frames = MOST_FRAMES;
	profiler->live.unwinder.code = &profiler->calls->code;
	return profiler;
}

static uint32_t frame_of(struct profiler *profiler, pid_t process, const struct snapshot *snapshot,
			 bool in_kernel)
{
	profiler->stack.count = 0;
	if (in_kernel)
		*APPEND(profiler->stack) = KERNEL_LOCATION;
	live_stacks_add(&profiler->live, process, *snapshot, &profiler->stack);
	return calls_frame(profiler->calls, &profiler->stack);
}

static void take_tick(void *context, const struct live_sample *sample)
{
	struct profiler *profiler = context;

	if (!profiler->has_time)
		return;

	uint32_t frame = frame_of(profiler, sample->process, &sample->snapshot, sample->in_kernel);

	profiler->sampled += sample->period / 1e9;
	profiler->in_user_mode += sample->in_kernel ? 0 : sample->period / 1e9;
	profiler->in_wrappers +=
		calls_is_wrapper(profiler->calls, frame) ? sample->period / 1e9 : 0;
	calls_weight(profiler->calls, frame, WALL_RUNNING, true)->value += sample->period / 1e9;
}

static void take_fault(void *context, const struct live_sample *sample)
{
	struct profiler *profiler = context;

	profiler->recent_faults += sample->period;
	if (profiler->has_time)
		calls_weight(profiler->calls,
			     frame_of(profiler, sample->process, &sample->snapshot, false), FAULTS,
			     true)
			->value += sample->period;
}

void profiler_drain(struct profiler *profiler, bool has_time)
{
	profiler->has_time = has_time;
	if (profiler->clock)
		sampling_drain(profiler->clock, take_tick, profiler);
	if (profiler->faults)
		sampling_drain(profiler->faults, take_fault, profiler);
}

void profiler_pace(struct profiler *profiler, double switches_a_second, double cpu_seconds)
{
	double now = monotonic_seconds();

	if (profiler->clock)
		sampling_pace(profiler->clock, switches_a_second / DEAR_SWITCHES_A_SECOND,
			      cpu_seconds);
	if (profiler->faults)
		sampling_pace(profiler->faults,
			      profiler->recent_faults / RECENT_SECONDS / DEAR_FAULTS_A_SECOND,
			      cpu_seconds);
	profiler->recent_faults *= exp((profiler->paced_at - now) / RECENT_SECONDS);
	profiler->paced_at = now;
}

uint32_t profiler_frame_of(struct profiler *profiler, pid_t process, const struct wait *wait)
{
	const struct architecture *architecture = live_architecture;
	struct snapshot snapshot = { 0 };

	if (!architecture || !wait->pc)
		return NO_NAME;
	snapshot.registers[architecture->pc] = wait->pc;
	snapshot.registers[architecture->sp] = wait->sp;
	snapshot.known = 1ULL << architecture->pc | 1ULL << architecture->sp;

	uint32_t frame = frame_of(profiler, process, &snapshot, false);

	return profiler->stack.count ? frame : NO_NAME;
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

static void add_state(struct calls *calls, uint32_t frame, uint32_t state, double seconds)
{
	double ns = round(1e9 * seconds);

	if (!(ns > 0))
		return;
	calls_weight(calls, frame, state, true)->value += ns;
	calls_weight(calls, frame, WALL_TIME, true)->value += ns;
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

static void add_warnings(const struct profiler *profiler, struct warnings *warnings)
{
	if (!profiler->clock)
		warnings_add(
			warnings, "no-samples",
			"sampling is not allowed here, so only waits have a function, and running "
			"code has none. As root, set sysctl kernel.perf_event_paranoid=2");
	else if (!sampling_sees_kernel(profiler->clock))
		warnings_add(warnings, "no-kernel-samples",
			     "as an ordinary user, the kernel is not sampled, so system calls have "
			     "a place only if a sample falls in "
			     "their wrappers. As root, set sysctl kernel.perf_event_paranoid=1");
	unwinder_warn(
		&profiler->live.unwinder, USUALLY_BROKEN,
		"That is so of stacks deeper than 32 KB, of generated code, and of processes that "
		"end within milliseconds",
		warnings);
}

int profiler_finish(struct profiler *profiler, const double *whole, const double *charged,
		    struct recording *recording, struct batcher *batcher, struct error *error)
{
	bool was_asked = recording->by == BY_FUNCTION;

	profiler_drain(profiler, true);
	scale(profiler, whole, charged);
	add_warnings(profiler, &recording->warnings);
	if (!profiler->calls->weights.count)
		return 0;
	if (name_columns(profiler->calls, recording, error))
		return -1;
	recording->by = recording->by ? recording->by : BY_FUNCTION;
	code_parts_adopt(recording, profiler->calls);
	profiler->calls = NULL;
	return code_parts_emit(recording, NULL, was_asked, batcher, error);
}

void profiler_close(struct profiler *profiler)
{
	if (!profiler)
		return;
	sampling_close(profiler->clock);
	sampling_close(profiler->faults);
	live_stacks_free(&profiler->live);
	calls_free(profiler->calls);
	free(profiler->stack.at);
	free(profiler);
}
