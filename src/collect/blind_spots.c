#include "collect/blind_spots.h"

#include <errno.h>
#include <math.h>
#include <string.h>

#include "collect/remedies.h"

/* A few stacks are always caught in an exec, or in the middle of a return. */
#define USUALLY_BROKEN 0.05
#define USUALLY_TORN 0.1
/* Of the user time, what may go without a sample unremarked. */
#define USUALLY_MISSED 0.25
#define FEW_SAMPLES_SECONDS 0.05
/* From this rate on each busy CPU, even the disabled events that follow a thread take 3% of the
 * time. */
#define MANY_SWITCHES_A_SECOND 12000
/* A smaller share of the time, or of the CPU time, changes no verdict. */
#define NOTABLE_SHARE 0.05
#define NOTABLE_SECONDS 0.01

void blind_spots_of_polls(struct recording *recording, const struct tasks *tasks, pid_t refused,
			  const struct live_samples *samples)
{
	refused = refused ? refused : samples->barred;
	if (refused)
		RECORDING_LIMIT(recording, LIMIT_WAITS_UNSEEN,
				"the system calls and stacks of some threads may not be read, so "
				"their waits are guessed, and %s no function. %s",
				samples->barred ? "their code has" : "have",
				remedy_for_attaching(refused, tasks->adopter));
	if (tasks->is_full)
		RECORDING_LIMIT(recording, LIMIT_MANY_THREADS,
				"only %d threads were watched at a time, which is the limit",
				MAX_TASKS);
	if (tasks->is_hidden)
		RECORDING_LIMIT(recording, LIMIT_HIDDEN_FILES,
				"/proc hides the program, as it does with hidepid, so its states "
				"were not observed. Run it as root");
	else if (tasks->lacks_schedstat)
		RECORDING_LIMIT(recording, LIMIT_HIDDEN_FILES,
				"/proc has no schedstat here, so running is told from waiting only "
				"to a clock tick. Use a kernel with CONFIG_SCHED_INFO");
}

void blind_spots_of_runtimes(struct recording *recording, const struct live_samples *samples,
			     bool misses_parked)
{
	const struct walkers *walkers = &samples->stacks->walkers;

	if (walkers->unknown)
		RECORDING_LIMIT(recording, LIMIT_RUNTIME_UNREAD,
				"this version or build of %s is unknown, so only its native frames "
				"are shown. spire-perf-record(1) lists the versions that are known",
				walkers->unknown->name);
	else if (samples->runtime_unstopped && !samples->barred)
		RECORDING_LIMIT(recording, LIMIT_RUNTIME_UNREAD,
				"the running code of %s has only native frames, as ptrace is "
				"refused or has been taken by a debugger",
				samples->runtime_unstopped->name);
	if (misses_parked)
		RECORDING_LIMIT(recording, LIMIT_RUNTIME_WAITS,
				"there are too many goroutines to see what each waits for, so a "
				"contended mutex may be missed. Use Go's mutex profile for that");
	if ((double)walkers->torn > USUALLY_TORN * (double)walkers->walks + 1)
		RECORDING_LIMIT(recording, LIMIT_TORN_STACKS,
				"%llu of %llu stacks in the program's own language broke off, so "
				"callers are missing",
				(unsigned long long)walkers->torn,
				(unsigned long long)walkers->walks);
}

static bool matters(double seconds, const struct usage *used)
{
	return seconds > fmax(NOTABLE_SHARE * fmax(used->elapsed, used->cpu), NOTABLE_SECONDS);
}

static const char *why_not_stopped(const struct live_samples *samples)
{
	if (!samples->sampler)
		return "ptrace samples only single programs, on x86-64";
	return samples->stop_failure == ENOEXEC
		       ? "ptrace does not sample 32-bit programs"
		       : "ptrace is refused or has been taken by a debugger";
}

