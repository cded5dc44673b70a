#include "read/off_cpu.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct off_cpu_sum {
	struct sample_id at;
	struct thread_state state;
	double ns;
};

struct off_cpu_thread {
	double all_ns, passive_ns;
};

void off_cpu_add(struct off_cpu *off_cpu, const struct sample_id *at, struct thread_state state,
		 double ns)
{
	uint32_t number = keys_add(&off_cpu->index, at->tid);

	EXTEND(off_cpu->threads, (size_t)number + 1);
	off_cpu->threads.at[number].all_ns += ns;
	state.wait.state = state.wait.state ? state.wait.state : WALL_OTHER;
	if (state.wait.is_passive)
		off_cpu->threads.at[number].passive_ns += ns;
	else
		*APPEND(off_cpu->sums) = (struct off_cpu_sum){ *at, state, ns };
}

/* Without a clock in ns, what the longest wait leaves of the samples' span. */
static double running_ns(const struct off_cpu *off_cpu, const struct windows *windows)
{
	uint32_t clock = windows_clock(windows);
	const char *unit = clock == NO_NAME ? NULL : windows_event(windows, clock)->unit;
	double longest = 0;

	if (unit && !strcmp(unit, "ns"))
		return windows->totals.at[clock] + windows->columns.at[clock].value;
	EACH (thread, off_cpu->threads)
		longest = fmax(longest, thread->all_ns - thread->passive_ns);
	return fmax((double)(windows->latest - windows->origin) - longest, 0);
}

/* The elapsed time is at least what the samples span, and what any one thread was off the CPU. */
static double scale_of(const struct off_cpu *off_cpu, const struct windows *windows, double running)
{
	double elapsed = (double)(windows->latest - windows->origin), all = running;

	EACH (thread, off_cpu->threads)
		elapsed = fmax(elapsed, thread->all_ns);
	EACH (sum, off_cpu->sums)
		all += sum->ns;
	return off_cpu->threads.count > 1 ? fmin(elapsed / all, 1) : 1;
}

static int add_sum(struct trace *trace, struct off_cpu_sum sum, struct error *error)
{
	struct trace_row row = { .pid = sum.at.pid,
				 .tid = sum.at.tid,
				 .cpu = NO_CPU,
				 .frame = sum.state.frame,
				 .state = sum.state.wait.state,
				 .value = sum.ns };

	return wall_clock_add_sum(&trace->wall, &row, sum.state.wait, error);
}

/* Where the parts are threads or processes, each gets it by its samples of the clock. */
static int add_running(struct trace *trace, uint32_t any_thread, double ns, struct error *error)
{
	const struct part_sums *parts = &trace->folds.parts;
	uint32_t clock = windows_clock(&trace->windows);
	struct off_cpu_sum sum = { { .pid = any_thread, .tid = any_thread },
				   { { .state = WALL_RUNNING }, .frame = NO_FRAME },
				   ns };
	double all = 0;

	EACH (part, *parts)
		all += part->column == clock && !scope_is_place(trace->folds.by) ? part->value : 0;
	if (!(all > 0))
		return add_sum(trace, sum, error);
	for (size_t i = 0, count = parts->count; i < count; i++) {
		sum.at.pid = sum.at.tid = trace->machine.threads.at[parts->at[i].part].tid;
		sum.ns = ns * parts->at[i].value / all;
		if (parts->at[i].column == clock && add_sum(trace, sum, error))
			return -1;
	}
	return 0;
}

int off_cpu_finish(const struct off_cpu *off_cpu, struct trace *trace, struct error *error)
{
	struct windows *windows = &trace->windows;

	if (!off_cpu->threads.count || trace->is_of_machine || windows->by_reads)
		return 0;

	double running = running_ns(off_cpu, windows), scale = scale_of(off_cpu, windows, running);

	if (windows_open(windows, WALL_TIME, WALL_RUNNING, error) ||
	    windows_open(windows, WALL_DISK, WALL_IDLE, error) ||
	    add_running(trace, (uint32_t)*off_cpu->index.at, scale * running, error))
		return -1;
	EACH (sum, off_cpu->sums)
		if (add_sum(trace, (struct off_cpu_sum){ sum->at, sum->state, scale * sum->ns },
			    error))
			return -1;
	warnings_add(
		&trace->recording->warnings, "off-cpu-sums",
		"offcpu-time does not tell which waits overlap or when they were, so with several "
		"threads the shares are estimates. Record with -e sched:sched_switch "
		"--switch-events "
		"-g");
	return 0;
}

void off_cpu_free(struct off_cpu *off_cpu)
{
	free(off_cpu->sums.at);
	free(off_cpu->threads.at);
	keys_free(&off_cpu->index);
}