static void warn_of_sampling(struct recording *recording, const struct live_samples *samples,
			     const struct usage *used)
{
	double unsampled = samples->sampler ? fmin(samples->most_refused, used->cpu) : used->cpu;

	if (matters(unsampled, used) && !samples->events_failure)
		RECORDING_LIMIT(recording, LIMIT_NO_SAMPLES,
				"with --no-samples, only waits have a function, and running code "
				"has none");
	else if (matters(unsampled, used) && !samples->barred)
		RECORDING_LIMIT(recording, LIMIT_NO_SAMPLES,
				"%.0f%% of the CPU time has no function, as there are no perf "
				"events and %s. %s",
				100 * unsampled / used->cpu, why_not_stopped(samples),
				remedy_for_events(samples->events_failure, false));
	else if (samples->sampler && !samples->sees_kernel && matters(used->system, used))
		RECORDING_LIMIT(
			recording, LIMIT_NO_KERNEL_SAMPLES,
			"as an ordinary user, the kernel is not sampled, so system calls have "
			"a place only if a sample falls in "
			"their wrappers. As root, set sysctl kernel.perf_event_paranoid=1");
	if (samples->sampler == SAMPLER_THREAD_EVENTS &&
	    used->switches > MANY_SWITCHES_A_SECOND *
				     fmax(fmax(used->elapsed, used->cpu), FEW_SAMPLES_SECONDS))
		RECORDING_LIMIT(recording, LIMIT_MANY_SWITCHES,
				"sampling slows each context switch, and this program made %.0f a "
				"second, so it may have run up to a quarter slower. Record as "
				"root, or spare it with --no-samples",
				used->switches / used->elapsed);
	if (matters(samples->added_seconds, used))
		RECORDING_LIMIT(
			recording, LIMIT_MANY_FORKS,
			"sampling slows the start of each thread and process, so about %.2g "
			"s were taken off the system time. Record as root, or spare it "
			"with --no-samples",
			samples->added_seconds);
	unwinder_warn(&samples->stacks->unwinder, USUALLY_BROKEN,
		      "That is so of stacks deeper than 32 KB, and of code without unwind tables",
		      recording);
}

/* Adds a sample for CPU time that the clock did not see. */
static int add_unseen(struct trace *trace, uint32_t frame, double seconds, const struct usage *used,
		      struct error *error)
{
	struct observation sample = {
		OBSERVED_SAMPLE,
		{ (uint64_t)(used->elapsed * 1e9), UNPOLLED_TID, UNPOLLED_TID, NO_CPU },
		.sample = { POLLED_CLOCK, frame, 1e9 * seconds, true, false }
	};

	return trace_observe(trace, &sample, error);
}

static bool is_wrapper_sample(struct calls *calls, struct weight weight)
{
	return weight.column == POLLED_CLOCK && calls_is_wrapper(calls, weight.frame);
}

/*
 * Samples share all the running time, so code that makes no system call would get most of what an
 * ordinary user's clock misses in the kernel. That goes below the wrappers that were sampled.
 */
static int add_system_calls(struct trace *trace, const struct live_samples *samples,
			    const struct usage *used, struct error *error)
{
	struct calls *calls = trace->calls;
	double seconds = used->system - samples->in_kernel - used->faults * FAULT_SECONDS, all = 0;

	if (!samples->sampler || samples->sees_kernel || !matters(seconds, used))
		return 0;
	EACH (weight, calls->weights)
		all += is_wrapper_sample(calls, *weight) ? weight->value : 0;
	if (!(all > 0))
		return add_unseen(trace, calls_child(calls, NO_FRAME, KERNEL_LOCATION), seconds,
				  used, error);
	for (size_t i = 0, count = calls->weights.count; i < count; i++) {
		struct weight weight = calls->weights.at[i];

		if (is_wrapper_sample(calls, weight) &&
		    add_unseen(trace, calls_child(calls, weight.frame, KERNEL_LOCATION),
			       seconds * weight.value / all, used, error))
			return -1;
	}
	return 0;
}

int blind_spots_of_samples(struct trace *trace, const struct live_samples *samples,
			   const struct usage *used, struct error *error)
{
	struct recording *recording = trace->recording;
	double unseen = used->user - samples->in_user_mode,
	       missed = fmin(unseen - samples->most_refused,
			     samples->most_lost + samples->most_missed);
	bool is_much = missed > USUALLY_MISSED * used->user && missed > FEW_SAMPLES_SECONDS;

	if (is_much && samples->most_lost > missed / 2)
		RECORDING_LIMIT(
			recording, LIMIT_LOST_SAMPLES,
			"%.0f%% of the user time has no function: its samples were lost while "
			"spire-perf was held up, as by reading a large library. Record again, "
			"or for longer",
			100 * missed / used->user);
	else if (is_much)
		RECORDING_LIMIT(
			recording, LIMIT_BRIEF_PROCESSES,
			"%.0f%% of the user time was in processes that ended before they were "
			"sampled, so it has no function. Use perf record -g for those",
			100 * missed / used->user);
	else if (samples->sampler && !samples->events_failure && !(samples->in_user_mode > 0) &&
		 used->user - missed > FEW_SAMPLES_SECONDS / USUALLY_MISSED)
		RECORDING_LIMIT(
			recording, LIMIT_NO_SAMPLES,
			"the kernel gave no samples, as for a setuid program such as sudo, so "
			"running code has no function. Run spire-perf itself as root");
	warn_of_sampling(recording, samples, used);
	missed = fmin(unseen, fmax(missed, 0) + samples->most_refused);
	if (add_system_calls(trace, samples, used, error))
		return -1;
	if (!(missed > 0))
		return 0;
	return add_unseen(trace, calls_frame(trace->calls, &(struct stack){ 0 }), missed, used,
			  error);
}
